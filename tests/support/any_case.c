/* Turns a drawn case into one of any objective, booster and prediction output. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/cases.h"

typedef enum label_style { AS_DRAWN, AMOUNTS, FLAGS, CODES, TIMES, BOUNDS } label_style;

static const struct task {
    const char *keys;
    label_style style;
    int label_columns, outputs, queries;
} tasks[] = {
    {"reg:squarederror eval_metric=rmse", AS_DRAWN, 2, 2, 0},
    {"reg:squaredlogerror eval_metric=rmse", AMOUNTS, 1, 1, 0},
    {"reg:pseudohubererror huber_slope=2 eval_metric=mphe,mape", AMOUNTS, 1, 1, 0},
    {"reg:absoluteerror eval_metric=mae", AS_DRAWN, 1, 1, 0},
    {"reg:quantileerror quantile_alpha=0.1,0.9 eval_metric=quantile", AS_DRAWN, 1, 2, 0},
    {"reg:expectileerror expectile_alpha=0.3,0.8 eval_metric=expectile", AMOUNTS, 1, 2, 0},
    {"reg:logistic eval_metric=rmse,aucpr", FLAGS, 1, 1, 0},
    {"binary:logistic scale_pos_weight=3 eval_metric=logloss,error@0.7", FLAGS, 2, 2, 0},
    {"binary:logitraw eval_metric=auc", FLAGS, 1, 1, 0},
    {"binary:hinge eval_metric=error", FLAGS, 1, 1, 0},
    {"count:poisson eval_metric=poisson-nloglik", CODES, 1, 1, 0},
    {"reg:gamma eval_metric=gamma-deviance,gamma-nloglik,rmsle", AMOUNTS, 1, 1, 0},
    {"reg:tweedie eval_metric=tweedie-nloglik@1.3", CODES, 1, 1, 0},
    {"multi:softprob eval_metric=mlogloss,aucpr", CODES, 1, 3, 0},
    {"multi:softmax eval_metric=merror", CODES, 1, 3, 0},
    {"rank:ndcg eval_metric=ndcg@5", CODES, 1, 1, 1},
    {"rank:pairwise lambdarank_pair_method=mean eval_metric=ndcg-", CODES, 1, 1, 1},
    {"rank:map eval_metric=pre@3,map", FLAGS, 1, 1, 1},
    {"survival:cox eval_metric=cox-nloglik", TIMES, 1, 1, 0},
    {"survival:aft eval_metric=interval-regression-accuracy,aft-nloglik", BOUNDS, 2, 1, 0},
};

/* `level`, from 0 to 1, follows the label that was drawn. */
static float label_of(label_style style, int column, float drawn, float level, uint64_t *state) {
    float time = 1 + floorf(12 * level);
    switch (style) {
    case AS_DRAWN:
        return column ? -drawn : drawn;
    case AMOUNTS:
        return 0.1F + 5 * level * level;
    case FLAGS:
        return (level > 0.5F) != column;
    case CODES:
        return floorf(2.99F * level);
    case TIMES:
        return level == 0 || draw_below(state, 3) ? time : -time;
    default:
        return column == 0            ? time
               : draw_below(state, 4) ? time + (float)draw_below(state, 2)
                                      : INFINITY;
    }
}

static void relabel(sample *self, const struct task *task, int with_margins, uint64_t *state) {
    gbt_arrays *arrays = &self->arrays;
    size_t rows = (size_t)arrays->features.rows;
    float *labels = calloc(rows * (size_t)task->label_columns, sizeof(float));
    self->margins = calloc(rows * (size_t)task->outputs, sizeof(float));
    self->query_sizes = calloc(rows, sizeof(int64_t));
    ck_assert(labels && self->margins && self->query_sizes);
    for (size_t row = 0; row < rows; row++) {
        /* The first rows make sure of every class. */
        float drawn = self->labels[row], level = (drawn > 0 ? 0.5F : 0) + draw_unit(state) / 2;
        for (int k = 0; k < task->label_columns; k++)
            *(labels + row * (size_t)task->label_columns + k) =
                label_of(task->style, k, drawn, row < 3 ? (float)row / 2 : level, state);
        for (int k = 0; k < task->outputs; k++)
            *(self->margins + row * (size_t)task->outputs + k) = draw_unit(state) / 2;
        if (task->queries && (row == 0 || draw_below(state, 12) == 0))
            arrays->query_count++;
        else if (task->queries)
            self->weights[row] = self->weights[row - 1];
        if (task->queries)
            self->query_sizes[arrays->query_count - 1]++;
    }
    free(self->labels);
    arrays->labels = self->labels = labels;
    arrays->label_columns = task->label_columns;
    arrays->base_margins = with_margins ? self->margins : NULL;
    arrays->margin_columns = with_margins ? task->outputs : 0;
    arrays->query_sizes = task->queries ? self->query_sizes : NULL;
    gbt_dataset_free(self->data);
    ASSERT_OK(gbt_dataset_create(arrays, &self->data));
}

void case_draw_any(training_case *self, uint64_t seed, int32_t most_rows) {
    static const char *const boosters[] = {
        "", "", "num_parallel_tree=2", "rate_drop=0.5",
        "one_drop=1 sample_type=weighted normalize_type=forest num_parallel_tree=2"};
    static const char *const outputs[] = {"value", "value",       "margin", "leaf iteration_end=1",
                                          "shap",  "interactions"};
    const struct task *task = &tasks[seed % (sizeof tasks / sizeof *tasks)];
    uint64_t state = ~seed * 0x9E3779B97F4A7C15U;
    case_draw(self, seed + 1000, most_rows, 0);
    int with_margins = draw_below(&state, 4) == 0;
    relabel(&self->train, task, with_margins, &state);
    relabel(&self->valid, task, with_margins, &state);
    const char *booster = PICK(&state, boosters), *output = PICK(&state, outputs);
    size_t length = strlen(self->keys);
    (void)snprintf(self->keys + length, KEYS_SIZE - length, " %s output=%s objective=%s", booster,
                   output, task->keys);
}
