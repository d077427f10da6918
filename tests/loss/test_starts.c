/* What training starts from, and what it refuses to start on. */
#include <stdio.h>

#include "support/fit.h"

static const float x[] = {0, 1, 2, 3};

static void assert_start(const float *labels, const char *keys, const float *expected,
                         int64_t count) {
    gbt_arrays arrays = dense(x, labels, 4, 1);
    arrays.weights = (float[]){1, 1, 1, 2};
    char all[KEYS_SIZE];
    (void)snprintf(all, sizeof all, "num_round=0 objective=%s", keys);
    gbt_model *model = fit(arrays, all);
    assert_predicts(model, dense(x, NULL, 1, 1).features, expected, count);
    gbt_model_free(model);
}

START_TEST(base_scores_are_estimated) {
    const float amounts[] = {4, 1, 3, 6}, flags[] = {1, 0, 0, 1};
    assert_start(amounts, "count:poisson", (float[]){4}, 1);
    assert_start(amounts, "reg:gamma", (float[]){4}, 1);
    assert_start(amounts, "reg:quantileerror quantile_alpha=0,0.5,0.7", (float[]){1, 4, 6}, 3);
    /* The rows up to the mean weigh 1 - alpha, and the others alpha. */
    assert_start(amounts, "reg:expectileerror expectile_alpha=0.5,0.8", (float[]){4, 11.2F / 2.2F},
                 2);
    assert_start(amounts, "reg:squaredlogerror", (float[]){powf(1960, 0.2F) - 1}, 1);
    assert_start(amounts, "reg:absoluteerror", (float[]){4}, 1);
    /* From the median, each row counts by 1 / sqrt(1 + error^2). */
    const float counts[] = {1, 1 / sqrtf(10), 1 / sqrtf(2), 2 / sqrtf(5)};
    const float sum = 4 * counts[0] + counts[1] + 3 * counts[2] + 6 * counts[3];
    assert_start(amounts, "reg:pseudohubererror",
                 (float[]){sum / (counts[0] + counts[1] + counts[2] + counts[3])}, 1);
    assert_start(flags, "binary:hinge", (float[]){1}, 1);
    /* One Newton step from 0: G = (2 - 9) / 2 and H = 11 / 4. */
    assert_start(flags, "binary:logitraw", (float[]){logf(0.6F / 0.4F)}, 1);
    assert_start(flags, "binary:logitraw scale_pos_weight=3", (float[]){14.0F / 11}, 1);
    assert_start((float[]){0, 0, 0, 0}, "reg:tweedie", (float[]){0}, 1);
}
END_TEST

static bool keep_score(void *score, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    *(double *)score = count > 0 ? scores[0].value : -1;
    return true;
}

static double first_score(gbt_arrays arrays, const char *keys) {
    double score = NAN;
    gbt_model *model;
    ASSERT_OK(
        try_fit(arrays, keys, (gbt_training){.on_round = keep_score, .context = &score}, &model));
    gbt_model_free(model);
    return score;
}

START_TEST(whole_queries_are_held_out) {
    gbt_arrays arrays = dense(x, (float[]){1, 0, 0, 1}, 4, 1);
    arrays.query_sizes = (int64_t[]){2, 2};
    arrays.query_count = 2;
    ck_assert(first_score(arrays, "objective=rank:map eval_metric=pre valid_fraction=0.25") == 0.5);
    ck_assert(first_score(arrays, "disable_default_eval_metric=1 eval_train=1") == -1);
}
END_TEST

static const struct {
    const char *keys;
    float labels[8];
    int columns, queries;
    const char *part;
} bad_data[] = {
    {"objective=reg:squaredlogerror", {0, -1}, 1, 0, "row 1 (from 0) has the label -1"},
    {"objective=count:poisson", {0, 0, -2}, 1, 0, "aren't negative"},
    {"objective=reg:gamma", {1, 1, 1, 1, 1, 0, 1, 1}, 2, 0, "row 2"},
    {"objective=rank:ndcg", {0}, 1, 0, "group_column"},
    {"objective=rank:ndcg", {32}, 1, 1, "ndcg_exp_gain=0"},
    {"objective=rank:map", {2}, 1, 1, "0 or 1"},
    {"objective=rank:ndcg valid_fraction=0.5", {0}, 1, 1, "two queries"},
    {"objective=survival:aft", {1, 1, 1, 1}, 1, 0, "label_lower_bound"},
    {"objective=survival:aft", {1, 1, 0, 0, 1, 1, 1, 1}, 2, 0, "upper bound"},
    {"objective=survival:cox", {1}, 2, 0, "2 label columns"},
    {"objective=survival:cox eval_train=1", {-1, -2}, 1, 0, "censored"},
    {"eval_train=1 eval_metric=ndcg", {0}, 1, 0, "needs queries"},
    {"eval_train=1 eval_metric=pre", {0, 3}, 1, 1, "eval_metric=ndcg"},
    {"eval_train=1 eval_metric=aucpr", {0}, 1, 1, "two classes"},
    {"eval_train=1 eval_metric=mape", {1, 0}, 1, 0, "other than 0"},
    {"eval_train=1 eval_metric=auc", {1, 2}, 1, 0, "from 0 to 1"},
};

START_TEST(bad_data_is_refused) {
    gbt_arrays arrays = dense(x, bad_data[_i].labels, 4, 1);
    arrays.label_columns = bad_data[_i].columns;
    arrays.query_count = bad_data[_i].queries;
    arrays.query_sizes = arrays.query_count ? &arrays.features.rows : NULL;
    assert_refused(arrays, bad_data[_i].keys, GBT_ERROR_DATA, bad_data[_i].part);
}
END_TEST

START_TEST(bad_settings_are_refused) {
    static const char *const refusals[][2] = {
        {"objective=reg:quantileerror", "needs quantile_alpha"},
        {"objective=reg:expectileerror quantile_alpha=0.5", "needs expectile_alpha"},
        {"eval_metric=quantile", "needs quantile_alpha"},
        {"eval_metric=cox-nloglik", "doesn't fit"},
        {"objective=reg:quantileerror quantile_alpha=0.1,0.9 eval_metric=ndcg", "one score"},
        {"objective=count:poisson base_score=0", "above 0"},
        {"disable_default_eval_metric=1 valid_fraction=0.5 early_stopping_rounds=1", "a metric"}};
    gbt_arrays arrays = dense(x, x, 4, 1);
    for (int64_t i = 0; i < LENGTH(refusals); i++)
        assert_refused(arrays, refusals[i][0], GBT_ERROR_ARGUMENT, refusals[i][1]);
    arrays.base_margins = x;
    assert_refused(arrays, "objective=multi:softprob", GBT_ERROR_DATA, "give one for each");
    gbt_model *first = fit(arrays, "objective=reg:quantileerror quantile_alpha=0.1"), *second;
    ck_assert_int_eq(
        try_fit(arrays, "quantile_alpha=0.2", (gbt_training){.model_in = first}, &second),
        GBT_ERROR_ARGUMENT);
    gbt_model_free(first);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, base_scores_are_estimated);
    tcase_add_test(tests, whole_queries_are_held_out);
    tcase_add_loop_test(tests, bad_data_is_refused, 0, LENGTH(bad_data));
    tcase_add_test(tests, bad_settings_are_refused);
}
