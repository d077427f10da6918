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

static void assert_no_score(gbt_arrays arrays, const char *keys, const char *reason) {
    gbt_model *model;
    ck_assert_int_ne(try_fit(arrays, keys, (gbt_training){0}, &model), GBT_OK);
    ASSERT_CONTAINS(gbt_last_error(), reason);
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
    const char *task = "reg:squarederror";
    assert_score(four, task, "logloss", -log(0.6 * 0.9 * 0.8 * 0.4) / 4);
    assert_score(four, task, "error", 0.25);
    assert_score(four, task, "error@0.95", 0.5);
    assert_score(four, "binary:hinge", "error", 0.5);
    assert_score(four, task, "auc", 3.5 / 4);
    /* Along the tie the precision is (1 + t) / (1 + 2t). */
    assert_score(four, task, "aucpr", (1 + 0.5 + log(3) / 4) / 2);
}
END_TEST

/* The probabilities are 0.6, 0.9, 0.2 and 0.7. */
START_TEST(log_odds_are_scored_as_probabilities) {
    const char *task = _i ? "binary:logitraw" : "binary:logistic";
    gbt_arrays four = rows_with((float[]){logf(1.5F), logf(9), logf(0.25F), logf(7.0F / 3)},
                                (float[]){1, 1, 0, 0}, 4);
    assert_score(four, task, "logloss", -log(0.6 * 0.9 * 0.8 * 0.3) / 4);
    assert_score(four, task, "rmse", sqrt((0.16 + 0.01 + 0.04 + 0.49) / 4));
    assert_score(four, task, "error", 0.25);
    assert_score(four, task, "error@0.65", 0.5);
    assert_score(four, task, "error@0", _i ? 0.25 : 0.5);
    four.base_margins = (float[]){-200, 30, 20, -30};
    assert_score(four, task, "logloss", (200 + 20) / 4.0);
}
END_TEST

START_TEST(metrics_get_what_they_measure) {
    gbt_arrays four = rows_with((float[]){0.7F, 0.9F, 0.2F, 0.6F}, (float[]){1, 1, 0, 0}, 4);
    assert_score(four, "binary:hinge", "auc", 1);
    assert_no_score(four, "objective=binary:hinge eval_train=1 eval_metric=logloss", "doesn't fit");
    assert_score(rows_with((float[]){1.5F, -0.5F}, (float[]){1, 0}, 2), "reg:squarederror",
                 "logloss", 0);
    assert_score(rows_with((float[]){2e-8F}, (float[]){1e-8F}, 1), "reg:squarederror",
                 "gamma-deviance", 2 * (log(2) - 0.5));
    gbt_arrays sure = rows_with((float[]){0, 150}, (float[]){0}, 1);
    sure.margin_columns = 2;
    assert_score(sure, "multi:softprob num_class=2", "mlogloss", 150);
}
END_TEST

/* Each group has one class, and the weights differ within them. */
START_TEST(a_classifier_has_one_curve_whatever_the_groups) {
    gbt_arrays four = rows_with((float[]){4, 2, 3, 1}, (float[]){1, 1, 0, 0}, 4);
    four.query_sizes = (int64_t[]){2, 2};
    four.query_count = 2;
    assert_score(four, "binary:logistic", "aucpr", 1 - log(1.5) / 2);
    four.weights = (float[]){1, 2, 3, 4};
    assert_score(four, "binary:logistic", "auc", 1 - 2 * 3 / 21.0);
    assert_no_score(four, _i ? "objective=rank:ndcg" : "eval_train=1 eval_metric=ndcg",
                    "rows 0 and 1");
}
END_TEST

enum { TIED_ROWS = 6, TIED_TOP = 3 };
typedef enum ranked_metric { NDCG, MAP, PRECISION, AUC } ranked_metric;

/* Of labels in the order of their places. NDCG isn't normalised yet. */
static double score_of_order(ranked_metric which, const float *labels) {
    double sum = 0, hits = 0, pairs = 0;
    for (int at = 0; at < TIED_ROWS; at++) {
        hits += labels[at] > 0;
        const double terms[] = {[NDCG] = (exp2f(labels[at]) - 1) / log2(at + 2),
                                [MAP] = (labels[at] > 0) * hits / (at + 1),
                                [PRECISION] = labels[at],
                                [AUC] = 0};
        sum += at < TIED_TOP ? terms[which] : 0;
        for (int below = at + 1; which == AUC && below < TIED_ROWS; below++) {
            sum += labels[at] > labels[below];
            pairs += labels[at] != labels[below];
        }
    }
    const double divisors[] = {
        [NDCG] = 1, [MAP] = fmin(hits, TIED_TOP), [PRECISION] = TIED_TOP, [AUC] = pairs};
    return sum / divisors[which];
}

/* Over all orders of the labels from `at` on that keep the descending scores in theirs. */
static double mean_over_orders(ranked_metric which, const float *scores, float *labels, int at) {
    if (at == TIED_ROWS)
        return score_of_order(which, labels);
    double sum = 0;
    int other = at;
    for (const float own = labels[at]; other < TIED_ROWS && scores[other] == scores[at]; other++) {
        labels[at] = labels[other];
        labels[other] = own;
        sum += mean_over_orders(which, scores, labels, at + 1);
        labels[other] = labels[at];
        labels[at] = own;
    }
    return sum / (other - at);
}

START_TEST(ties_get_the_mean_over_their_orders) {
    static const char *const names[] = {"ndcg@3", "map@3", "pre@3", "auc"};
    const ranked_metric which = (ranked_metric)(_i % 4);
    uint64_t state = (uint64_t)_i;
    float scores[TIED_ROWS], labels[TIED_ROWS], ideal[TIED_ROWS] = {0};
    const uint32_t zero = draw_below(&state, TIED_ROWS),
                   one = (zero + 1 + draw_below(&state, TIED_ROWS - 1)) % TIED_ROWS;
    for (uint32_t at = 0; at < TIED_ROWS; at++) {
        scores[at] = at == 0 ? 9 : scores[at - 1] - (draw_below(&state, 3) == 0);
        labels[at] = at == zero  ? 0
                     : at == one ? 1
                                 : (float)draw_below(&state, which == PRECISION ? 2 : 4);
        uint32_t place = at;
        for (; place > 0 && ideal[place - 1] < labels[at]; place--)
            ideal[place] = ideal[place - 1];
        ideal[place] = labels[at];
    }
    gbt_arrays rows = rows_with(scores, labels, TIED_ROWS);
    rows.query_sizes = (int64_t[]){TIED_ROWS};
    rows.query_count = 1;
    const double mean = mean_over_orders(which, scores, labels, 0);
    assert_score(rows, "rank:pairwise", names[which],
                 which == NDCG ? mean / score_of_order(NDCG, ideal) : mean);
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

/* Its only relevant row is ranked last. */
START_TEST(a_long_query_counts_whole) {
    enum { COUNT = 40 };
    static float margins[COUNT], labels[COUNT] = {1};
    for (int row = 0; row < COUNT; row++)
        margins[row] = (float)row;
    gbt_arrays all = dense(margins, labels, COUNT, 1);
    all.base_margins = margins;
    all.query_sizes = (int64_t[]){COUNT};
    all.query_count = 1;
    assert_score(all, "rank:ndcg", "ndcg", 1 / log2(COUNT + 1));
    assert_score(all, "rank:ndcg", "map", 1.0 / COUNT);
    assert_score(all, "rank:ndcg", "ndcg@32", 0);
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
    /* Of its four pairs with different labels, one is in their order. */
    assert_score(six, "rank:pairwise", "auc", 1.0 / 4);
    assert_score(six, "rank:pairwise", "aucpr", (1 - log(2) + 1 - 2 * log(4.0 / 3)) / 2);
    six.labels = (float[]){2, 0, 1, 0, 0, 0};
    assert_score(six, "rank:ndcg", "ndcg@2-", 0.75 / log2(3) / (3 + 1 / log2(3)));
    assert_score(six, "rank:ndcg", "ndcg@2- ndcg_exp_gain=0", 0.75 / log2(3) / (2 + 1 / log2(3)));
    six.labels = (float[]){1, 0, 1, 0, 1, 0};
    assert_score(six, "rank:pairwise", "auc", (3 * 0.25 + 0.5) / 4);
}
END_TEST

START_TEST(survival) {
    /* Hazards 1, 2, 1 and 1. A row that is censored at an event's time was at risk of it. */
    gbt_arrays four = rows_with((float[]){0, logf(2), 0, 0}, (float[]){-2, 1, 2, 3}, 4);
    assert_score(four, "survival:cox", "cox-nloglik", -log(2.0 / 5 / 3) / 3);
    /* A weight counts as that many rows, also in the risk sets. */
    four.weights = (float[]){3, 1, 2, 0};
    assert_score(four, "survival:cox", "cox-nloglik", -log(2.0 / 7 / 5 / 5) / 3);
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
    tcase_add_loop_test(tests, log_odds_are_scored_as_probabilities, 0, 2);
    tcase_add_test(tests, metrics_get_what_they_measure);
    tcase_add_loop_test(tests, a_classifier_has_one_curve_whatever_the_groups, 0, 2);
    tcase_add_loop_test(tests, ties_get_the_mean_over_their_orders, 0, 80);
    tcase_add_test(tests, several_classes);
    tcase_add_test(tests, queries);
    tcase_add_test(tests, a_long_query_counts_whole);
    tcase_add_test(tests, survival);
    tcase_add_test(tests, long_running_sums);
}
