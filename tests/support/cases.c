/* Draws training cases, runs them and compares their outcomes. */
#include "support/cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum column_kind {
    SMOOTH,
    TIED,
    FLAG,
    HUGE_VALUES,
    TINY_VALUES,
    CONSTANT,
    FEW_CATEGORIES,
    SOME_CATEGORIES,
    MANY_CATEGORIES,
    COLUMN_KINDS
} column_kind;

/* What the training and validation rows of a case have in common. */
typedef struct design {
    int32_t columns, classes; /* no classes: regression */
    int sparse, weighted;
    float label_scale;
    column_kind kinds[MOST_COLUMNS];
    float missing[MOST_COLUMNS];
} design;

static float value_of(column_kind kind, float unit) {
    switch (kind) {
    case SMOOTH:
        return 2 * unit - 1;
    case TIED:
        return floorf(unit * unit * 9) - 2;
    case FLAG:
        return unit > 0.9F;
    case HUGE_VALUES:
        return unit > 0.95F ? INFINITY : (unit - 0.5F) * 3e38F;
    case TINY_VALUES:
        return (unit - 0.5F) * 1e-41F;
    case CONSTANT:
        return -0.0F;
    default:
        return floorf(unit * (kind == FEW_CATEGORIES    ? 3.0F
                              : kind == SOME_CATEGORIES ? 40.0F
                                                        : 1500.0F));
    }
}

static float label_of(const design *plan, float signal, uint64_t *state) {
    signal += draw_unit(state) - 0.5F;
    if (plan->classes == 2)
        return signal > 0;
    if (plan->classes > 2)
        return (float)((int)fabsf(signal * 2) % plan->classes);
    return signal * plan->label_scale * (draw_below(state, 100) == 0 ? 1e4F : 1);
}

static void draw_sample(sample *self, const design *plan, int32_t rows, uint64_t *state) {
    size_t cells = (size_t)rows * (size_t)plan->columns;
    *self = (sample){.values = calloc(cells, sizeof(float)),
                     .labels = calloc((size_t)rows, sizeof(float)),
                     .weights = calloc((size_t)rows, sizeof(float)),
                     .row_start = calloc((size_t)rows + 1, sizeof(int64_t)),
                     .index = calloc(cells, sizeof(int32_t))};
    ck_assert(self->values && self->labels && self->weights && self->row_start && self->index);
    static const float weights[] = {0, 1, 1, 1, 0.25F, 3, 1e-3F, 700};
    int64_t entries = 0;
    for (int32_t row = 0; row < rows; row++) {
        float signal = 0;
        for (int32_t c = 0; c < plan->columns; c++) {
            float unit = draw_unit(state);
            int absent = draw_unit(state) < plan->missing[c];
            signal += (absent ? 0.2F : fmodf(unit * (float)(1 + c % 3), 1) - 0.5F) / (1 + c % 4);
            self->index[entries] = c;
            self->values[entries] = absent ? NAN : value_of(plan->kinds[c], unit);
            entries += !(absent && plan->sparse);
        }
        self->row_start[row + 1] = entries;
        /* The first rows make sure that every class has some weight. */
        self->labels[row] = row < plan->classes ? (float)row : label_of(plan, signal, state);
        self->weights[row] = row < 4 ? 1 : PICK(state, weights);
    }
    self->arrays = (gbt_arrays){.features = {rows, plan->columns, self->values,
                                             plan->sparse ? self->row_start : NULL,
                                             plan->sparse ? self->index : NULL},
                                .labels = self->labels,
                                .weights = plan->weighted ? self->weights : NULL,
                                .categorical = self->categorical};
    for (int32_t c = 0; c < plan->columns; c++)
        if (plan->kinds[c] >= FEW_CATEGORIES)
            self->categorical[self->arrays.categorical_count++] = c;
    ASSERT_OK(gbt_dataset_create(&self->arrays, &self->data));
}

static void draw_keys(training_case *self, const design *plan, uint64_t *state) {
    static const char *const tasks[] = {"eval_metric=mae,rmse", "",
                                        "objective=binary:logistic eval_metric=error,auc,logloss",
                                        "objective=multi:softprob eval_metric=merror,auc,mlogloss"};
    static const char *const choices[][4] = {
        {"max_depth=1", "max_depth=3", "max_depth=6", "max_depth=4"},
        {"", "", "max_bin=1000", "max_bin=5"},
        {"", "lambda=0 min_child_weight=0", "alpha=0.5 min_child_weight=4", "gamma=0.3"},
        {"", "", "", "max_delta_step=0.4"},
        {"", "", "max_cat_to_onehot=50", "max_cat_threshold=3"},
        {"", "", "grow_policy=lossguide max_leaves=9 max_depth=0", "max_leaves=6"},
        {"", "", "subsample=0.5 seed=3", "subsample=0.3 sampling_method=gradient_based"},
        {"", "colsample_bytree=0.5", "colsample_bylevel=0.5 colsample_bytree=0.8",
         "colsample_bynode=0.4"},
        {"", "", "min_data_in_leaf=7", "interaction_constraints=[[0]]"},
        {"", "eval_train=1", "early_stopping_rounds=1 eta=1", ""},
    };
    int length = snprintf(self->keys, KEYS_SIZE, "num_round=3 %s", tasks[plan->classes]);
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++)
        length += snprintf(self->keys + length, (size_t)(KEYS_SIZE - length), " %s",
                           PICK(state, choices[i]));
    if (plan->kinds[0] < FEW_CATEGORIES && draw_below(state, 3) == 0)
        (void)snprintf(self->keys + length, (size_t)(KEYS_SIZE - length),
                       " monotone_constraints=(-1)");
}

void case_draw(training_case *self, uint64_t seed, int32_t most_rows, int exactly) {
    static const int32_t widths[] = {1, 3, 7, 12, 20, 45}, classes[] = {0, 0, 2, 2, 3};
    static const float scales[] = {1, 1, 1e-12F, 1e20F},
                       missing[] = {0, 0, 0, 0.1F, 0.9F, 0.97F, 1};
    uint64_t state = seed * 0x9E3779B97F4A7C15U;
    design plan = {0};
    plan.columns = PICK(&state, widths);
    plan.classes = PICK(&state, classes);
    plan.sparse = draw_below(&state, 3) == 0;
    plan.weighted = draw_below(&state, 3) == 0;
    plan.label_scale = PICK(&state, scales);
    for (int32_t c = 0; c < plan.columns; c++) {
        plan.kinds[c] = draw_below(&state, 3) ? draw_below(&state, COLUMN_KINDS) : SMOOTH;
        plan.missing[c] = PICK(&state, missing);
    }
    int32_t limit = draw_below(&state, 6) ? most_rows : 4;
    int32_t rows = exactly ? most_rows : 3 + (int32_t)draw_below(&state, (uint32_t)limit - 2);
    draw_sample(&self->train, &plan, rows, &state);
    draw_sample(&self->valid, &plan, 3 + rows / 3, &state);
    draw_keys(self, &plan, &state);
}

static void sample_free(sample *self) {
    gbt_dataset_free(self->data);
    free(self->values);
    free(self->labels);
    free(self->weights);
    free(self->row_start);
    free(self->index);
    free(self->margins);
    free(self->query_sizes);
}

void case_free(training_case *self) {
    sample_free(&self->train);
    sample_free(&self->valid);
}

gbt_params *params_from(const char *keys, const char *more) {
    char words[2 * KEYS_SIZE], *rest;
    (void)snprintf(words, sizeof words, "%s %s", keys, more ? more : "");
    gbt_params *params;
    ASSERT_OK(gbt_params_create(&params));
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(word, '=');
        ck_assert_ptr_nonnull(value);
        *value++ = '\0';
        ASSERT_OK(gbt_params_set(params, word, value));
    }
    return params;
}

static bool keep_scores(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    outcome *result = context;
    for (int64_t i = 0; i < count && result->score_count < MOST_SCORES; i++)
        result->scores[result->score_count++] = scores[i].value;
    return true;
}

gbt_status case_run(const training_case *self, const char *more, outcome *result) {
    *result = (outcome){0};
    gbt_params *params = params_from(self->keys, more);
    gbt_model *model;
    gbt_training training = {.params = params,
                             .data = self->train.data,
                             .valid = &(gbt_validation){"test", self->valid.data},
                             .valid_count = 1,
                             .on_round = keep_scores,
                             .context = result};
    gbt_status status = gbt_train(&training, &model, NULL);
    if (status == GBT_OK) {
        int64_t width;
        ASSERT_OK(gbt_prediction_size(model, params, &width));
        ASSERT_OK(gbt_model_to_json(model, NULL, 0, &result->model_size));
        result->model = calloc((size_t)result->model_size + 1, 1);
        ASSERT_OK(gbt_model_to_json(model, result->model, result->model_size, &result->model_size));
        result->prediction_count = self->valid.arrays.features.rows * width;
        result->predictions = calloc((size_t)result->prediction_count, sizeof(float));
        status = gbt_predict_dataset(model, params, self->valid.data, result->predictions,
                                     result->prediction_count);
    }
    gbt_model_free(model);
    gbt_params_free(params);
    return status;
}

void outcome_free(outcome *self) {
    free(self->model);
    free(self->predictions);
}

static int same_bytes(const void *a, const void *b, int64_t count, size_t size) {
    return a && b && memcmp(a, b, (size_t)count * size) == 0;
}

void assert_same_outcome(const training_case *self, const outcome *plain, const outcome *other,
                         const char *change) {
    ck_assert_msg(plain->model_size == other->model_size &&
                      same_bytes(plain->model, other->model, plain->model_size, 1),
                  "another model with %s, on %s", change, self->keys);
    ck_assert_msg(same_bytes(plain->scores, other->scores, MOST_SCORES, sizeof(double)),
                  "other scores with %s, on %s", change, self->keys);
    ck_assert_msg(
        same_bytes(plain->predictions, other->predictions, plain->prediction_count, sizeof(float)),
        "other predictions with %s, on %s", change, self->keys);
}

void assert_same_outcomes(const training_case *self, const char *const *layouts, size_t count) {
    outcome plain, other;
    ASSERT_OK(case_run(self, "nthread=1 cpu_level=baseline", &plain));
    for (size_t i = 0; i < count; i++) {
        ASSERT_OK(case_run(self, layouts[i], &other));
        assert_same_outcome(self, &plain, &other, layouts[i]);
        outcome_free(&other);
    }
    outcome_free(&plain);
}
