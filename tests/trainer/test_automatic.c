/* Training with `effort`. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { ROWS = 4000, TRAINED = 3000, COLUMNS = 2, LEVELS = 300 };

static double effect_of(float code) {
    return isnan(code) ? 3 : (int)code % 3 - 1;
}

/* The label is a number, plus `effect` times that of a category, plus noise of deviation 0.29. The
 * last rows are left for rmse_of. */
static gbt_arrays draw_shops(double effect) {
    static float x[ROWS][COLUMNS], y[ROWS];
    static const int32_t categorical[] = {1};
    uint64_t state = 7;
    for (int row = 0; row < ROWS; row++) {
        x[row][0] = (float)draw_below(&state, 1000) / 500;
        x[row][1] = row % 20 ? (float)draw_below(&state, LEVELS) : NAN;
        y[row] = (float)(x[row][0] + effect * effect_of(x[row][1]) +
                         (double)draw_below(&state, 1000) / 1000);
    }
    gbt_arrays arrays = dense(*x, y, TRAINED, COLUMNS);
    arrays.categorical = categorical;
    arrays.categorical_count = 1;
    return arrays;
}

/* Frees the model. */
static double rmse_of(gbt_model *model, gbt_arrays arrays) {
    float predicted[ROWS - TRAINED];
    arrays.features.values += (int64_t)TRAINED * COLUMNS;
    arrays.features.rows = ROWS - TRAINED;
    ASSERT_OK(gbt_predict(model, NULL, &arrays.features, predicted, ROWS - TRAINED));
    gbt_model_free(model);
    double sum = 0;
    for (int row = 0; row < ROWS - TRAINED; row++)
        sum += pow(predicted[row] - arrays.labels[TRAINED + row], 2);
    return sqrt(sum / (ROWS - TRAINED));
}

static const char *const efforts[] = {"effort=fast", "effort=normal", "effort=best"};

START_TEST(meaningless_categories_do_no_harm) {
    const gbt_arrays arrays = draw_shops(0);
    const double with = rmse_of(fit(arrays, efforts[_i]), arrays);
    for (int64_t row = 0; row < ROWS; row++)
        ((float *)arrays.features.values)[row * COLUMNS + 1] = 0;
    ck_assert_double_lt(with, 1.03 * rmse_of(fit(arrays, efforts[_i]), arrays));
}
END_TEST

static void note_expected(void *expected, const char *line) {
    static const char start[] = "expect rmse ";
    if (strncmp(line, start, strlen(start)) == 0)
        *(double *)expected = strtod(line + strlen(start), NULL);
}

START_TEST(categories_are_learnt_and_the_expected_loss_holds) {
    const gbt_arrays arrays = draw_shops(1);
    double expected = 0;
    gbt_model *model;
    ASSERT_OK(try_fit(arrays, efforts[_i],
                      (gbt_training){.on_note = note_expected, .context = &expected}, &model));
    const double found = rmse_of(model, arrays);
    /* The noise, and the error of a category's mean label, to which the number adds too. */
    ck_assert_double_lt(found, 1.03 * sqrt(1.0 / 12 + (1.0 / 3 + 1.0 / 12) * LEVELS / TRAINED));
    ck_assert_double_eq_tol(expected, found, 0.2 * found);
}
END_TEST

START_TEST(statistics_give_the_same_model_on_any_layout) {
    static const char *const layouts[] = {"nthread=3", "workers=3", "page_rows=512"};
    char *plain = take_json(fit(draw_shops(1), "effort=normal eta=0.3 nthread=1")), keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "effort=normal eta=0.3 %s", layouts[_i]);
    char *other = take_json(fit(draw_shops(1), keys));
    ck_assert(strcmp(plain, other) == 0);
    free(plain);
    free(other);
}
END_TEST

/* With a validation set, and then by folds. */
START_TEST(any_case_gives_the_same_model_on_any_layout) {
    static const char *const layouts[] = {"nthread=3", "workers=2", "device=cuda:0,1"};
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 120);
    char keys[KEYS_SIZE];
    ck_assert_int_lt(snprintf(keys, sizeof keys, "%s effort=fast eta=1 early_stopping_rounds=1",
                              strchr(drawn.keys, ' ') + 1),
                     sizeof keys);
    memcpy(drawn.keys, keys, sizeof keys);
    assert_same_outcomes(&drawn, layouts, 2);
    (void)assert_same_model(drawn.train.arrays, keys, layouts[_i % 3], (gbt_training){0});
    case_free(&drawn);
}
END_TEST

START_TEST(the_users_keys_win) {
    const gbt_arrays arrays = draw_shops(1);
    gbt_model *model = fit(arrays, "effort=normal max_depth=1 monotone_constraints=(-1,0)");
    ASSERT_CONTAINS(gbt_model_attribute(model, "gbt_parameters"), "max_depth=1");
    ck_assert_ptr_null(strstr(gbt_model_attribute(model, "gbt_blend"), "max_depth"));
    float predicted[2];
    const gbt_matrix rows = {.rows = 2, .columns = COLUMNS, .values = (float[]){0, 5, 2, 5}};
    ASSERT_OK(gbt_predict(model, NULL, &rows, predicted, 2));
    ck_assert_float_ge(predicted[0], predicted[1]);
    gbt_model_free(model);
}
END_TEST

START_TEST(labels_of_0_and_1_are_classes) {
    static const float x[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const float y[] = {0, 0, 0, 0, 1, 1, 1, _i ? 2 : 1};
    char *json = take_json(fit(dense(x, y, LENGTH(x), 1), "effort=normal"));
    ASSERT_CONTAINS(json, _i ? "\"reg:squarederror\"" : "\"binary:logistic\"");
    free(json);
}
END_TEST

static bool stop_at(void *share, double done) {
    return done < *(double *)share;
}

START_TEST(an_interrupted_training_gives_the_model_so_far) {
    const gbt_arrays arrays = draw_shops(1);
    double share = 0.1 + 0.4 * _i;
    gbt_model *model;
    ASSERT_OK(try_fit(arrays, "effort=normal",
                      (gbt_training){.on_progress = stop_at, .context = &share}, &model));
    const double early = rmse_of(model, arrays);
    ck_assert_double_lt(early, 0.5);
    ck_assert_double_ne(early, rmse_of(fit(arrays, "effort=normal"), arrays));
}
END_TEST

START_TEST(what_needs_given_rounds_is_refused) {
    const gbt_arrays arrays = draw_shops(0);
    assert_refused(arrays, "effort=fast num_round=5", GBT_ERROR_ARGUMENT, "leave one of the two");
    assert_refused(arrays, "effort=fast checkpoint=c", GBT_ERROR_ARGUMENT, "checkpoint needs");
    gbt_params *params = params_from("effort=fast", NULL);
    gbt_dataset *data;
    gbt_trainer *trainer;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ck_assert_int_eq(gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                        GBT_WATCH_EVAL_METRIC, &trainer),
                     GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "a trainer doesn't take effort");
    ck_assert_int_eq(gbt_cross_validate(&(gbt_folds){.params = params, .data = data}, NULL),
                     GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "cross-validation doesn't take effort");
    gbt_dataset_free(data);
    gbt_params_free(params);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, meaningless_categories_do_no_harm, 0, LENGTH(efforts));
    tcase_add_loop_test(tests, categories_are_learnt_and_the_expected_loss_holds, 0,
                        LENGTH(efforts));
    tcase_add_loop_test(tests, statistics_give_the_same_model_on_any_layout, 0, 3);
    tcase_add_loop_test(tests, any_case_gives_the_same_model_on_any_layout, 0, 42);
    tcase_add_test(tests, the_users_keys_win);
    tcase_add_loop_test(tests, labels_of_0_and_1_are_classes, 0, 2);
    tcase_add_loop_test(tests, an_interrupted_training_gives_the_model_so_far, 0, 3);
    tcase_add_test(tests, what_needs_given_rounds_is_refused);
}
