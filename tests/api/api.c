/* The public API, through the shared library. */
#include <fenv.h>
#include <float.h>
#include <gbt/gbt.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "support/support.h"

#define OK(call) ck_assert_msg((call) == GBT_OK, "%s", gbt_last_error())
#define REFUSED(call, part)                                                                        \
    do {                                                                                           \
        ck_assert_int_ne(call, GBT_OK);                                                            \
        ASSERT_CONTAINS(gbt_last_error(), part);                                                   \
    } while (0)

enum { JSON_SIZE = 1 << 16 };

static const float values[] = {0, 1, 1, 2, 2, 0, 3, 1}, labels[] = {0.1F, 0.7F, 5.3F, 9};
static const int64_t starts[] = {0, 2, 4, 6, 8};
static const gbt_matrix dense = {.rows = 4, .columns = 2, .values = values};

static gbt_model *fit(gbt_arrays arrays, gbt_training training) {
    gbt_dataset *data;
    gbt_model *model;
    arrays.labels = labels;
    OK(gbt_dataset_create(&arrays, &data));
    training.data = data;
    OK(gbt_train(&training, &model, NULL));
    gbt_dataset_free(data);
    return model;
}

/* Frees the model. */
static void to_json(gbt_model *model, char text[JSON_SIZE]) {
    int64_t size;
    OK(gbt_model_to_json(model, text, JSON_SIZE - 1, &size));
    text[size] = '\0';
    gbt_model_free(model);
}

START_TEST(unsorted_sparse_rows_and_infinities_act_like_tidy_ones) {
    gbt_matrix tidy = {.rows = 4,
                       .columns = 2,
                       .values = (float[]){0, 1, 1, 2, 2, 0, FLT_MAX, 1},
                       .row_start = starts,
                       .index = (int32_t[]){0, 1, 0, 1, 0, 1, 0, 1}};
    gbt_matrix untidy = {.rows = 4,
                         .columns = 2,
                         .values = (float[]){1, 0, 1, 2, 0, 2, 1, INFINITY},
                         .row_start = starts,
                         .index = (int32_t[]){1, 0, 0, 1, 1, 0, 1, 0}};
    gbt_model *model = fit((gbt_arrays){.features = tidy}, (gbt_training){0});
    float first[4], second[4];
    OK(gbt_predict(model, NULL, &tidy, first, 4));
    OK(gbt_predict(model, NULL, &untidy, second, 4));
    ck_assert_mem_eq(first, second, sizeof first);
    ck_assert(first[0] < 2 && first[3] > 6);
    static char a[JSON_SIZE], b[JSON_SIZE];
    to_json(model, a);
    to_json(fit((gbt_arrays){.features = untidy}, (gbt_training){0}), b);
    ck_assert(strcmp(a, b) == 0);
}
END_TEST

START_TEST(bad_arrays_are_refused) {
    const struct {
        gbt_arrays arrays;
        const char *message;
    } cases[] = {
        {{.features = {-1, 2, values, NULL, NULL}}, "-1 rows"},
        {{.features = {4, 2, NULL, NULL, NULL}}, "values is NULL"},
        {{.features = {1, 2, values, starts, NULL}}, "index is NULL"},
        {{.features = {1, 2, values, starts, (int32_t[]){1, 1}}}, "index 1 twice"},
        {{.features = {1, 2, values, starts, (int32_t[]){0, 2}}}, "index 2"},
        {{.features = {2, 2, values, (int64_t[]){0, 2, 1}, (int32_t[]){0, 1}}}, "falls"},
        {{dense, .labels = (float[]){0, 1, NAN, 0}}, "label of row 2"},
        {{dense, .weights = (float[]){0, -1, 0, 0}}, "weight of row 1"},
        {{dense, .names = (const char *[]){"a", "a"}}, "named 'a'"},
        {{dense, .categorical = (int32_t[]){2}, 1}, "column 2"},
        {{dense, .categorical_count = 1}, "categorical_count"},
        {{{.rows = 4, .columns = 1, .values = labels}, .categorical = (int32_t[]){0}, 1},
         "whole number"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gbt_dataset *data;
        REFUSED(gbt_dataset_create(&cases[i].arrays, &data), cases[i].message);
        ck_assert_ptr_null(data);
    }
}
END_TEST

START_TEST(wrong_calls_are_refused) {
    gbt_model *model = fit((gbt_arrays){.features = dense}, (gbt_training){0}), *other = model;
    float result[8];
    char small[8];
    int64_t size;
    REFUSED(gbt_train(&(gbt_training){0}, &other, NULL), "data is NULL");
    ck_assert_ptr_null(other);
    REFUSED(gbt_model_load("absent.json", &other), "absent.json");
    REFUSED(gbt_predict(NULL, NULL, &dense, result, 4), "NULL");
    REFUSED(gbt_predict(model, NULL, &dense, result, 3), "no room");
    REFUSED(gbt_predict(model, NULL, &dense, NULL, 4), "no room");
    REFUSED(gbt_predict(model, NULL, &(gbt_matrix){.rows = 8, .columns = 1, .values = values},
                        result, 8),
            "has 2");
    REFUSED(gbt_model_to_json(model, small, sizeof small, &size), "too small");
    REFUSED(gbt_params_set(NULL, "eta", "1"), "NULL");
    gbt_model_free(model);
}
END_TEST

static bool stop_at_round_12(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    ck_assert(count == 1 && strcmp(scores->set, "mine") == 0 && scores->value > 0);
    ++*(int *)context;
    return round < 12;
}

START_TEST(a_continued_model_counts_on_and_the_callback_stops_it) {
    gbt_arrays arrays = {dense, labels, .names = (const char *[]){"a", "b"}};
    gbt_dataset *valid;
    OK(gbt_dataset_create(&arrays, &valid));
    int calls = 0;
    gbt_model *first = fit(arrays, (gbt_training){0});
    gbt_model *second = fit(arrays, (gbt_training){.valid = &(gbt_validation){"mine", valid},
                                                   .valid_count = 1,
                                                   .model_in = first,
                                                   .on_round = stop_at_round_12,
                                                   .context = &calls});
    gbt_model_facts facts;
    OK(gbt_model_describe(second, &facts));
    ck_assert(calls == 3 && facts.rounds == 13 && facts.features == 2 && !facts.has_best);
    ck_assert_str_eq(facts.feature_names[1], "b");
    gbt_model_free(first);
    gbt_model_free(second);
    gbt_dataset_free(valid);
}
END_TEST

START_TEST(a_file_is_predicted_only_with_the_models_categories) {
    gbt_dataset *data, *own_codes, *models_codes;
    gbt_model *model;
    OK(gbt_dataset_read(write_text("a.csv", "y,town\n1,Bern\n9,Oslo\n"), NULL, &data));
    OK(gbt_train(&(gbt_training){.data = data}, &model, NULL));
    const char *const *names;
    int64_t count;
    OK(gbt_model_categories(model, 0, &names, &count));
    ck_assert(count == 2 && strcmp(names[1], "Oslo") == 0);
    ck_assert(gbt_model_category_code(model, 0, "Oslo") == 1);
    ck_assert(isnan(gbt_model_category_code(model, 0, "Rome")) &&
              isnan(gbt_model_category_code(model, 1, "Oslo")));
    OK(gbt_dataset_read(write_text("b.csv", "y,town\n0,Oslo\n0,Rome\n"), NULL, &own_codes));
    OK(gbt_dataset_read_for("b.csv", NULL, model, false, &models_codes));
    float result[2];
    REFUSED(gbt_predict_dataset(model, NULL, own_codes, result, 2), "gbt_dataset_read_for");
    OK(gbt_predict_dataset(model, NULL, models_codes, result, 2));
    ck_assert(result[0] > 7);
    gbt_dataset_free(data);
    gbt_dataset_free(own_codes);
    gbt_dataset_free(models_codes);
    gbt_model_free(model);
}
END_TEST

static void train_and_reload(char text[JSON_SIZE]) {
    gbt_params *params;
    gbt_model *model;
    OK(gbt_params_create(&params));
    OK(gbt_params_set(params, "eta", "0.37"));
    to_json(fit((gbt_arrays){.features = dense}, (gbt_training){.params = params}), text);
    OK(gbt_model_from_json(text, (int64_t)strlen(text), &model));
    to_json(model, text);
    gbt_params_free(params);
}

START_TEST(the_hosts_locale_and_rounding_change_nothing_and_stay) {
    static char plain[JSON_SIZE], hosted[JSON_SIZE];
    train_and_reload(plain);
    ck_assert(setenv("LOCPATH", LOCALE_FOLDER, 1) == 0 && setlocale(LC_NUMERIC, "comma"));
    ck_assert_int_eq(unsetenv("LOCPATH"), 0); /* glibc's newlocale leaks its copy of it */
    ck_assert_int_eq(fesetround(FE_UPWARD), 0);
    train_and_reload(hosted);
    ck_assert(strcmp(plain, hosted) == 0);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    volatile float tiny = 1e-20F;
    ck_assert(1 + tiny > 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, unsorted_sparse_rows_and_infinities_act_like_tidy_ones);
    tcase_add_test(tests, bad_arrays_are_refused);
    tcase_add_test(tests, wrong_calls_are_refused);
    tcase_add_test(tests, a_continued_model_counts_on_and_the_callback_stops_it);
    tcase_add_test(tests, a_file_is_predicted_only_with_the_models_categories);
    tcase_add_test(tests, the_hosts_locale_and_rounding_change_nothing_and_stay);
}
