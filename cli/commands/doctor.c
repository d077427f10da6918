/* gbt doctor: trains generated cases on each device, and compares them with the baseline CPU's. */
#include <math.h>
#include <string.h>

#include "commands/commands.h"

enum { CASE_COUNT = 5, CASE_ROWS = 3000, CASE_CLASSES = 3, CASE_SHAP_FLOATS = 8192 };

/* Start from zero. */
typedef struct case_result {
    gbt_bytes model;
    gbt_history scores;
    float predictions[CASE_ROWS * CASE_CLASSES];
    float shap[CASE_SHAP_FLOATS];
} case_result;

enum { COLUMNS = 40, TRAINING_ROWS = CASE_ROWS * 3 / 4, SPARSE_STRIDE = 25, QUERY_ROWS = 25 };

enum { OWN_KEYS = 6 };

typedef struct recipe {
    const char *name;
    int classes; /* or grades of relevance; 0 for regression */
    bool sparse, ranked;
    const char *keys[OWN_KEYS][2]; /* ended by NULL if there are fewer */
} recipe;

static const recipe recipes[CASE_COUNT] = {
    {"dense", 2, .keys = {{"objective", "binary:logistic"}, {"eval_metric", "logloss,auc"}}},
    {"sparse", 0, .sparse = true, .keys = {{"eval_metric", "rmse,mae"}}},
    {"multi-class", CASE_CLASSES,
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
    {"eval_train", "1"}, {"num_round", "3"}, {"max_depth", "5"}, {"output", "value"}};

/* Of the dense cases: one column that splits one-hot, and one that splits by partition. */
static const int32_t categorical[] = {0, 1};
static const float category_counts[] = {3, 20};

/* The rows of a case, and the handles that are made of them. */
typedef struct workspace {
    float values[CASE_ROWS * COLUMNS], labels[CASE_ROWS], weights[CASE_ROWS];
    int32_t index[CASE_ROWS * COLUMNS];
    int64_t row_start[CASE_ROWS + 1], query_sizes[CASE_ROWS / QUERY_ROWS];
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
            value = floorf(value * category_counts[column]);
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

/* Sets the keys, or restores their defaults. */
static outcome set_keys(gbt_params *params, const char *const keys[OWN_KEYS][2], bool restore) {
    for (int i = 0; i < OWN_KEYS && keys[i][0]; i++)
        CALL(gbt_params_set(params, keys[i][0], restore ? NULL : keys[i][1]));
    return DONE;
}

static outcome run(workspace *self, const recipe *kind, gbt_params *params, case_result *result) {
    STEP(set_keys(params, common_keys, false));
    STEP(set_keys(params, kind->keys, false));
    gbt_arrays arrays = generate(self, kind, TRAINING_ROWS);
    CALL(gbt_dataset_create(&arrays, &self->training));
    arrays = generate(self, kind, CASE_ROWS - TRAINING_ROWS);
    CALL(gbt_dataset_create(&arrays, &self->valid));
    gbt_training training = {.params = params,
                             .data = self->training,
                             .valid = &(gbt_validation){"held", self->valid},
                             .valid_count = 1,
                             .history = &result->scores};
    CALL(gbt_train(&training, &self->model, NULL));
    gbt_matrix rows = generate(self, kind, CASE_ROWS).features;
    CALL(gbt_predict(self->model, params, &rows, result->predictions, CASE_ROWS * CASE_CLASSES));
    int64_t floats;
    CALL(gbt_params_set(params, "output", "shap"));
    CALL(gbt_prediction_size(self->model, params, &floats));
    rows.rows = CASE_SHAP_FLOATS / floats; /* as many as there is room for */
    CALL(gbt_predict(self->model, params, &rows, result->shap, CASE_SHAP_FLOATS));
    return checked(gbt_model_export_bytes(self->model, "json", &result->model));
}

/* Runs case `index` on the devices of `params`, whose learning keys it sets. Returns NULL, or the
 * reason why it failed. */
static const char *run_case(int index, gbt_params *params, case_result *result) {
    workspace *self = allocate(1, sizeof *self);
    const outcome ended = run(self, &recipes[index], params, result);
    (void)set_keys(params, recipes[index].keys, true);
    gbt_model_free(self->model);
    gbt_dataset_free(self->valid);
    gbt_dataset_free(self->training);
    return ended == DONE ? NULL : complaint();
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

/* NULL if the two are the same bit for bit, or else what differs. */
static const char *difference(const case_result *a, const case_result *b) {
    if (a->model.size != b->model.size ||
        !same_bits(a->model.data, b->model.data, (size_t)a->model.size))
        return "the model differs from the baseline CPU's";
    const int64_t points = a->scores.rounds * a->scores.curves;
    if (points != b->scores.rounds * b->scores.curves ||
        !same_bits(a->scores.points, b->scores.points, (size_t)points * sizeof(gbt_point)))
        return "the scores differ from the baseline CPU's";
    if (!same_bits(a->predictions, b->predictions, sizeof a->predictions))
        return "the predictions differ from the baseline CPU's";
    if (!same_bits(a->shap, b->shap, sizeof a->shap))
        return "the SHAP values differ from the baseline CPU's";
    return NULL;
}

typedef struct checkup {
    gbt_params *params;
    case_result baseline[CASE_COUNT];
    int failures;
} checkup;

static void print_line(void *context, const char *line) {
    (void)context;
    puts(line);
}

static outcome choose(gbt_params *params, const char *device, const char *cpu_level) {
    CALL(gbt_params_set(params, "device", device));
    return checked(gbt_params_set(params, "cpu_level", cpu_level));
}

/* Runs every case on the devices just chosen, until one goes wrong. */
static void compare(checkup *self, const char *key, const char *value) {
    const char *problem = NULL;
    printf("%s=%s: ", key, value);
    fflush(stdout);
    for (int i = 0; !problem && i < CASE_COUNT; i++) {
        case_result result = {0};
        problem = run_case(i, self->params, &result);
        if (!problem)
            problem = difference(&result, &self->baseline[i]);
        if (problem)
            printf("FAILED on the %s case: %s\n", recipes[i].name, problem);
        gbt_bytes_free(&result.model);
        gbt_history_free(&result.scores);
    }
    if (!problem)
        puts("identical");
    self->failures += problem != NULL;
}

static outcome check_cpu(checkup *self, gbt_devices *baseline) {
    static const char *const instruction_sets[] = {"avx2", "avx512"};
    CALL(gbt_params_set(self->params, "workers", NULL));
    STEP(choose(self->params, "cpu", "baseline"));
    CALL(gbt_devices_check(self->params, baseline));
    for (int i = 0; i < CASE_COUNT; i++) {
        const char *problem = run_case(i, self->params, &self->baseline[i]);
        if (problem)
            return COMPLAIN(FAILED, "the %s case failed on the baseline CPU: %s", recipes[i].name,
                            problem);
    }
    printf(
        "\nModels, scores, predictions and SHAP values of %d cases, against cpu_level=baseline:\n",
        CASE_COUNT);
    for (size_t i = 0; i < sizeof instruction_sets / sizeof *instruction_sets; i++) {
        gbt_devices devices;
        STEP(choose(self->params, "cpu", instruction_sets[i]));
        if (gbt_devices_check(self->params, &devices) == GBT_OK)
            compare(self, "cpu_level", instruction_sets[i]);
        else
            printf("cpu_level=%s: skipped: %s\n", instruction_sets[i], gbt_last_error());
    }
    return DONE;
}

static outcome check_gpus(checkup *self, int64_t gpus) {
    for (int64_t gpu = 0; gpu < gpus + (gpus > 1); gpu++) {
        char device[32] = "cuda:all";
        if (gpu < gpus)
            snprintf(device, sizeof device, "cuda:%lld", (long long)gpu);
        STEP(choose(self->params, device, NULL));
        compare(self, "device", device);
    }
    if (gpus == 0)
        puts("device=cuda: skipped: there is no usable GPU, for the reason above");
    return DONE;
}

static outcome examine(job *call, checkup *self) {
    int64_t gpus;
    printf("gbt %s\n", gbt_version());
    CALL(gbt_machine_describe(call->params, print_line, NULL, &gpus));
    STEP(check_cpu(self, &call->report.devices));
    STEP(check_gpus(self, gpus));
    fflush(stdout);
    return self->failures ? COMPLAIN(FAILED, "%d of the checks failed", self->failures) : DONE;
}

outcome run_doctor(job *call) {
    checkup self = {.params = call->params};
    outcome result = examine(call, &self);
    for (int i = 0; i < CASE_COUNT; i++) {
        gbt_bytes_free(&self.baseline[i].model);
        gbt_history_free(&self.baseline[i].scores);
    }
    return result;
}
