/* Every objective reaches its optimum at any scale of the labels, and in groups of unequal scale.
 */
#include <stdio.h>
#include <stdlib.h>

#include "api/handles.h"
#include "support/fit.h"

enum { GROUPS = 3, GROUP_ROWS = 201, ROWS = GROUPS * GROUP_ROWS };

/* The derivative of a row's loss, up to a positive factor that all rows share. */
typedef double row_slope(double predicted, double label);

static double mean(double predicted, double label) {
    return predicted - label;
}

static double median(double predicted, double label) {
    return predicted > label ? 1 : -1;
}

static double upper_quantile(double predicted, double label) {
    return predicted > label ? 0.1 : -0.9;
}

static double upper_expectile(double predicted, double label) {
    return (predicted > label ? 0.1 : 0.9) * (predicted - label);
}

static double huber(double predicted, double label) {
    return (predicted - label) / hypot(1, predicted - label);
}

static double squared_log(double predicted, double label) {
    return log1p(predicted) - log1p(label);
}

static double normal_time(double predicted, double label) {
    return log(predicted / label);
}

static double logistic_time(double predicted, double label) {
    return (predicted - label) / (predicted + label);
}

static const struct task {
    const char *objective;
    row_slope *slope;
} tasks[] = {{"reg:squarederror", mean},
             {"reg:squaredlogerror", squared_log},
             {"reg:pseudohubererror", huber},
             {"reg:absoluteerror", median},
             {"reg:quantileerror quantile_alpha=0.9", upper_quantile},
             {"reg:expectileerror expectile_alpha=0.9", upper_expectile},
             {"count:poisson", mean},
             {"reg:gamma", mean},
             {"reg:tweedie", mean},
             {"reg:tweedie tweedie_variance_power=1", mean},
             {"reg:tweedie tweedie_variance_power=1.99", mean},
             {"survival:aft", normal_time},
             {"survival:aft aft_loss_distribution_scale=0.1", normal_time},
             {"survival:aft aft_loss_distribution=logistic", logistic_time},
             {"survival:aft aft_loss_distribution=extreme", mean}};

static const float scales[][GROUPS] = {
    {1e-6F, 2e-6F, 5e-6F}, {1, 2, 5}, {1e9F, 2e9F, 5e9F}, {1e-3F, 1, 1e3F}, {1e6F, 1, 1e3F}};

static float x[ROWS], y[ROWS];
static const float groups[GROUPS] = {0, 1, 2};

/* The labels are skewed, so that each objective has an optimum of its own. */
static gbt_arrays draw_groups(const float *sizes) {
    uint64_t state = 5;
    for (int row = 0; row < ROWS; row++) {
        x[row] = groups[row / GROUP_ROWS];
        y[row] = sizes[row / GROUP_ROWS] * expf(3 * draw_unit(&state) * draw_unit(&state));
    }
    return dense(x, y, ROWS, 1);
}

static double optimum(row_slope *slope, int64_t group) {
    double low = 1e-20, high = 1e20;
    for (int step = 0; step < 60; step++) {
        double middle = sqrt(low * high), sum = 0;
        for (int row = 0; row < GROUP_ROWS; row++)
            sum += slope(middle, y[group * GROUP_ROWS + row]);
        *(sum > 0 ? &high : &low) = middle;
    }
    return low;
}

static void predict_groups(gbt_model *fitted, float *predicted, int64_t count) {
    const gbt_matrix rows = dense(groups, NULL, GROUPS, 1).features;
    ASSERT_OK(gbt_predict(fitted, NULL, &rows, predicted, count));
    gbt_model_free(fitted);
}

START_TEST(each_group_reaches_its_optimum) {
    const struct task *task = &tasks[_i / LENGTH(scales)];
    gbt_arrays arrays = draw_groups(scales[_i % LENGTH(scales)]);
    static float bounds[ROWS][2];
    for (int row = 0; row < ROWS; row++)
        bounds[row][0] = bounds[row][1] = y[row];
    if (strstr(task->objective, "aft")) {
        arrays.labels = bounds[0];
        arrays.label_columns = 2;
    }
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=100 objective=%s", task->objective);
    float predicted[GROUPS];
    predict_groups(fit(arrays, keys), predicted, GROUPS);
    for (int group = 0; group < GROUPS; group++) {
        const double best = optimum(task->slope, group);
        ck_assert_msg(fabs(predicted[group] / best - 1) < 0.02, "%s predicts %g, not %g", keys,
                      predicted[group], best);
    }
}
END_TEST

START_TEST(several_expectiles_reach_theirs) {
    const float size = (float[]){1e-4F, 1, 1e9F}[_i];
    float predicted[GROUPS][2];
    predict_groups(fit(draw_groups((float[]){size, 5 * size, 25 * size}),
                       "num_round=100 objective=reg:expectileerror expectile_alpha=0.5,0.9"),
                   predicted[0], 2L * GROUPS);
    for (int group = 0; group < GROUPS; group++) {
        ck_assert_double_eq_tol(predicted[group][0] / optimum(mean, group), 1, 0.02);
        ck_assert_double_eq_tol(predicted[group][1] / optimum(upper_expectile, group), 1, 0.02);
    }
}
END_TEST

START_TEST(expectiles_closer_than_a_model_can_hold_are_refused) {
    assert_refused(draw_groups(scales[0]),
                   "objective=reg:expectileerror expectile_alpha=0.1,0.2,0.9", GBT_ERROR_DATA,
                   "multiply the labels");
}
END_TEST

START_TEST(a_few_far_larger_rows_get_their_median) {
    static const char *const keys[] = {
        "num_round=100 objective=reg:absoluteerror", "num_round=100 objective=reg:pseudohubererror",
        "num_round=100 objective=reg:quantileerror quantile_alpha=0.5"};
    for (int row = 0; row < ROWS; row++) {
        x[row] = row < 21;
        y[row] = row < 21 ? 1e6F * (float)(1 + row * row) : (float)(row % 10 == 0);
    }
    float predicted[GROUPS];
    predict_groups(fit(dense(x, y, ROWS, 1), keys[_i]), predicted, GROUPS);
    ck_assert_float_eq_tol(predicted[0], 0, _i == 1 ? 0.1F : 0.001F);
    ck_assert_float_eq_tol(predicted[1], 101e6F, 1e4F);
}
END_TEST

/* One row in ten is small, and the others' labels vary with all features. */
START_TEST(new_small_rows_get_no_step_of_the_large_ones) {
    enum { COUNT = 12000, NEW = 2000 };
    static float rows[COUNT + NEW][3], labels[COUNT], predicted[NEW];
    uint64_t state = 9;
    for (int row = 0; row < COUNT + NEW; row++) {
        rows[row][0] = row < COUNT && draw_unit(&state) > 0.1F;
        rows[row][1] = draw_unit(&state), rows[row][2] = draw_unit(&state);
        if (row < COUNT)
            labels[row] = (rows[row][0] > 0 ? 1e3F : 1) *
                          (3 + sinf(9 * rows[row][1]) * rows[row][2] + 2 * draw_unit(&state));
    }
    gbt_model *fitted = fit(dense(rows[0], labels, COUNT, 3),
                            "objective=reg:squaredlogerror num_round=100 eta=0.2");
    const gbt_matrix later = dense(rows[COUNT], NULL, NEW, 3).features;
    ASSERT_OK(gbt_predict(fitted, NULL, &later, predicted, NEW));
    for (int row = 0; row < NEW; row++)
        ck_assert_float_eq_tol(predicted[row], 4, 3);
    gbt_model_free(fitted);
}
END_TEST

/* The second feature tells most about how often a label is 0, but changes no median. A stump that
 * stopped on the ties would choose it for ever. */
START_TEST(tied_labels_hold_no_tree_up) {
    static float two[ROWS][2];
    for (int row = 0; row < ROWS; row++) {
        two[row][0] = row >= ROWS - 10;
        two[row][1] = row >= ROWS / 2;
        y[row] = two[row][0] > 0 || (two[row][1] > 0 && row % 5 < 2);
    }
    gbt_model *fitted =
        fit(dense(two[0], y, ROWS, 2), "objective=reg:absoluteerror max_depth=1 num_round=100");
    float predicted[ROWS];
    const gbt_matrix rows = dense(two[0], NULL, ROWS, 2).features;
    ASSERT_OK(gbt_predict(fitted, NULL, &rows, predicted, ROWS));
    for (int row = 0; row < ROWS; row++)
        ck_assert_float_eq_tol(predicted[row], two[row][0], 0.01F);
    gbt_model_free(fitted);
}
END_TEST

static bool keep_score(void *score, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round, (void)count;
    *(double *)score = scores->value;
    return true;
}

START_TEST(the_likelihood_of_huge_times_is_not_cut_off) {
    gbt_arrays arrays = dense(groups, (float[]){1e13F, 1e13F}, 1, 1);
    arrays.label_columns = 2;
    double score = 0;
    gbt_model *fitted;
    ASSERT_OK(try_fit(arrays, "objective=survival:aft num_round=1 eval_train=1",
                      (gbt_training){.on_round = keep_score, .context = &score}, &fitted));
    ck_assert_double_eq_tol(score, log(1e13 * sqrt(2 * M_PI)), 1e-4);
    gbt_model_free(fitted);
}
END_TEST

#define MEDIANS "objective=reg:absoluteerror eta=1 base_score=0 num_round=1 "

START_TEST(refitted_leaves_heed_the_rules) {
    static const struct {
        const char *keys;
        float expected[GROUPS];
    } cases[] = {
        {MEDIANS "lambda=0", {-20, 7, 500}},
        {MEDIANS "lambda=0 max_leaves=3 grow_policy=lossguide", {-20, 7, 500}},
        {MEDIANS "lambda=0 num_parallel_tree=3", {-20, 7, 500}},
        {MEDIANS "lambda=0 max_delta_step=10", {-10, 7, 10}},
        {MEDIANS "lambda=1", {-20 * 6.0F / 10, 7 * 6.0F / 10, 500 * 6.0F / 10}}, /* 4 rows */
        {MEDIANS "lambda=0 alpha=1", {-20, 0, 500}}, /* which outweighs one group */
    };
    gbt_arrays arrays = dense((float[]){0, 0, 0, 1, 1, 1, 2, 2, 2},
                              (float[]){-90, -30, -20, -1, 7, 8, 500, 600, 900}, 9, 1);
    arrays.weights = (float[]){1, 1, 4, 2.75F, 1, 2.25F, 4, 1, 1};
    gbt_model *fitted = fit(arrays, cases[_i].keys);
    ck_assert_float_eq_tol(fitted->model.trees->nodes->cover, 18, 1e-4F);
    float predicted[GROUPS];
    predict_groups(fitted, predicted, GROUPS);
    for (int group = 0; group < GROUPS; group++)
        ck_assert_float_eq_tol(predicted[group], cases[_i].expected[group], 0.01F);
}
END_TEST

/* The gradients rise with x, as ever more labels are positive, but the positive labels fall. */
START_TEST(refitted_leaves_stay_monotone) {
    for (int row = 0; row < ROWS; row++) {
        const int group = row / GROUP_ROWS;
        x[row] = groups[group];
        y[row] = row % 10 < 6 + 2 * group ? 1000.0F / (float)(1 + group) : -1;
    }
    float predicted[GROUPS];
    predict_groups(fit(dense(x, y, ROWS, 1), MEDIANS), predicted, GROUPS);
    ck_assert(predicted[0] > predicted[2]);
    predict_groups(fit(dense(x, y, ROWS, 1), MEDIANS "monotone_constraints=(1)"), predicted,
                   GROUPS);
    ck_assert(predicted[0] > 0 && predicted[0] <= predicted[1] && predicted[1] <= predicted[2]);
}
END_TEST

/* More leaves than a thread or a GPU's block sums by itself, and every way of growing them. */
START_TEST(refitting_gives_the_same_bytes_everywhere) {
    static const char *const shapes[] = {"max_depth=0", "max_leaves=20 grow_policy=lossguide",
                                         "subsample=0.5 num_parallel_tree=2 max_depth=3",
                                         "booster=dart rate_drop=0.5 max_depth=3 eta=0.8"};
    const int64_t count = _i == 0 ? 10000 : 1000;
    const gbt_arrays arrays = draw_dense(count, 3);
    uint64_t state = 3;
    float *noise = calloc((size_t)count, sizeof *noise);
    for (int64_t row = 0; row < count; row++)
        noise[row] = draw_unit(&state);
    const gbt_arrays noisy = dense(arrays.features.values, noise, count, 3);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "objective=reg:pseudohubererror lambda=0 num_round=%d %s",
                   _i == 0 ? 1 : 3, shapes[_i]);
    gbt_model *fitted = fit(noisy, keys);
    ck_assert(_i > 0 || fitted->model.trees->node_count > 2 * 4096);
    gbt_model_free(fitted);
    const char *layouts[] = {"nthread=3", "workers=3", "device=cuda",
                             "device=cuda:0,1 page_rows=400"};
    for (int64_t at = 0; at < LENGTH(layouts) - (_i == 0); at++)
        assert_same_model(noisy, keys, layouts[at], (gbt_training){0});
    free(noise);
    free_dense(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_group_reaches_its_optimum, 0, LENGTH(tasks) * LENGTH(scales));
    tcase_add_loop_test(tests, several_expectiles_reach_theirs, 0, 3);
    tcase_add_test(tests, expectiles_closer_than_a_model_can_hold_are_refused);
    tcase_add_loop_test(tests, a_few_far_larger_rows_get_their_median, 0, 3);
    tcase_add_test(tests, new_small_rows_get_no_step_of_the_large_ones);
    tcase_add_test(tests, the_likelihood_of_huge_times_is_not_cut_off);
    tcase_add_test(tests, tied_labels_hold_no_tree_up);
    tcase_add_loop_test(tests, refitted_leaves_heed_the_rules, 0, 6);
    tcase_add_test(tests, refitted_leaves_stay_monotone);
    tcase_add_loop_test(tests, refitting_gives_the_same_bytes_everywhere, 0, 4);
}
