/* Each metric against its definition, computed here from the predictions. */
#include <float.h>
#include <stdio.h>

#include "support/fit.h"

typedef struct scored {
    const float *labels, *weights, *predictions;
    int64_t rows, outputs;
} scored;

static double weight_of(const scored *set, int64_t row) {
    return set->weights ? set->weights[row] : 1;
}

static double term_of(const char *name, const scored *set, int64_t row) {
    const float *p = set->predictions + row * set->outputs;
    double y = set->labels[row];
    if (strcmp(name, "rmse") == 0)
        return pow(*p - y, 2);
    if (strcmp(name, "mae") == 0)
        return fabs(*p - y);
    if (strcmp(name, "logloss") == 0)
        return -log(fmax(y == 1 ? *p : 1.0 - *p, 1e-16));
    if (strcmp(name, "error") == 0)
        return (*p > 0.5F) != (y == 1);
    if (strcmp(name, "mlogloss") == 0)
        return -log(fmax(p[(int)y], 1e-16));
    int best = 0;
    for (int k = 1; k < set->outputs; k++)
        best = p[k] > p[best] ? k : best;
    return best != (int)y;
}

/* Over all pairs of a positive and a negative row. */
static double auc_of(const scored *set) {
    double areas = 0, positives = 0;
    for (int64_t k = 0; k < set->outputs; k++) {
        float positive = set->outputs > 1 ? (float)k : 1;
        for (int64_t a = 0; a < set->rows; a++) {
            double below = 0, negatives = 0;
            for (int64_t b = 0; set->labels[a] == positive && b < set->rows; b++) {
                float own = set->predictions[a * set->outputs + k];
                float other = set->predictions[b * set->outputs + k];
                double weight = set->labels[b] == positive ? 0 : weight_of(set, b);
                below += weight * (other < own ? 1 : other == own ? 0.5 : 0);
                negatives += weight;
            }
            areas += negatives > 0 ? weight_of(set, a) * below / negatives : 0;
            positives += negatives > 0 ? weight_of(set, a) : 0;
        }
    }
    return areas / positives;
}

static double metric_of(const char *name, const scored *set) {
    if (strcmp(name, "auc") == 0)
        return auc_of(set);
    double sum = 0, weight = 0;
    for (int64_t row = 0; row < set->rows; row++) {
        sum += weight_of(set, row) * term_of(name, set, row);
        weight += weight_of(set, row);
    }
    return strcmp(name, "rmse") == 0 ? sqrt(sum / weight) : sum / weight;
}

/* A log loss comes from the margins, and the predictions have rounded each probability. */
static double rounding_of(const char *name, const scored *set) {
    double sum = 0, weight = 0;
    for (int64_t row = 0; row < set->rows; row++) {
        sum += weight_of(set, row) * FLT_EPSILON * exp(term_of(name, set, row));
        weight += weight_of(set, row);
    }
    return fmin(sum / weight + 3e-7, 1e-4);
}

START_TEST(metrics_match_their_definitions) {
    training_case drawn;
    outcome result;
    case_draw(&drawn, (uint64_t)_i, 600, 0);
    ASSERT_OK(case_run(&drawn, "early_stopping_rounds=0 eval_train=0", &result));
    const gbt_arrays *valid = &drawn.valid.arrays;
    const scored set = {valid->labels, valid->weights, result.predictions, valid->features.rows,
                        result.prediction_count / valid->features.rows};
    char names[KEYS_SIZE], *rest;
    ck_assert_int_eq(sscanf(strstr(drawn.keys, "eval_metric="), "eval_metric=%200s", names), 1);
    int64_t at = result.score_count / 3 * 2; /* the last of three rounds */
    for (char *name = strtok_r(names, ",", &rest); name; name = strtok_r(NULL, ",", &rest), at++) {
        double expected = metric_of(name, &set);
        const double slack = strstr(name, "logloss") ? rounding_of(name, &set) : 1e-9 * expected;
        ck_assert_msg(fabs(result.scores[at] - expected) <= slack, "%s is %.12g, not %.12g", name,
                      result.scores[at], expected);
    }
    ck_assert_int_eq(at, result.score_count);
    outcome_free(&result);
    case_free(&drawn);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, metrics_match_their_definitions, 0, 60);
}
