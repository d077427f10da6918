/* Each metric on a few rows whose margins are given, against a value worked out from its
 * definition. */
#include <stdio.h>

#include "support/fit.h"

static const float no_features[8] = {0};

static bool keep_score(void *score, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    ck_assert_int_eq(count, 1);
    *(double *)score = scores[0].value;
    return true;
}

static gbt_arrays rows_with(const float *margins, const float *labels, int64_t rows) {
    gbt_arrays arrays = dense(no_features, labels, rows, 1);
    arrays.base_margins = margins;
    return arrays;
}

/* `keys` begin with the metric's name. */
static void assert_score(gbt_arrays arrays, const char *task, const char *keys, double expected) {
    char all[KEYS_SIZE];
    (void)snprintf(all, sizeof all, "objective=%s eta=0 num_round=1 eval_train=1 eval_metric=%s",
                   task, keys);
    double score = NAN;
    gbt_model *model;
    ASSERT_OK(
        try_fit(arrays, all, (gbt_training){.on_round = keep_score, .context = &score}, &model));
    gbt_model_free(model);
    ck_assert_msg(fabs(score - expected) <= 2e-6, "%s is %.9g, not %.9g", keys, score, expected);
}

/* Predictions 2 and 1 for the labels 1 and 4, which weigh 3 and 1. */
START_TEST(regression) {
    gbt_arrays two = rows_with((float[]){2, 1}, (float[]){1, 4}, 2);
    two.weights = (float[]){3, 1};
    const char *task = "reg:squarederror";
    assert_score(two, task, "rmse", sqrt((3 * 1 + 9) / 4.0));
    assert_score(two, task, "rmsle", sqrt((3 * pow(log(1.5), 2) + pow(log(2.5), 2)) / 4));
    assert_score(two, task, "mae", (3 * 1 + 3) / 4.0);
    assert_score(two, task, "mape", (3 * 1 + 0.75) / 4);
    assert_score(two, task, "mphe huber_slope=2", 3 * (sqrt(1.25) - 1) + (sqrt(3.25) - 1));
    assert_score(two, task, "quantile quantile_alpha=0.9", (3 * 0.1 + 0.9 * 3) / 4);
    assert_score(two, task, "expectile expectile_alpha=0.9", (3 * 0.1 + 0.9 * 9) / 4);
    assert_score(two, task, "poisson-nloglik", (3 * (2 - log(2)) + (1 + log(24))) / 4);
    assert_score(two, task, "gamma-nloglik", (3 * (0.5 + log(2)) + 4) / 4);
    assert_score(two, task, "gamma-deviance", (6 * (log(2) - 0.5) + 2 * (3 - log(4))) / 4);
    assert_score(two, task, "tweedie-nloglik", (3 * (2 / sqrt(2) + 2 * sqrt(2)) + 10) / 4);
    assert_score(two, task, "tweedie-nloglik@1", (3 * (2 - log(2)) + 1) / 4);
}
END_TEST

START_TEST(several_outputs) {
    gbt_arrays one = rows_with((float[]){5, 0}, (float[]){1, 4}, 1);
    one.margin_columns = 2;
    /* The quantiles are 0 and 5, and the expectiles 5 and 5 + ln 2. */
    assert_score(one, "reg:quantileerror", "quantile quantile_alpha=0.2,0.9", (0.2 + 0.1 * 4) / 2);
    assert_score(one, "reg:expectileerror", "expectile expectile_alpha=0.9,0.99",
                 (0.1 * 16 + 0.01 * pow(4 + log(2), 2)) / 2);
    one.label_columns = 2;
    assert_score(one, "reg:squarederror", "rmse", 4);
}
END_TEST

/* From the top: a positive row, a tie of one of each, and a negative row. */
START_TEST(two_classes) {
    const gbt_arrays four = rows_with((float[]){0.6F, 0.9F, 0.2F, 0.6F}, (float[]){1, 1, 0, 0}, 4);
    const char *task = "binary:logitraw";
    assert_score(four, task, "logloss", -log(0.6 * 0.9 * 0.8 * 0.4) / 4);
    assert_score(four, task, "error", 0.25);
    assert_score(four, task, "error@0.95", 0.5);
    assert_score(four, "binary:hinge", "error", 0.5);
    assert_score(four, task, "auc", 3.5 / 4);
    /* Along the tie the precision is (1 + t) / (1 + 2t). */
    assert_score(four, task, "aucpr", (1 + 0.5 + log(3) / 4) / 2);
}
END_TEST

/* The probabilities of class 1 are 1/2, 3/4, 1/4 and 2/3. */
START_TEST(several_classes) {
    const float margins[] = {0, 0, 0, logf(3), logf(3), 0, 0, logf(2)};
    gbt_arrays four = rows_with(margins, (float[]){1, 1, 0, 0}, 4);
    four.margin_columns = 2;
    assert_score(four, "multi:softprob", "mlogloss", -log(0.5 * 0.75 * 0.75 / 3) / 4);
    assert_score(four, "multi:softmax", "merror", 0.5);
    assert_score(four, "multi:softprob", "auc", 0.75);
    assert_score(four, "multi:softprob", "aucpr", (1 + 1 - log(1.5)) / 2);
}
END_TEST

/* By score the first query's labels are 0, 1, 0, 1; the second has no relevant row. */
START_TEST(queries) {
    gbt_arrays six = rows_with((float[]){1, 4, 3, 2, 0, 0}, (float[]){1, 0, 1, 0, 0, 0}, 6);
    six.query_sizes = (int64_t[]){4, 2};
    six.query_count = 2;
    six.weights = (float[]){3, 3, 3, 3, 1, 1};
    const double ideal = 1 + 1 / log2(3);
    assert_score(six, "rank:ndcg", "ndcg", (3 * (1 / log2(3) + 1 / log2(5)) / ideal + 1) / 4);
    assert_score(six, "binary:logistic", "ndcg@2-", 3 / log2(3) / ideal / 4);
    assert_score(six, "rank:map", "map", (3 * 0.5 + 1) / 4);
    assert_score(six, "rank:map", "map@3-", 3 * 0.25 / 4);
    assert_score(six, "rank:map", "pre@3", 1.0 / 4);
    /* Of its six pairs, two are in the order of the labels, and then of the rows. */
    assert_score(six, "rank:pairwise", "auc", 2.0 / 6);
    assert_score(six, "rank:pairwise", "aucpr", (1 - log(2) + 1 - 2 * log(4.0 / 3)) / 2);
    six.labels = (float[]){2, 0, 1, 0, 0, 0};
    assert_score(six, "rank:ndcg", "ndcg@2-", 0.75 / log2(3) / (3 + 1 / log2(3)));
    assert_score(six, "rank:ndcg", "ndcg@2- ndcg_exp_gain=0", 0.75 / log2(3) / (2 + 1 / log2(3)));
}
END_TEST

START_TEST(survival) {
    /* Hazards 1, 2, 1 and 1. A row that is censored at an event's time was at risk of it. */
    gbt_arrays four = rows_with((float[]){0, logf(2), 0, 0}, (float[]){-2, 1, 2, 3}, 4);
    assert_score(four, "survival:cox", "cox-nloglik", -log(2.0 / 5 / 3) / 3);
    /* All predict 1, so a time t has the logistic probability t / (1 + t) of being enough. */
    four = rows_with(no_features, (float[]){3, 3, 0, 4, 2, INFINITY, 0.5F, 3}, 4);
    four.label_columns = 2;
    assert_score(four, "survival:aft", "interval-regression-accuracy", 0.5);
    assert_score(four, "survival:aft", "aft-nloglik aft_loss_distribution=logistic",
                 -log(1.0 / 16 * 0.8 / 3 * (0.75 - 1.0 / 3)) / 4);
}
END_TEST

/* Enough rows for three levels of running sums. Equal hazards make the k-th risk set weigh k. */
START_TEST(long_running_sums) {
    enum { ROWS = 64 * 64 * 2 + 77 };
    static float zeros[ROWS], times[ROWS];
    for (int row = 0; row < ROWS; row++)
        times[row] = (float)(row + 1);
    gbt_arrays many = dense(zeros, times, ROWS, 1);
    assert_score(many, "survival:cox", "cox-nloglik", lgamma(ROWS + 1) / ROWS);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, regression);
    tcase_add_test(tests, several_outputs);
    tcase_add_test(tests, two_classes);
    tcase_add_test(tests, several_classes);
    tcase_add_test(tests, queries);
    tcase_add_test(tests, survival);
    tcase_add_test(tests, long_running_sums);
}
