/* Folds, cross-validation and evaluation. */
#include "api/handles.h"
#include "boost/train/run.h"
#include "trainer/bench.h"

enum { FOLDS = 3, MOST_ROUNDS = 60 };

static void deal(const gbt_dataset *data, const char *keys, uint16_t *folds) {
    gbt_params *options = params_from("nfold=3", keys);
    ASSERT_OK(folds_deal(&data->table, &options->values, folds));
    gbt_params_free(options);
}

START_TEST(folds_share_each_class_evenly) {
    bench *data = bench_create(true);
    uint16_t folds[ROWS], others[ROWS];
    deal(data->train.data, "objective=multi:softprob", folds);
    int counts[CLASSES][FOLDS] = {0};
    for (int row = 0; row < ROWS; row++) {
        ck_assert((folds[row] == NO_FOLD) == (data->train.weights[row] == 0));
        if (folds[row] != NO_FOLD)
            counts[(int)data->train.labels[row]][folds[row]]++;
    }
    for (int k = 0; k < CLASSES; k++)
        for (int f = 0; f < FOLDS; f++)
            ck_assert_int_le(abs(counts[k][f] - counts[k][(f + 1) % FOLDS]), 1);
    deal(data->train.data, "objective=multi:softprob seed=1", others);
    ck_assert_mem_ne(folds, others, sizeof folds);
    bench_free(data);
}
END_TEST

START_TEST(folds_keep_queries_whole) {
    static const int64_t sizes[] = {100, 1, 9, 50, 30, 50};
    bench *data = bench_create(false);
    gbt_arrays arrays = data->train.arrays;
    arrays.query_sizes = sizes;
    arrays.query_count = LENGTH(sizes);
    gbt_dataset *grouped;
    ASSERT_OK(gbt_dataset_create(&arrays, &grouped));
    uint16_t folds[ROWS];
    deal(grouped, "objective=rank:ndcg", folds);
    int queries[FOLDS] = {0};
    for (int64_t q = 0, first = 0; q < LENGTH(sizes); first += sizes[q++]) {
        queries[folds[first]]++;
        for (int64_t row = first; row < first + sizes[q]; row++)
            ck_assert_int_eq(folds[row], folds[first]);
    }
    ck_assert(queries[0] == 2 && queries[1] == 2);
    gbt_params *options = params_from("nfold=7", NULL);
    ASSERT_FAILS(gbt_cross_validate(&(gbt_folds){.params = options, .data = grouped}, NULL),
                 GBT_ERROR_DATA, "as many queries");
    gbt_params_free(options);
    gbt_dataset_free(grouped);
    bench_free(data);
}
END_TEST

enum { MANY = 2000, GROUP = 8, KINDS = 3 };

/* Class 1 has 10 rows, in five groups of their own, and class 2 has about a tenth of the rows. */
typedef struct skewed {
    float labels[2 * MANY], weights[MANY];
    int64_t start[MANY + 1];
    table data;
} skewed;

static void draw_skewed(skewed *self, uint64_t state, bool grouped) {
    self->data = (table){.rows = MANY,
                         .labels = self->labels,
                         .label_columns = 1,
                         .weights = self->weights,
                         .query_start = self->start};
    int64_t groups = 0, rare = 0;
    for (int64_t row = 0; row < MANY; groups++) {
        const bool is_rare = rare < 10 && draw_below(&state, 20) == 0;
        const int64_t end = min_i64(MANY, row + (is_rare ? 2 : 1 + draw_below(&state, GROUP)));
        const bool mixed = draw_below(&state, 5) == 0;
        for (self->start[groups] = row; row < end; row++) {
            self->labels[row] = is_rare ? 1 : (float)(2 * (mixed && draw_below(&state, 2)));
            self->weights[row] = (float)(is_rare + draw_below(&state, 9));
            rare += is_rare;
        }
    }
    self->start[groups] = MANY;
    self->data.queries = grouped ? groups : 0;
}

/* Asserts that groups are whole, and that fold 1 has a fifth of each class. */
static void assert_a_fifth(const skewed *self, const uint16_t *folds) {
    double all[KINDS] = {0}, held[KINDS] = {0};
    for (int row = 0; row < MANY; row++) {
        ck_assert((folds[row] == NO_FOLD) == (self->weights[row] == 0));
        all[(int)self->labels[row]] += folds[row] != NO_FOLD;
        held[(int)self->labels[row]] += folds[row] == 1;
    }
    for (int64_t q = 0; q < self->data.queries; q++)
        for (int64_t row = self->start[q], own = NO_FOLD; row < self->start[q + 1]; row++) {
            ck_assert(own == NO_FOLD || folds[row] == NO_FOLD || folds[row] == own);
            own = min_i64(own, folds[row]);
        }
    ck_assert(all[1] == 10 && held[1] == 2);
    for (int k = 0; k < KINDS; k++)
        ck_assert_double_le(fabs(held[k] - all[k] / 5), self->data.queries ? 2 : 1.1);
}

START_TEST(held_out_rows_and_folds_keep_classes_in_proportion_and_groups_whole) {
    static skewed drawn;
    static uint16_t folds[MANY], others[MANY];
    draw_skewed(&drawn, (uint64_t)_i, _i % 2);
    gbt_params *options = params_from("objective=multi:softprob valid_fraction=0.2", NULL);
    params *settings = &options->values;
    ASSERT_OK(folds_deal(&drawn.data, settings, folds));
    assert_a_fifth(&drawn, folds);
    ASSERT_OK(folds_hold_out(&drawn.data, settings->objective, settings, folds));
    assert_a_fifth(&drawn, folds);
    settings->seed++;
    ASSERT_OK(folds_hold_out(&drawn.data, settings->objective, settings, others));
    ck_assert_mem_ne(folds, others, sizeof folds);
    gbt_params_free(options);
}
END_TEST

/* Two rows or groups of a hundred are positive, in the last target, or are Cox's events. */
START_TEST(a_class_of_two_is_on_both_sides) {
    static const char *const tasks[] = {"binary:logistic", "reg:logistic", "survival:cox"};
    enum { COUNT = 100 };
    float labels[2 * COUNT];
    int64_t start[COUNT + 1] = {0};
    const table data = {.rows = COUNT,
                        .labels = labels,
                        .label_columns = 1 + (_i % 3 == 1),
                        .queries = _i % 2 ? COUNT : 0,
                        .query_start = start};
    float *last = data.label_columns == 2 ? labels + COUNT : labels;
    for (int row = 0; row < COUNT; row++) {
        labels[row] = (float)(row % 2);
        last[row] = row == _i || row == 70 ? 1 : _i % 3 == 2 ? -1 : 0;
        start[row + 1] = row + 1;
    }
    gbt_params *options = params_from("valid_fraction=0.1", NULL);
    uint16_t folds[COUNT];
    ASSERT_OK(folds_hold_out(&data, objective_find(tasks[_i % 3]), &options->values, folds));
    ck_assert_int_eq(folds[_i] + folds[70], 1);
    gbt_params_free(options);
}
END_TEST

START_TEST(many_small_classes_still_give_the_fraction) {
    static skewed drawn;
    static uint16_t folds[MANY];
    for (int row = 0; row < MANY; row++) {
        drawn.labels[row] = (float)(row % 700);
        drawn.start[row + 1] = row + 1;
    }
    const table data = {
        .rows = MANY, .labels = drawn.labels, .queries = _i ? MANY : 0, .query_start = drawn.start};
    gbt_params *options = params_from("valid_fraction=0.1", NULL);
    ASSERT_OK(folds_hold_out(&data, objective_find("multi:softprob"), &options->values, folds));
    int held = 0;
    for (int row = 0; row < MANY; row++)
        held += folds[row];
    ck_assert_int_le(abs(held - MANY / 10), 2);
    gbt_params_free(options);
}
END_TEST

/* Of each round's first score. */
typedef struct score_curve {
    double means[MOST_ROUNDS], deviations[MOST_ROUNDS];
} score_curve;

static bool keep_round(void *context, int64_t round, const gbt_score *means,
                       const double *deviations, int64_t count) {
    score_curve *self = context;
    ck_assert(count > 0 && strcmp(means[0].set, "test") == 0);
    self->means[round] = means[0].value;
    self->deviations[round] = deviations[0];
    return true;
}

static gbt_folds_summary cross(const bench *data, const char *keys, const char *more,
                               score_curve *result) {
    gbt_params *options = params_from(keys, more);
    gbt_folds_summary summary;
    *result = (score_curve){0};
    ASSERT_OK(gbt_cross_validate(
        &(gbt_folds){options, data->train.data, keep_round, .context = result}, &summary));
    gbt_params_free(options);
    return summary;
}

static gbt_evaluation evaluate_with(const gbt_model *trained, const char *keys, const char *more,
                                    const gbt_dataset *data) {
    gbt_params *options = params_from(keys, more);
    gbt_evaluation result;
    ASSERT_OK(gbt_evaluate(trained, options, data, &result));
    gbt_params_free(options);
    return result;
}

/* Weights of zero stand in for leaving rows out. */
static double score_fold(const rows *data, const uint16_t *folds, int fold) {
    float weights[ROWS];
    gbt_arrays arrays = data->arrays;
    arrays.weights = weights;
    for (int row = 0; row < ROWS; row++)
        weights[row] = (float)(folds[row] != fold);
    gbt_model *trained = fit(arrays, "num_round=3");
    for (int row = 0; row < ROWS; row++)
        weights[row] = 1 - weights[row];
    gbt_dataset *held;
    ASSERT_OK(gbt_dataset_create(&arrays, &held));
    double score = evaluate_with(trained, "eval_metric=rmse", NULL, held).scores[0].value;
    gbt_dataset_free(held);
    gbt_model_free(trained);
    return score;
}

START_TEST(the_mean_and_deviation_are_those_of_separate_trainings) {
    bench *data = bench_create(false);
    /* Folds share the whole table's cuts. With few values, those are also each fold's own. */
    for (int at = 0; at < ROWS * COLUMNS; at++)
        data->train.values[at] = floorf(data->train.values[at] * 8);
    gbt_dataset_free(data->train.data);
    ASSERT_OK(gbt_dataset_create(&data->train.arrays, &data->train.data));
    uint16_t folds[ROWS];
    deal(data->train.data, NULL, folds);
    double mean = 0, square = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
        double score = score_fold(&data->train, folds, fold);
        mean += score / FOLDS;
        square += score * score / FOLDS;
    }
    score_curve result;
    gbt_folds_summary summary =
        cross(data, "nfold=3 num_round=3 valid_fraction=0.5", NULL, &result);
    ck_assert(summary.rounds == 3 && !summary.has_best);
    ck_assert_double_eq_tol(result.means[2], mean, 1e-12);
    ck_assert_double_eq_tol(result.deviations[2], sqrt(square - mean * mean), 1e-9);
    bench_free(data);
}
END_TEST

START_TEST(early_stopping_follows_the_mean) {
    bench *data = bench_create(true);
    score_curve result;
    gbt_folds_summary summary =
        cross(data, "num_round=60 early_stopping_rounds=3 eval_train=1", NULL, &result);
    ck_assert(summary.has_best && summary.rounds == summary.best_iteration + 4);
    ck_assert(summary.best_score == result.means[summary.best_iteration]);
    ck_assert(summary.best_deviation == result.deviations[summary.best_iteration]);
    for (int round = 0; round < summary.rounds; round++)
        ck_assert_double_ge(result.means[round], summary.best_score);
    bench_free(data);
}
END_TEST

START_TEST(every_layout_gives_the_same_curve) {
    const char *keys = "nfold=3 num_round=2 max_depth=2 objective=multi:softprob rate_drop=0.5";
    bench *data = bench_create(true);
    score_curve plain, other;
    cross(data, keys, layouts[0], &plain);
    cross(data, keys, layouts[_i], &other);
    ck_assert_mem_eq(&plain, &other, sizeof plain);
    bench_free(data);
}
END_TEST

START_TEST(evaluation_gives_the_scores_of_training) {
    const char *keys = "objective=multi:softprob eval_metric=auc,mlogloss eta=1 num_round=30 "
                       "early_stopping_rounds=2 save_best=0";
    bench *data = bench_create(true);
    gbt_model *trained = bench_train(data, keys, NULL, NULL);
    gbt_evaluation best = evaluate_with(trained, keys, layouts[_i], data->valid.data);
    ck_assert(best.count == 2 && best.scores[1].value == facts_of(trained).best_score);
    ck_assert_str_eq(best.scores[0].metric, "auc");
    gbt_evaluation later =
        evaluate_with(trained, "iteration_begin=1 iteration_end=2", layouts[_i], data->valid.data);
    ck_assert(later.count == 1 && later.scores[0].value > best.scores[1].value);
    gbt_model_free(trained);
    bench_free(data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, folds_share_each_class_evenly);
    tcase_add_test(tests, folds_keep_queries_whole);
    tcase_add_loop_test(tests, held_out_rows_and_folds_keep_classes_in_proportion_and_groups_whole,
                        0, 40);
    tcase_add_loop_test(tests, many_small_classes_still_give_the_fraction, 0, 2);
    tcase_add_loop_test(tests, a_class_of_two_is_on_both_sides, 0, 12);
    tcase_add_test(tests, the_mean_and_deviation_are_those_of_separate_trainings);
    tcase_add_test(tests, early_stopping_follows_the_mean);
    tcase_add_loop_test(tests, every_layout_gives_the_same_curve, 1, LAYOUTS);
    tcase_add_loop_test(tests, evaluation_gives_the_scores_of_training, 0, LAYOUTS);
}
