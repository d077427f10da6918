/* Every layout of a matrix, copied, borrowed or given in batches, has one model and prediction. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/forms.h"

enum { ROWS = 9000 }; /* several blocks */

static void assert_plain_model(gbt_dataset *data, bool sparse) {
    const gbt_arrays plain = form_of(sparse ? DENSE_FORMS : 0, ROWS, on_host);
    gbt_dataset *copy;
    ASSERT_OK(gbt_dataset_create(&plain, &copy));
    char *expected = train_on(copy, NULL), *got = train_on(data, NULL);
    ck_assert(strcmp(expected, got) == 0);
    free(expected);
    free(got);
    forms_free();
}

START_TEST(every_form_trains_the_same_model) {
    const gbt_arrays arrays = form_of(_i / 2, ROWS, on_host);
    gbt_dataset *data;
    ASSERT_OK((_i % 2 ? gbt_dataset_borrow : gbt_dataset_create)(&arrays, &data));
    assert_plain_model(data, _i / 2 >= DENSE_FORMS);
}
END_TEST

START_TEST(every_form_predicts_the_same) {
    static float expected[ROWS], got[ROWS];
    const gbt_arrays plain = form_of(0, ROWS, on_host);
    gbt_model *model = fit(plain, "num_round=11 max_depth=4");
    ASSERT_OK(gbt_predict(model, NULL, &plain.features, expected, ROWS));
    for (int form = 0; form < FORMS; form++) {
        const int64_t rows = ((int64_t[]){1, 64, ROWS})[_i];
        const gbt_arrays arrays = form_of(form, rows, on_host);
        memset(got, 0, sizeof got);
        ASSERT_OK(gbt_predict(model, NULL, &arrays.features, got, rows));
        ck_assert_mem_eq((void *)got, (void *)expected, (size_t)rows * sizeof(float));
        gbt_dataset *data;
        ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
        ASSERT_OK(gbt_predict_part(model, NULL, data, rows / 2, rows - rows / 2, got, rows));
        ck_assert_mem_eq((void *)got, (void *)(expected + rows / 2),
                         (size_t)(rows - rows / 2) * sizeof(float));
        gbt_dataset_free(data);
    }
    gbt_model_free(model);
    forms_free();
}
END_TEST

/* The file of a model from CSV also has its columns' places, so only the trees are compared. */
START_TEST(csv_and_arrays_train_the_same_trees) {
    const gbt_arrays arrays = form_of(1, ROWS, on_host);
    FILE *file = fopen("t.csv", "w");
    ck_assert_ptr_nonnull(file);
    for (int64_t at = 0; at < ROWS * COLUMNS; at++) {
        if (at % COLUMNS == 0)
            fprintf(file, "%g,%g", arrays.labels[at / COLUMNS], arrays.weights[at / COLUMNS]);
        fprintf(file, ",%.17g%s", arrays.features.values64[at], (at + 1) % COLUMNS ? "" : "\n");
    }
    fclose(file);
    gbt_params *params = params_from("weight_column=1 categorical_columns=4", NULL);
    gbt_dataset *read, *borrowed;
    ASSERT_OK(gbt_dataset_read("t.csv", params, &read));
    ASSERT_OK(gbt_dataset_borrow(&arrays, &borrowed));
    char *files[] = {train_on(read, NULL), train_on(borrowed, NULL)}, *trees[2];
    for (int i = 0; i < 2; i++) {
        trees[i] = strstr(files[i], "\"trees\"");
        ck_assert(trees[i] && strstr(trees[i], "\"learner_model_param\""));
        *strstr(trees[i], "\"learner_model_param\"") = '\0';
    }
    ck_assert(strlen(trees[0]) > 3000 && strcmp(trees[0], trees[1]) == 0);
    free(files[0]);
    free(files[1]);
    gbt_params_free(params);
    forms_free();
}
END_TEST

START_TEST(only_a_borrowed_matrix_is_read_later) {
    float x[] = {0, 1}, y[] = {0, 8}, got[2];
    const gbt_arrays arrays = dense(x, y, 2, 1);
    gbt_model *model = fit(arrays, EXACT);
    gbt_dataset *data;
    ASSERT_OK((_i ? gbt_dataset_borrow : gbt_dataset_create)(&arrays, &data));
    x[0] = 1;
    ASSERT_OK(gbt_predict_dataset(model, NULL, data, got, 2));
    ck_assert_float_eq(got[0], _i ? 8 : 0);
    gbt_dataset_free(data);
    gbt_model_free(model);
}
END_TEST

static const float floats[] = {1, 2.5F, 3, 4};
static const int32_t offsets[] = {0, 2, 2}, twice[] = {1, 1}, beyond[] = {0, 2};

static const struct {
    gbt_matrix features;
    const char *message;
} wrong[] = {
    {{.values = floats, .column_stride = 8}, "both row_stride and column_stride"},
    {{.values = floats, .row_stride = 2, .column_stride = 1}, "multiples of their 4 bytes"},
    {{.values = floats, .values64 = (const double[]){1}}, "only one form"},
    {{.values = floats, .row_start32 = offsets, .column_start32 = offsets}, "only one form"},
    {{.values = floats, .row_start32 = offsets, .index = twice}, "row 0 has the index 1 twice"},
    {{.values = floats, .column_start32 = offsets, .index = twice}, "row 1 has the index 0 twice"},
    {{.values = floats, .column_start32 = offsets, .index = beyond}, "outside the 2 rows"},
    {{.values = floats, .row_start32 = offsets, .index64 = (const int64_t[]){0, (1LL << 32) + 1}},
     "outside the 2 columns"},
    {{.values = floats, .column_start32 = (const int32_t[]){0, 2, 1}}, "column_start falls"},
    {{.values = floats, .row_stride = 4, .column_stride = 8}, "row 1, column 0: a category"},
};

START_TEST(a_wrong_matrix_is_refused_when_it_is_borrowed) {
    gbt_arrays arrays = {.features = wrong[_i].features,
                         .categorical = offsets,
                         .categorical_count = wrong[_i].features.row_stride == 4};
    arrays.features.rows = arrays.features.columns = 2;
    gbt_dataset *data;
    ck_assert_int_ne(gbt_dataset_borrow(&arrays, &data), GBT_OK);
    ASSERT_CONTAINS(gbt_last_error(), wrong[_i].message);
}
END_TEST

/* Gives batches of 0, 1, 2, 4... rows, in one buffer. */
typedef struct feed {
    gbt_arrays all;
    int64_t given, size;
    int64_t row_start[ROWS + 1];
    int fault;
} feed;

static gbt_status next_batch(void *context, gbt_arrays *batch, bool *done) {
    feed *self = context;
    *done = self->given == ROWS;
    *batch = self->all;
    gbt_matrix *rows = &batch->features;
    rows->rows = self->size < ROWS - self->given ? self->size : ROWS - self->given;
    const int64_t first = rows->row_start ? rows->row_start[self->given] : self->given * COLUMNS;
    rows->values += first;
    if (rows->row_start) {
        for (int64_t i = 0; i <= rows->rows; i++)
            self->row_start[i] = rows->row_start[self->given + i] - first;
        rows->row_start = self->row_start;
        rows->index += first;
    }
    batch->labels += self->given;
    batch->weights = self->fault == 1 && self->given > 0 ? NULL : batch->weights + self->given;
    rows->columns -= self->fault == 2 && self->given > 0;
    self->given += rows->rows;
    self->size = self->size ? 2 * self->size : 1;
    return self->fault == 3 && self->given > 1 ? GBT_ERROR_IO : GBT_OK;
}

static int open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

START_TEST(batches_give_the_same_model_held_or_spilled) {
    const bool sparse = _i % 2, spills = _i / 2;
    static feed source;
    source.all = form_of(sparse ? DENSE_FORMS : 0, ROWS, on_host);
    gbt_params *params = params_from(spills ? "max_memory=5M" : "", NULL);
    const int files = open_files();
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_from_batches(next_batch, &source, params, &data));
    gbt_params_free(params);
    forms_free();
    ck_assert_int_eq(open_files(), files + spills);
    assert_plain_model(data, sparse);
    ck_assert_int_eq(open_files(), files);
}
END_TEST

START_TEST(a_wrong_batch_is_named) {
    static const char *const messages[] = {
        "batch 2: its use of weights", "batch 2: its number of columns", "failed to give batch 2"};
    static feed source;
    source.all = form_of(0, ROWS, on_host);
    source.fault = 1 + _i;
    gbt_dataset *data;
    ck_assert_int_eq(gbt_dataset_from_batches(next_batch, &source, NULL, &data),
                     _i == 2 ? GBT_ERROR_IO : GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), messages[_i]);
    forms_free();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_form_trains_the_same_model, 1, 2 * FORMS);
    tcase_add_loop_test(tests, every_form_predicts_the_same, 0, 3);
    tcase_add_test(tests, csv_and_arrays_train_the_same_trees);
    tcase_add_loop_test(tests, only_a_borrowed_matrix_is_read_later, 0, 2);
    tcase_add_loop_test(tests, a_wrong_matrix_is_refused_when_it_is_borrowed, 0, LENGTH(wrong));
    tcase_add_loop_test(tests, batches_give_the_same_model_held_or_spilled, 0, 4);
    tcase_add_loop_test(tests, a_wrong_batch_is_named, 0, 3);
}
