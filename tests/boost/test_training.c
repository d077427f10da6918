/* Objectives, early stopping, continued training, and what training refuses. */
#include <stdlib.h>

#include "support/fit.h"

static const float x[] = {0, 0, 1, 1};

START_TEST(training_starts_from_the_weighted_labels) {
    gbt_arrays arrays = dense(x, (float[]){0, 1, 1, 2}, 4, 1);
    arrays.weights = (float[]){1, 1, 1, 5};
    const gbt_matrix row = dense(x, NULL, 1, 1).features;
    gbt_model *mean = fit(arrays, "num_round=0"),
              *shares = fit(arrays, "num_round=0 objective=multi:softprob");
    arrays.labels = (float[]){0, 1, 1, 0};
    gbt_model *rate = fit(arrays, "num_round=0 objective=binary:logistic");
    assert_predicts(mean, row, (float[]){1.5F}, 1);
    assert_predicts(shares, row, (float[]){0.125F, 0.25F, 0.625F}, 3);
    assert_predicts(rate, row, (float[]){0.25F}, 1);
    gbt_model_free(mean);
    gbt_model_free(shares);
    gbt_model_free(rate);
}
END_TEST

/* From p = 1/2, a row has g = 1/2 and h = 1/4, or h = 1/2 as one of two classes. */
START_TEST(classifiers_take_a_newton_step) {
    const float p = 1 / (1 + expf(-2));
    gbt_model *binary = fit(dense(x, x, 4, 1), EXACT " objective=binary:logistic base_score=0.5");
    gbt_model *classes = fit(dense(x, x, 4, 1), EXACT " objective=multi:softprob");
    assert_predicts(binary, dense(x + 1, NULL, 2, 1).features, (float[]){1 - p, p}, 2);
    assert_predicts(classes, dense(x + 1, NULL, 2, 1).features, (float[]){p, 1 - p, 1 - p, p}, 4);
    gbt_model_free(binary);
    gbt_model_free(classes);
}
END_TEST

START_TEST(each_output_may_have_its_own_start) {
    gbt_arrays arrays = dense(x, x, 2, 1);
    arrays.label_columns = 2;
    gbt_model *each = fit(arrays, "num_round=0 base_score=[3,-5E-1]"),
              *both = fit(arrays, "num_round=0 base_score=[5E-1]");
    assert_predicts(each, dense(x, NULL, 1, 1).features, (float[]){3, -0.5F}, 2);
    assert_predicts(both, dense(x, NULL, 1, 1).features, (float[]){0.5F, 0.5F}, 2);
    assert_refused(arrays, "base_score=1,2,3", GBT_ERROR_ARGUMENT, "3 numbers");
    gbt_model_free(each);
    gbt_model_free(both);
}
END_TEST

START_TEST(huber_starts_among_the_labels) {
    gbt_model *model = fit(dense(x, (float[]){1000, 3000, 2000}, 3, 1),
                           "num_round=0 objective=reg:pseudohubererror");
    assert_predicts(model, dense(x, NULL, 1, 1).features, (float[]){2000}, 1);
    gbt_model_free(model);
}
END_TEST

START_TEST(a_certain_start_has_xgboosts_margin) {
    const gbt_arrays arrays = dense(x, (float[]){1, 1}, 2, 1);
    gbt_model *model = fit(arrays, "num_round=0 objective=binary:logitraw");
    gbt_model *certain = fit(arrays, "num_round=0 objective=binary:logistic");
    gbt_params *params = params_from("output=margin", NULL),
               *other = params_from("objective=binary:logistic", NULL);
    float margins[2];
    ASSERT_OK(gbt_predict(certain, params, &arrays.features, margins, 2));
    ck_assert_float_eq_tol(margins[0], 13.7452F, 1e-3F);
    ck_assert_int_eq(gbt_predict(model, other, &arrays.features, margins, 2), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "the model has binary:logitraw");
    gbt_params_free(params);
    gbt_params_free(other);
    gbt_model_free(model);
    gbt_model_free(certain);
}
END_TEST

/* Two events in turn with equal margins score (ln 2 + ln 1) / 2. A row of weight 0 is no third. */
START_TEST(cox_scores_every_row_at_any_margin) {
    gbt_arrays arrays = dense(x, (float[]){1, 2, 3}, 3, 1);
    gbt_model *model = fit(arrays, "num_round=0 objective=survival:cox");
    arrays.weights = (float[]){1, 0, 1};
    arrays.base_margins = (float[]){800, 800, 800};
    gbt_dataset *data;
    gbt_evaluation result;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ASSERT_OK(gbt_evaluate(model, NULL, data, &result));
    ck_assert_double_eq_tol(result.scores[0].value, log(2) / 2, 1e-9);
    gbt_dataset_free(data);
    gbt_model_free(model);
}
END_TEST

START_TEST(a_round_that_drops_every_tree_sees_the_first_gradients) {
    enum { ROWS = 40 };
    float values[ROWS], grades[ROWS];
    for (int row = 0; row < ROWS; row++) {
        values[row] = (float)(row * 7 % ROWS);
        grades[row] = (float)(row % 4);
    }
    gbt_arrays arrays = dense(values, grades, ROWS, 1);
    arrays.query_sizes = (int64_t[]){ROWS};
    arrays.query_count = 1;
    char *text =
        take_json(fit(arrays, "objective=rank:ndcg rate_drop=1 num_round=6 min_child_weight=0"));
    const char *first = strstr(text, "\"sum_hessian\""), *later = first;
    for (int round = 1; round < 6; round++) {
        later = strstr(later + 1, "\"sum_hessian\"");
        ck_assert_mem_eq(later, first, strcspn(first, "]"));
    }
    free(text);
}
END_TEST

#define HALVING EXACT " eta=0.5 num_round=20 "

static bool count_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round, (void)scores, (void)count;
    return ++*(int *)context < 12;
}

/* Predictions run 0.5, 0.75, 0.875 and on towards 1. The sets "near" and "far" want 0.75 and 1. */
static gbt_model *overshoot(const char *keys, const gbt_model *earlier, int *rounds) {
    const float ones[] = {1, 1, 1, 1};
    gbt_dataset *near, *far;
    gbt_arrays arrays = dense(x, (float[]){0.75F, 0.75F}, 2, 1);
    ASSERT_OK(gbt_dataset_create(&arrays, &near));
    arrays.labels = ones;
    ASSERT_OK(gbt_dataset_create(&arrays, &far));
    *rounds = 0;
    gbt_model *model;
    const gbt_training training = {.valid = (gbt_validation[]){{"far", far}, {"near", near}},
                                   .valid_count = 2,
                                   .model_in = earlier,
                                   .on_round = count_round,
                                   .context = rounds};
    ASSERT_OK(try_fit(dense(x, ones, 4, 1), keys, training, &model));
    gbt_dataset_free(near);
    gbt_dataset_free(far);
    return model;
}

static const struct {
    const char *keys;
    int earlier; /* continue a model that stopped early, after two rounds */
    int trained, kept, best;
    float predicted;
} stops[] = {
    {HALVING "early_stopping_rounds=3 eval_train=1", 0, 5, 2, 1, 0.75F},
    {HALVING "early_stopping_rounds=3 save_best=0", 0, 5, 5, 1, 0.75F},
    {HALVING "early_stopping_rounds=50 num_round=4", 0, 4, 2, 1, 0.75F},
    {HALVING "early_stopping_rounds=1 min_delta=0.25", 0, 2, 1, 0, 0.5F},
    {HALVING "early_stopping_rounds=2 eta=0", 0, 3, 1, 0, 0},
    {HALVING "early_stopping_rounds=1 early_stopping_set=far", 0, 12, 12, 11, 0.99976F},
    {HALVING "num_round=3", 0, 3, 3, -1, 0.875F},
    {HALVING "num_round=3", 1, 3, 5, -1, 0.96875F},
    {HALVING "early_stopping_rounds=2", 1, 2, 2, 1, 0.75F},
    {HALVING "early_stopping_rounds=2 early_stopping_set=far num_round=3", 1, 3, 5, 4, 0.96875F},
};

START_TEST(early_stopping_keeps_the_best_round) {
    int rounds;
    gbt_model *earlier = stops[_i].earlier ? overshoot(stops[0].keys, NULL, &rounds) : NULL;
    gbt_model *model = overshoot(stops[_i].keys, earlier, &rounds);
    gbt_model_facts facts;
    ASSERT_OK(gbt_model_describe(model, &facts));
    ck_assert_int_eq(rounds, stops[_i].trained);
    ck_assert_int_eq(facts.rounds, stops[_i].kept);
    ck_assert_int_eq(facts.has_best ? facts.best_iteration : -1, stops[_i].best);
    assert_predicts(model, dense(x, NULL, 1, 1).features, &stops[_i].predicted, 1);
    gbt_model_free(model);
    gbt_model_free(earlier);
}
END_TEST

START_TEST(continuing_equals_training_at_once) {
    training_case drawn;
    case_draw(&drawn, (uint64_t)_i, 800, 0);
    gbt_model *models[3] = {0};
    const char *rounds[] = {"num_round=2", "num_round=3", "num_round=5"};
    for (int i = 0; i < 3; i++) {
        gbt_params *params = params_from(drawn.keys, rounds[i]);
        ASSERT_OK(gbt_params_set(params, "early_stopping_rounds", "0"));
        gbt_training training = {
            .params = params, .data = drawn.train.data, .model_in = i == 1 ? models[0] : NULL};
        ASSERT_OK(gbt_train(&training, &models[i], NULL));
        gbt_params_free(params);
    }
    char *continued = take_json(models[1]), *at_once = take_json(models[2]);
    ck_assert(strcmp(continued, at_once) == 0);
    free(continued);
    free(at_once);
    gbt_model_free(models[0]);
    case_free(&drawn);
}
END_TEST

static const struct {
    const char *keys;
    float labels[4];
    gbt_status status;
    const char *part;
} refusals[] = {
    {"early_stopping_rounds=2 eval_train=1", {0}, GBT_ERROR_ARGUMENT, "needs a validation set"},
    {"early_stopping_rounds=2 valid_fraction=0.5 early_stopping_set=test",
     {0},
     GBT_ERROR_ARGUMENT,
     "early_stopping_set=test"},
    {"early_stopping_rounds=2 valid_fraction=0.5 early_stopping_metric=mae",
     {0},
     GBT_ERROR_ARGUMENT,
     "add it to eval_metric"},
    {"eval_metric=mlogloss", {0}, GBT_ERROR_ARGUMENT, "doesn't fit objective=reg:squarederror"},
    {"num_class=3", {0}, GBT_ERROR_ARGUMENT, "multi:softprob"},
    {"objective=binary:logistic base_score=1", {0}, GBT_ERROR_ARGUMENT, "base_score"},
    {"objective=binary:logistic", {0, 1, 2, 0}, GBT_ERROR_DATA, "row 2"},
    {"objective=multi:softprob num_class=2", {0, 1, 1, 2}, GBT_ERROR_DATA, "row 3"},
    {"objective=multi:softprob", {0, 1.5F, 1, 2}, GBT_ERROR_DATA, "1.5"},
    {"objective=binary:logistic eval_train=1 eval_metric=auc",
     {1, 1, 1, 1},
     GBT_ERROR_DATA,
     "two classes"},
    {"base_score=-3e38 workers=3", {3e38F, 0, 0, 0}, GBT_ERROR_DATA, "overflowed"},
};

START_TEST(contradictions_are_refused) {
    assert_refused(dense(x, refusals[_i].labels, 4, 1), refusals[_i].keys, refusals[_i].status,
                   refusals[_i].part);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, training_starts_from_the_weighted_labels);
    tcase_add_test(tests, each_output_may_have_its_own_start);
    tcase_add_test(tests, huber_starts_among_the_labels);
    tcase_add_test(tests, a_certain_start_has_xgboosts_margin);
    tcase_add_test(tests, cox_scores_every_row_at_any_margin);
    tcase_add_test(tests, a_round_that_drops_every_tree_sees_the_first_gradients);
    tcase_add_test(tests, classifiers_take_a_newton_step);
    tcase_add_loop_test(tests, early_stopping_keeps_the_best_round, 0, LENGTH(stops));
    tcase_add_loop_test(tests, continuing_equals_training_at_once, 0, 20);
    tcase_add_loop_test(tests, contradictions_are_refused, 0, LENGTH(refusals));
}
