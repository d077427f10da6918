/* Every objective and metric gives the same bytes on threads, on workers and on simulated GPUs. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

typedef enum label_style { AMOUNTS, FLAGS, CODES, TIMES, BOUNDS } label_style;

#define AMOUNT_METRICS                                                                             \
    "rmse,rmsle,mae,mape,mphe,poisson-nloglik,gamma-nloglik,gamma-deviance,tweedie-nloglik@1.2"
#define QUERY_METRICS "ndcg,ndcg@3-,map,map@5-,pre@4,auc,aucpr"
#define AFT                                                                                        \
    "survival:aft eval_metric=aft-nloglik,interval-regression-accuracy aft_loss_distribution="

static const struct task {
    const char *keys; /* the objective comes first */
    label_style style;
    int columns, margins; /* of labels and of base margins */
    int longest_query;
} tasks[] = {
    {"reg:squarederror eval_metric=rmse,mae", AMOUNTS, 3, 3, 0},
    {"reg:squaredlogerror", AMOUNTS, 1, 0, 0},
    {"reg:pseudohubererror huber_slope=3", AMOUNTS, 1, 1, 0},
    {"reg:absoluteerror", AMOUNTS, 2, 0, 0},
    {"reg:quantileerror quantile_alpha=0.1,0.5,0.6", AMOUNTS, 1, 0, 0},
    {"reg:expectileerror expectile_alpha=0.1,0.5,0.6", AMOUNTS, 1, 0, 0},
    {"reg:expectileerror expectile_alpha=0.8", AMOUNTS, 1, 0, 0},
    {"reg:logistic scale_pos_weight=2", FLAGS, 1, 0, 0},
    {"binary:logistic eval_metric=logloss,error@0.4,auc,aucpr", FLAGS, 2, 0, 0},
    {"binary:logistic eval_metric=" QUERY_METRICS, FLAGS, 1, 0, 30},
    {"binary:logitraw num_parallel_tree=2", FLAGS, 1, 0, 0},
    {"binary:hinge", FLAGS, 1, 1, 0},
    {"count:poisson", CODES, 1, 1, 0},
    {"reg:gamma eval_metric=" AMOUNT_METRICS, AMOUNTS, 1, 0, 0},
    {"reg:tweedie", CODES, 1, 0, 0},
    {"multi:softprob eval_metric=mlogloss,merror,aucpr", CODES, 1, 3, 0},
    {"rank:ndcg valid_fraction=0.2", CODES, 1, 0, 70},
    {"rank:ndcg lambdarank_num_pair_per_sample=3", CODES, 1, 1, 900},
    {"rank:ndcg lambdarank_pair_method=mean lambdarank_num_pair_per_sample=2", CODES, 1, 0, 50},
    {"rank:pairwise", CODES, 1, 0, 2},
    {"rank:map eval_metric=" QUERY_METRICS, FLAGS, 1, 0, 200},
    {"rank:pairwise eval_metric=auc,ndcg@40", AMOUNTS, 1, 0, 100},
    {"multi:softprob valid_fraction=0.3 eval_metric=auc", CODES, 1, 0, 20},
    {"survival:cox", TIMES, 1, 0, 0},
    {AFT "normal", BOUNDS, 2, 0, 0},
    {AFT "logistic", BOUNDS, 2, 1, 0},
    {AFT "extreme", BOUNDS, 2, 0, 0},
};

enum { ROWS = 900, FEATURES = 3, MOST_LABELS = 3 };

typedef struct rows {
    float x[ROWS][FEATURES], labels[ROWS * MOST_LABELS], margins[ROWS * MOST_LABELS], weights[ROWS];
    int64_t sizes[ROWS];
} rows;

static void draw_labels(const struct task *self, uint64_t *state, float signal, float *labels) {
    for (int k = 0; k < self->columns; k++) {
        const float level = signal + draw_unit(state), time = ceilf(20 * level);
        const float choices[] = {[AMOUNTS] = 0.1F + level * level,
                                 [FLAGS] = level > 1.2F ? 1 : 0,
                                 [CODES] = floorf(1.49F * level),
                                 [TIMES] = draw_below(state, 3) ? time : -time,
                                 [BOUNDS] = draw_below(state, 5) ? time : 0};
        const float uppers[] = {labels[0] + 1, fmaxf(labels[0], 1), INFINITY};
        labels[k] =
            self->style == BOUNDS && k == 1 ? uppers[draw_below(state, 3)] : choices[self->style];
    }
}

static void draw_sample(const struct task *self, uint64_t seed, rows *room, sample *result) {
    uint64_t state = seed;
    int64_t queries = 0;
    for (int64_t row = 0, left = 0; row < ROWS; row++, left--) {
        for (int f = 0; f < FEATURES; f++)
            room->x[row][f] = (float)draw_below(&state, 12) / 12;
        draw_labels(self, &state, room->x[row][0], room->labels + row * self->columns);
        for (int k = 0; k < self->margins; k++)
            room->margins[row * self->margins + k] = draw_unit(&state);
        room->weights[row] =
            left > 0 ? room->weights[row - 1] : 0.3F * (float)draw_below(&state, 9);
        if (left <= 0 && self->longest_query) {
            left = 1 + draw_below(&state, (uint32_t)self->longest_query);
            room->sizes[queries++] = left < ROWS - row ? left : ROWS - row;
        }
    }
    gbt_arrays *arrays = &result->arrays;
    *arrays = dense(room->x[0], room->labels, ROWS, FEATURES);
    arrays->label_columns = self->columns;
    arrays->weights = seed % 2 ? room->weights : NULL;
    arrays->base_margins = self->margins ? room->margins : NULL;
    arrays->margin_columns = self->margins;
    arrays->query_sizes = queries ? room->sizes : NULL;
    arrays->query_count = queries;
    ASSERT_OK(gbt_dataset_create(arrays, &result->data));
}

START_TEST(layouts_agree) {
    static rows train, valid;
    const char *layouts[] = {"nthread=3", "workers=5", _i % 2 ? "device=cuda" : "device=cuda:all"};
    training_case drawn = {0};
    draw_sample(&tasks[_i], 1000 + (uint64_t)_i / 2, &train, &drawn.train);
    draw_sample(&tasks[_i], 2001 + (uint64_t)_i / 2, &valid, &drawn.valid);
    (void)snprintf(drawn.keys, sizeof drawn.keys,
                   "num_round=2 max_depth=2 min_child_weight=0 objective=%s", tasks[_i].keys);
    assert_same_outcomes(&drawn, layouts, LENGTH(layouts));
    gbt_dataset_free(drawn.train.data);
    gbt_dataset_free(drawn.valid.data);
}
END_TEST

/* Base margins still replace the base score, and random pairs go by the round. */
START_TEST(continuing_equals_training_at_once) {
    static rows train;
    sample drawn = {0};
    draw_sample(&tasks[_i], 1000 + (uint64_t)_i, &train, &drawn);
    gbt_dataset_free(drawn.data);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=2 objective=%s", tasks[_i].keys);
    gbt_model *first = fit(drawn.arrays, keys), *continued;
    ASSERT_OK(try_fit(drawn.arrays, keys, (gbt_training){.model_in = first}, &continued));
    keys[strlen("num_round=")] = '4';
    char *in_steps = take_json(continued), *at_once = take_json(fit(drawn.arrays, keys));
    ck_assert_msg(strcmp(in_steps, at_once) == 0, "%s", keys);
    gbt_model_free(first);
    free(in_steps);
    free(at_once);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, layouts_agree, 0, LENGTH(tasks));
    tcase_add_loop_test(tests, continuing_equals_training_at_once, 0, LENGTH(tasks));
}
