/* Histories, names and reports. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

static const float x[] = {0, 7, 1, 7}, y[] = {0, 4};
static char shown[1 << 15];

static void show(void *context, const char *text) {
    snprintf(shown + strlen(shown), sizeof shown - strlen(shown), "%s%s", text, (char *)context);
}

static const char *text_of(const gbt_report *run, const char *format) {
    shown[0] = '\0';
    ASSERT_OK(gbt_report_write(run, format, show, ""));
    return shown;
}

/* Each round halves the error, which starts at 2. */
START_TEST(training_records_its_rounds_after_those_of_model_in) {
    const char *keys = "eta=0.5 lambda=0 min_child_weight=0 num_round=2 eval_train=1";
    gbt_history scores = {0};
    gbt_model *first, *second;
    gbt_training training = {.history = &scores};
    ASSERT_OK(try_fit(dense(x, y, 2, 2), keys, training, &first));
    training.model_in = first;
    ASSERT_OK(try_fit(dense(x, y, 2, 2), keys, training, &second));
    ck_assert(scores.curves == 1 && !scores.has_best && scores.best_iteration == 3);
    ck_assert(!strcmp(scores.sets[0], "train") && !strcmp(scores.metrics[0], "rmse"));
    ck_assert(!gbt_history_at(&scores, 1) && !gbt_history_at(&scores, 4));
    ck_assert(gbt_history_at(&scores, 2)->value == 0.25);
    ck_assert(gbt_history_at(&scores, 3)->value == 0.125);
    gbt_history_free(&scores);
    gbt_model_free(first);
    gbt_model_free(second);
}
END_TEST

START_TEST(a_callers_own_scores_are_reported_alike_in_any_locale) {
    gbt_history scores = {0};
    gbt_score round[] = {{"a\"", "m", 0.5}, {"a\"", "n", NAN}, {"<b>", "m", 2}, {"<b>", "n", 1e30}};
    ASSERT_OK(gbt_history_add(&scores, 0, round, NULL, 4));
    ck_assert_int_eq(gbt_history_add(&scores, 2, round, NULL, 4), GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_history_add(&scores, 1, round, NULL, 3), GBT_ERROR_ARGUMENT);
    ASSERT_OK(gbt_history_add(&scores, 1, round, NULL, 4));
    gbt_params *options = params_from("learning_rate=.25 gpu_id=1", NULL);
    const gbt_report run = {
        .action = "train", .params = options, .history = &scores, .seconds.boost = 1.5};
    ck_assert(setenv("LOCPATH", LOCALE_FOLDER, 1) == 0 && setlocale(LC_NUMERIC, "comma"));
    ck_assert_int_eq(unsetenv("LOCPATH"), 0);
    ASSERT_CONTAINS(text_of(&run, "json"),
                    "\"history\": { \"a\\\"\": { \"m\": [ 0.5, 0.5 ], \"n\": [ null, null ] }, "
                    "\"<b>\": { \"m\": [ 2.0, 2.0 ], \"n\": [ 1e+30, 1e+30 ] } }, \"seconds\": { "
                    "\"read\": 0.000000, \"bin\": 0.000000, \"boost\": 1.500000,");
    ASSERT_CONTAINS(text_of(&run, "html"), "<bdi>&#60;b&#62;</bdi> <b>2</b>");
    ASSERT_CONTAINS(shown, "1.50 s in all, on the CPU with 1 rank.");
    ASSERT_CONTAINS(shown, "<bdi>eta</bdi><td><bdi>0.25</bdi>\n<tr><td><bdi>gpu_id</bdi><td><bdi>1"
                           "</bdi> <span class=\"soft\">(no effect)");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    gbt_history_free(&scores);
    gbt_params_free(options);
}
END_TEST

START_TEST(a_wrong_report_is_refused) {
    shown[0] = '\0';
    const gbt_report wrong[] = {
        {0},
        {.action = "a", .setting_count = 1},
        {.action = "a", .settings = &(gbt_setting){.key = "eta"}, .setting_count = 1},
        {.action = "a", .importance = &(gbt_importance){0}, .importance_count = 1}};
    for (int i = 0; i < LENGTH(wrong); i++)
        ck_assert_int_eq(gbt_report_write(&wrong[i], "html", show, ""), GBT_ERROR_ARGUMENT);
    ck_assert(gbt_report_write(&(gbt_report){.action = "a"}, "pdf", show, "") && !shown[0]);
    ASSERT_CONTAINS(gbt_last_error(), "json or html");
}
END_TEST

static const char *const names[][2] = {
    {"output=margin", "output0 output1 "},
    {"output=class", "class "},
    {"output=leaf", "tree0 tree1 "},
    {"output=shap", "output0:f0 output0:f1 output0:bias output1:f0 output1:f1 output1:bias "},
};

START_TEST(each_predicted_float_has_a_name) {
    gbt_model *model =
        fit(dense(x, (float[]){0, 1}, 2, 2), "objective=multi:softprob num_class=2 num_round=1");
    gbt_params *options = params_from(names[_i][0], NULL);
    char spare[GBT_NAME_SIZE];
    shown[0] = '\0';
    ASSERT_OK(gbt_prediction_names(model, options, show, " "));
    ck_assert_str_eq(shown, names[_i][1]);
    ck_assert_str_eq(gbt_feature_name(model, 1, spare), "f1");
    ck_assert(!gbt_feature_name(model, 2, spare) && !gbt_feature_name(model, -1, spare));
    gbt_params_free(options);
    gbt_model_free(model);
}
END_TEST

START_TEST(importance_sorts_downwards_and_equals_by_index) {
    gbt_importance items[] = {
        {.feature = 5, .cover = 1}, {.feature = 2, .cover = 1}, {.feature = 9, .cover = 3}};
    ASSERT_OK(gbt_importance_sort(items, 3, "cover"));
    ck_assert(items[0].feature == 9 && items[1].feature == 2 && items[2].feature == 5);
    ck_assert_int_eq(gbt_importance_sort(items, 3, "size"), GBT_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, training_records_its_rounds_after_those_of_model_in);
    tcase_add_test(tests, a_callers_own_scores_are_reported_alike_in_any_locale);
    tcase_add_test(tests, a_wrong_report_is_refused);
    tcase_add_loop_test(tests, each_predicted_float_has_a_name, 0, LENGTH(names));
    tcase_add_test(tests, importance_sorts_downwards_and_equals_by_index);
}
