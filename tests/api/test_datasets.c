/* Subsets of a dataset's rows, and names for its codes. */
#include <stdio.h>
#include <stdlib.h>

#include "api/allocator.h"
#include "api/forms.h"

enum { ROWS = 9000, CHOSEN = 4000 };

/* The chosen rows, as a caller would copy them. */
static gbt_dataset *copy_by_hand(gbt_arrays all, const int64_t *rows) {
    static float values[CHOSEN * COLUMNS], labels[CHOSEN], weights[CHOSEN];
    static int64_t row_start[CHOSEN + 1];
    static int32_t index[CHOSEN * COLUMNS];
    const gbt_matrix from = all.features;
    for (int i = 0; i < CHOSEN; i++) {
        const int64_t first = from.row_start ? from.row_start[rows[i]] : rows[i] * COLUMNS;
        const int64_t count = from.row_start ? from.row_start[rows[i] + 1] - first : COLUMNS;
        memcpy(values + row_start[i], from.values + first, (size_t)count * sizeof *values);
        if (from.row_start)
            memcpy(index + row_start[i], from.index + first, (size_t)count * sizeof *index);
        row_start[i + 1] = row_start[i] + count;
        labels[i] = all.labels[rows[i]];
        weights[i] = all.weights[rows[i]];
    }
    all.features =
        (gbt_matrix){CHOSEN, COLUMNS, values, .row_start = from.row_start ? row_start : NULL,
                     .index = from.row_start ? index : NULL};
    all.labels = labels;
    all.weights = weights;
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&all, &data));
    return data;
}

/* Dense and sparse, copied and borrowed. The rows are in no order, and some come twice. */
START_TEST(a_subset_trains_as_its_rows_do) {
    static int64_t rows[CHOSEN];
    static float weights[ROWS];
    uint64_t state = 3;
    for (int row = 0; row < ROWS; row++) {
        weights[row] = 1 + draw_unit(&state);
        rows[row % CHOSEN] = draw_below(&state, ROWS);
    }
    gbt_arrays arrays = form_of(_i / 2 * DENSE_FORMS, ROWS, on_host);
    arrays.weights = weights;
    gbt_dataset *whole, *subset;
    ASSERT_OK((_i % 2 ? gbt_dataset_borrow : gbt_dataset_create)(&arrays, &whole));
    ASSERT_OK(gbt_dataset_subset(whole, NULL, rows, CHOSEN, &subset));
    gbt_dataset_free(whole);
    char *expected = train_on(copy_by_hand(arrays, rows), NULL);
    forms_free();
    char *got = train_on(subset, NULL);
    ck_assert(strcmp(expected, got) == 0);
    free(expected);
    free(got);
}
END_TEST

static const float x[] = {0, 1, 2, 0, 1, 2}, y[] = {0, 1, 0, 0, 1, 1};

static gbt_dataset *small_dataset(gbt_arrays arrays) {
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    return data;
}

static gbt_dataset *in_queries(const float *features, const float *labels, int64_t rows,
                               const int64_t *sizes, int64_t count) {
    gbt_arrays arrays = dense(features, labels, rows, 1);
    arrays.query_sizes = sizes;
    arrays.query_count = count;
    return small_dataset(arrays);
}

START_TEST(a_subset_keeps_its_queries) {
    const char *keys = "objective=rank:pairwise min_child_weight=0";
    gbt_dataset *whole = in_queries(x, y, 6, (int64_t[]){2, 1, 3}, 3), *subset;
    ASSERT_OK(gbt_dataset_subset(whole, NULL, (int64_t[]){5, 3, 0, 1}, 4, &subset));
    char *got = train_on(subset, keys);
    char *expected = train_on(
        in_queries((float[]){2, 0, 0, 1}, (float[]){1, 0, 0, 1}, 4, (int64_t[]){2, 2}, 2), keys);
    ck_assert_str_eq(got, expected);
    ck_assert(gbt_dataset_subset(whole, NULL, (int64_t[]){3, 0, 4}, 3, &subset) && !subset);
    ASSERT_CONTAINS(gbt_last_error(), "row 4 is apart from the other rows of its query");
    free(got);
    free(expected);
    gbt_dataset_free(whole);
}
END_TEST

START_TEST(wrong_subsets_are_refused) {
    gbt_dataset *whole = small_dataset(dense(x, y, 6, 1)), *binned, *subset;
    ck_assert_int_eq(gbt_dataset_subset(whole, NULL, (int64_t[]){0, 6}, 2, &subset),
                     GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "no row 6 among the 6");
    ck_assert_int_eq(gbt_dataset_subset(whole, NULL, (int64_t[]){-1}, 1, &subset),
                     GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_dataset_subset(whole, NULL, NULL, 1, &subset), GBT_ERROR_ARGUMENT);
    ASSERT_OK(gbt_dataset_bin(whole, NULL, &binned));
    ck_assert_int_eq(gbt_dataset_subset(binned, NULL, (int64_t[]){0}, 1, &subset),
                     GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "before binning");
    ASSERT_OK(gbt_dataset_subset(whole, NULL, NULL, 0, &subset));
    gbt_dataset_facts facts;
    ASSERT_OK(gbt_dataset_describe(subset, &facts));
    ck_assert(facts.rows == 0 && facts.features == 1);
    gbt_dataset_free(subset);
    gbt_dataset_free(binned);
    gbt_dataset_free(whole);
}
END_TEST

static const gbt_names colours = {(const char *const[]){"red", "grün", "blue"}, 3};
static const gbt_names answers = {(const char *const[]){"no", "yes"}, 2};

static gbt_dataset *coded_dataset(void) {
    gbt_arrays arrays = dense(x, y, 6, 1);
    arrays.names = (const char *const[]){"colour"};
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = 1;
    return small_dataset(arrays);
}

static gbt_status train_with(const gbt_dataset *data, const char *keys, gbt_model **model) {
    gbt_params *params = params_from("min_child_weight=0", keys);
    const gbt_status status =
        gbt_train(&(gbt_training){.params = params, .data = data}, model, NULL);
    gbt_params_free(params);
    return status;
}

/* The names aren't in the order that a file would give them. */
START_TEST(a_model_of_named_codes_reads_texts) {
    gbt_dataset *data = coded_dataset(), *texts;
    gbt_model *trained, *model;
    ASSERT_OK(gbt_dataset_name_codes(data, &colours, &answers));
    ck_assert_int_eq(train_with(data, NULL, &trained), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "use objective=binary:logistic");
    ASSERT_OK(train_with(data, "objective=binary:logistic", &trained));
    ASSERT_OK(gbt_model_save(trained, "model.json"));
    ASSERT_OK(gbt_model_load("model.json", &model));
    float of_codes[3], of_texts[3];
    ASSERT_OK(gbt_predict(model, NULL, &(gbt_matrix){3, 1, .values = x}, of_codes, 3));
    ASSERT_OK(gbt_dataset_read_for(write_text("new.csv", "colour\nred\ngrün\nblue\n"), NULL, model,
                                   false, &texts));
    ASSERT_OK(gbt_predict_dataset(model, NULL, texts, of_texts, 3));
    ck_assert_mem_eq((void *)of_texts, (void *)of_codes, sizeof of_codes);
    ck_assert(of_codes[0] < of_codes[2] && of_codes[2] < of_codes[1]);
    char *json = take_json(model);
    ASSERT_CONTAINS(json, "[\\\"no\\\",\\\"yes\\\"]");
    free(json);
    gbt_model_free(trained);
    gbt_dataset_free(texts);
    gbt_dataset_free(data);
}
END_TEST

START_TEST(wrong_names_change_nothing) {
    const struct {
        gbt_names categories, classes;
        const char *message;
    } cases[] = {
        {answers, {0}, "row 2, column 0: a category is a whole number from 0 to 1"},
        {{(const char *const[]){"a", "b", "a"}, 3}, {0}, "column 0: two categories are named 'a'"},
        {{(const char *const[]){"a", NULL, "c"}, 3}, {0}, "category 1 is NULL"},
        {{(const char *const[]){"a", "b", "gr\xFCn"}, 3}, {0}, "category 2 isn't UTF-8"},
        {{NULL, 3}, {0}, "a list of categories"},
        {colours, {answers.items, 1}, "the label of row 1 is none of the 1 classes"}};
    gbt_dataset *data = coded_dataset(), *numbers = small_dataset(dense(x, NULL, 6, 1));
    for (int i = 0; i < LENGTH(cases); i++) {
        ck_assert(gbt_dataset_name_codes(data, &cases[i].categories, &cases[i].classes));
        ASSERT_CONTAINS(gbt_last_error(), cases[i].message);
    }
    ASSERT_OK(gbt_dataset_name_codes(data, &colours, NULL));
    ck_assert(gbt_dataset_name_codes(data, &colours, NULL));
    ASSERT_CONTAINS(gbt_last_error(), "have names already");
    ck_assert(gbt_dataset_name_codes(numbers, &colours, NULL));
    ASSERT_CONTAINS(gbt_last_error(), "isn't categorical");
    ck_assert(gbt_dataset_name_codes(numbers, NULL, &answers));
    ASSERT_CONTAINS(gbt_last_error(), "one column of labels");
    gbt_dataset_free(numbers);
    gbt_dataset_free(data);
}
END_TEST

START_TEST(memory_may_run_out_anywhere) {
    install_allocator();
    int64_t failures = 0;
    for (gbt_status status = GBT_ERROR_MEMORY; status != GBT_OK; failures++) {
        gbt_dataset *data = coded_dataset(), *subset = NULL;
        failing_call = calls + failures + 1;
        status = gbt_dataset_name_codes(data, &colours, &answers);
        if (status == GBT_OK)
            status = gbt_dataset_subset(data, NULL, (int64_t[]){4, 1, 1}, 3, &subset);
        failing_call = 0;
        ck_assert_msg(status == GBT_OK || status == GBT_ERROR_MEMORY, "%s", gbt_last_error());
        gbt_dataset_free(subset);
        gbt_dataset_free(data);
        ck_assert_int_eq(live_blocks, 0);
    }
    ck_assert_int_gt(failures, 20);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_subset_trains_as_its_rows_do, 0, 4);
    tcase_add_test(tests, a_subset_keeps_its_queries);
    tcase_add_test(tests, wrong_subsets_are_refused);
    tcase_add_test(tests, a_model_of_named_codes_reads_texts);
    tcase_add_test(tests, wrong_names_change_nothing);
    tcase_add_test(tests, memory_may_run_out_anywhere);
}
