/* Generates and trains the doctor's cases. */
#include "self_test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 40, TRAINING_ROWS = TRIAL_ROWS * 3 / 4, SPARSE_STRIDE = 25, QUERY_ROWS = 25 };

enum { OWN_KEYS = 6 };

typedef struct recipe {
    const char *name;
    int classes; /* or grades of relevance; 0 for regression */
    bool sparse, ranked;
    const char *keys[OWN_KEYS][2]; /* ended by NULL if there are fewer */
} recipe;

static const recipe recipes[TRIAL_COUNT] = {
    {"dense", 2, .keys = {{"objective", "binary:logistic"}, {"eval_metric", "logloss,auc"}}},
    {"sparse", 0, .sparse = true, .keys = {{"eval_metric", "rmse,mae"}}},
    {"multi-class", TRIAL_CLASSES,
     .keys = {{"objective", "multi:softprob"},
              {"eval_metric", "mlogloss,auc"},
              {"num_class", "3"}}},
    {"ranking", 4, .ranked = true, .keys = {{"objective", "rank:ndcg"}, {"max_depth", "3"}}},
    {"sampling", 0,
     .keys = {{"subsample", "0.5"},
              {"sampling_method", "gradient_based"},
              {"colsample_bynode", "0.5"},
              {"one_drop", "1"},
              {"grow_policy", "lossguide"},
              {"max_leaves", "6"}}},
};

static const char *const common_keys[OWN_KEYS][2] = {
    {"eval_train", "1"}, {"num_round", "3"}, {"max_depth", "5"}};

/* Of the dense cases: one column that splits one-hot, and one that splits by partition. */
static const int32_t categorical[] = {0, 1};
static const float levels[] = {3, 20};

/* All that a run owns. */
typedef struct workspace {
    float values[TRIAL_ROWS * COLUMNS], labels[TRIAL_ROWS], weights[TRIAL_ROWS];
    int32_t index[TRIAL_ROWS * COLUMNS];
    int64_t row_start[TRIAL_ROWS + 1], query_sizes[TRIAL_ROWS / QUERY_ROWS];
    uint64_t random;
    gbt_dataset *training, *valid;
    gbt_model *model;
} workspace;

/* In [0, 1), from the high bits of a linear congruence. */
static float draw(workspace *self) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (float)(self->random >> 40) * 0x1p-24F;
}

static void generate_row(workspace *self, const recipe *kind, int row) {
    int64_t at = self->row_start[row];
    float signal = draw(self);
    for (int column = 0; column < COLUMNS; column++) {
        float value = draw(self);
        bool missing = draw(self) < (kind->sparse ? 0.8F : 0.1F);
        signal += missing || column % 3 == 2 ? 0 : (2 * value - 1) / (float)(column + 1);
        if (kind->sparse && missing)
            continue;
        if (!kind->sparse && column < 2)
            value = floorf(value * levels[column]);
        self->index[at] = column * SPARSE_STRIDE;
        self->values[at++] = missing ? NAN : value;
    }
    self->row_start[row + 1] = at;
    float top = (float)(kind->classes - 1);
    self->labels[row] = kind->classes ? fminf(fmaxf(floorf(signal * (top + 1)), 0), top) : signal;
    /* A few heavy rows, whose gradients don't fit the narrow accumulators. */
    self->weights[row] = row % 200 == 0 ? 100 : 0.5F + draw(self);
}

static gbt_arrays generate(workspace *self, const recipe *kind, int rows) {
    for (int row = 0; row < rows; row++)
        generate_row(self, kind, row);
    for (int query = 0; query < rows / QUERY_ROWS; query++)
        self->query_sizes[query] = QUERY_ROWS;
    gbt_matrix dense = {.rows = rows, .columns = COLUMNS, .values = self->values};
    gbt_matrix sparse = {.rows = rows,
                         .columns = COLUMNS * SPARSE_STRIDE,
                         .values = self->values,
                         .row_start = self->row_start,
                         .index = self->index};
    return (gbt_arrays){.features = kind->sparse ? sparse : dense,
                        .labels = self->labels,
                        .weights = kind->ranked ? NULL : self->weights,
                        .categorical = categorical,
                        .categorical_count = kind->sparse ? 0 : 2,
                        .query_sizes = self->query_sizes,
                        .query_count = kind->ranked ? rows / QUERY_ROWS : 0};
}

static bool keep_scores(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    trial *result = context;
    for (int64_t i = 0; i < count && result->score_count < TRIAL_MAX_SCORES; i++)
        result->scores[result->score_count++] = scores[i].value;
    return true;
}

/* Sets the keys, or restores their defaults. */
static gbt_status set_keys(gbt_params *params, const char *const keys[OWN_KEYS][2], bool restore) {
    gbt_status status = GBT_OK;
    for (int i = 0; status == GBT_OK && i < OWN_KEYS && keys[i][0]; i++)
        status = gbt_params_set(params, keys[i][0], restore ? NULL : keys[i][1]);
    return status;
}

/* SHAP values of as many of the rows as there is room for. */
static bool explain(const workspace *self, gbt_params *params, gbt_matrix rows, trial *result) {
    int64_t floats;
    if (gbt_params_set(params, "output", "shap") ||
        gbt_prediction_size(self->model, params, &floats))
        return false;
    rows.rows = TRIAL_SHAP_FLOATS / floats;
    return gbt_predict(self->model, params, &rows, result->shap, TRIAL_SHAP_FLOATS) == GBT_OK;
}

static const char *run(workspace *self, const recipe *kind, gbt_params *params, trial *result) {
    if (set_keys(params, common_keys, false) || set_keys(params, kind->keys, false) ||
        gbt_params_set(params, "output", NULL))
        return gbt_last_error();
    gbt_arrays arrays = generate(self, kind, TRAINING_ROWS);
    if (gbt_dataset_create(&arrays, &self->training))
        return gbt_last_error();
    arrays = generate(self, kind, TRIAL_ROWS - TRAINING_ROWS);
    if (gbt_dataset_create(&arrays, &self->valid))
        return gbt_last_error();
    gbt_training training = {.params = params,
                             .data = self->training,
                             .valid = &(gbt_validation){"held", self->valid},
                             .valid_count = 1,
                             .on_round = keep_scores,
                             .context = result};
    arrays = generate(self, kind, TRIAL_ROWS);
    if (gbt_train(&training, &self->model, NULL) ||
        gbt_predict(self->model, params, &arrays.features, result->predictions,
                    TRIAL_ROWS * TRIAL_CLASSES) ||
        !explain(self, params, arrays.features, result) ||
        gbt_model_to_json(self->model, NULL, 0, &result->model_size))
        return gbt_last_error();
    result->model = malloc((size_t)result->model_size);
    if (!result->model)
        return "out of memory";
    if (gbt_model_to_json(self->model, result->model, result->model_size, &result->model_size))
        return gbt_last_error();
    return NULL;
}

const char *trial_run(int index, gbt_params *params, trial *result) {
    result->name = recipes[index].name;
    workspace *self = calloc(1, sizeof *self);
    if (!self)
        return "out of memory";
    const char *failure = run(self, &recipes[index], params, result);
    (void)set_keys(params, recipes[index].keys, true);
    gbt_model_free(self->model);
    gbt_dataset_free(self->valid);
    gbt_dataset_free(self->training);
    free(self);
    return failure;
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

const char *trial_difference(const trial *a, const trial *b) {
    if (a->model_size != b->model_size || !same_bits(a->model, b->model, (size_t)a->model_size))
        return "the model differs from the baseline CPU's";
    if (!same_bits(a->scores, b->scores, sizeof a->scores))
        return "the scores differ from the baseline CPU's";
    if (!same_bits(a->predictions, b->predictions, sizeof a->predictions))
        return "the predictions differ from the baseline CPU's";
    if (!same_bits(a->shap, b->shap, sizeof a->shap))
        return "the SHAP values differ from the baseline CPU's";
    return NULL;
}
