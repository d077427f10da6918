/* Numbers that a float would merge are told apart, however they come; such labels are refused. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api/forms.h"
#include "gbt/arrow.h"

enum { VALUES = 6, ROWS = 6000 };
#define KEYS "eta=1 lambda=0 base_score=0 num_round=1 max_depth=8"

static const double columns[][VALUES] = {
    {20250311, 20250312, 20250313, 20250314, 20250315, 20250316},
    {0, 1, 2, 4000000001, 4000000002, 9000000000001},
    {-4000000003, -4000000002, -4000000001, -1e-44, 0, 0.7},
    {0.7, 48.8566131, 48.8566132, 48.8566133, 1750000000.25, 1750000000.5},
};

/* Sorted rows of a constant and one such column. Each value has a label of its own. */
static double cells[ROWS][2], column_alone[ROWS];
static float labels[ROWS];

static gbt_arrays fill(int which) {
    for (int row = 0; row < ROWS; row++) {
        const int value = row * VALUES / ROWS;
        cells[row][0] = 1;
        cells[row][1] = column_alone[row] = columns[which][value];
        labels[row] = (float)(value * 5 % 7);
    }
    return (gbt_arrays){.features = {.rows = ROWS, .columns = 2, .values64 = *cells},
                        .labels = labels};
}

static const char *write_rows(bool csv) {
    const char *path = csv ? "t.csv" : "t.svm";
    FILE *file = fopen(path, "w");
    for (int row = 0; row < ROWS; row++)
        (void)fprintf(file, csv ? "%g,1,%.17g\n" : "%g 0:1 1:%.17g\n", labels[row], cells[row][1]);
    fclose(file);
    return path;
}

static void keep_array(struct ArrowArray *array) {
    (void)array;
}

static void keep_type(struct ArrowSchema *type) {
    (void)type;
}

static gbt_arrow as_arrow(void) {
    static const void *buffers[3][2] = {{NULL, labels}, {NULL}, {NULL, column_alone}};
    static struct ArrowArray arrays[4], *array_list[3];
    static struct ArrowSchema types[4], *type_list[3];
    for (int c = 0; c < 3; c++) {
        arrays[c] = (struct ArrowArray){.length = ROWS, .n_buffers = 2, .buffers = buffers[c]};
        types[c] = (struct ArrowSchema){.format = (const char *[]){"f", "n", "g"}[c],
                                        .name = (const char *[]){"y", "a", "b"}[c]};
        array_list[c] = &arrays[c], type_list[c] = &types[c];
    }
    arrays[3] = (struct ArrowArray){
        .length = ROWS, .n_children = 3, .children = array_list, .release = keep_array};
    types[3] = (struct ArrowSchema){
        .format = "+s", .n_children = 3, .children = type_list, .release = keep_type};
    return (gbt_arrow){.schema = &types[3], .array = &arrays[3]};
}

static gbt_arrays as_sparse(gbt_arrays dense_rows, bool by_column) {
    static int64_t starts[ROWS + 1], ends[] = {0, 0, ROWS};
    static int32_t index[ROWS];
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = row + 1, index[row] = by_column ? row : 1;
    dense_rows.features.values64 = column_alone;
    dense_rows.features.index = index;
    *(by_column ? &dense_rows.features.column_start : &dense_rows.features.row_start) =
        by_column ? ends : starts;
    return dense_rows;
}

enum { CSV, LIBSVM, ARROW, COPIED, BORROWED, CSR, CSC, WAYS };

/* For training, or for `model` if there is one. */
static gbt_dataset *dataset_of(gbt_arrays arrays, int way, const gbt_model *model) {
    gbt_dataset *data;
    const gbt_arrow table = as_arrow();
    const char *path = write_rows(way == CSV);
    if (way >= CSR)
        arrays = as_sparse(arrays, way == CSC);
    ASSERT_OK(way <= LIBSVM  ? model ? gbt_dataset_read_for(path, NULL, model, true, &data)
                                     : gbt_dataset_read(path, NULL, &data)
               : way == ARROW ? model ? gbt_dataset_from_arrow_for(&table, NULL, model, true, &data)
                                      : gbt_dataset_from_arrow(&table, NULL, &data)
              : way == BORROWED ? gbt_dataset_borrow(&arrays, &data)
                                : gbt_dataset_create(&arrays, &data));
    return data;
}

static gbt_model *load(char *json) {
    gbt_model *model;
    ASSERT_OK(gbt_model_from_json(json, (int64_t)strlen(json), &model));
    free(json);
    return model;
}

static void assert_fits(const gbt_model *model, gbt_dataset *data) {
    static float got[ROWS];
    ASSERT_OK(gbt_predict_dataset(model, NULL, data, got, ROWS));
    ck_assert_mem_eq((void *)got, (void *)labels, sizeof got);
    gbt_dataset_free(data);
}

START_TEST(a_saved_model_tells_them_apart_in_every_input) {
    const gbt_arrays arrays = fill(_i / WAYS);
    gbt_model *model = load(
        train_on(dataset_of(arrays, _i % WAYS, NULL), _i % 2 ? KEYS : KEYS " device=cuda:all"));
    assert_predicts(model, arrays.features, labels, ROWS);
    for (int way = 0; way < WAYS; way++)
        assert_fits(model, dataset_of(arrays, way, model));
    for (int row = 0; row < ROWS; row += ROWS / VALUES)
        assert_predicts(model, (gbt_matrix){.rows = 1, .columns = 2, .values64 = cells[row]},
                        &labels[row], 1);
    gbt_model_free(model);
}
END_TEST

START_TEST(one_of_them_may_stand_for_missing_values) {
    const gbt_arrays arrays = fill(0);
    gbt_model *model = load(train_on(dataset_of(arrays, _i, NULL), KEYS " missing=20250313"));
    for (int way = 0; way < WAYS; way++)
        assert_fits(model, dataset_of(arrays, way, model));
    assert_predicts(model, (gbt_matrix){.rows = 1, .columns = 2, .values = (float[]){1, NAN}},
                    &labels[2 * ROWS / VALUES], 1);
    gbt_model_free(model);
}
END_TEST

START_TEST(so_do_a_cache_and_a_file_that_is_read_again) {
    const gbt_arrays arrays = fill(1);
    gbt_params *params = params_from(KEYS, "max_memory=256K");
    gbt_dataset *data, *cached;
    ASSERT_OK(gbt_dataset_read(write_rows(_i), params, &data));
    ASSERT_OK(gbt_dataset_save(data, NULL, "t.bin"));
    ASSERT_OK(gbt_dataset_read("t.bin", NULL, &cached));
    char *expected = train_on(data, KEYS), *got = train_on(cached, KEYS);
    ck_assert_str_eq(got, expected);
    gbt_model *model = load(got);
    assert_predicts(model, arrays.features, labels, ROWS);
    gbt_model_free(model);
    gbt_params_free(params);
    free(expected);
}
END_TEST

static bool keep_score(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    *(double *)context = scores[count - 1].value;
    return true;
}

/* By itself it has no knots, and as a float its one value would be the next. */
START_TEST(a_validation_set_follows_the_training_set) {
    gbt_arrays few = fill(0);
    few.features.rows = 10;
    gbt_dataset *valid;
    ASSERT_OK(gbt_dataset_create(&few, &valid));
    double score = -1;
    gbt_model *model;
    ASSERT_OK(try_fit(fill(0), KEYS,
                      (gbt_training){.valid = &(gbt_validation){"few", valid},
                                     .valid_count = 1,
                                     .on_round = keep_score,
                                     .context = &score},
                      &model));
    ck_assert(score == 0);
    gbt_model_free(model);
    gbt_dataset_free(valid);
}
END_TEST

/* The earlier model has other knots, or none. Its one tree must go on predicting the same. */
START_TEST(continued_training_adds_knots) {
    static float before[ROWS], after[ROWS];
    gbt_model *earlier = fit(fill(0), KEYS), *model;
    gbt_arrays arrays = fill(0);
    for (int row = 0; _i >= WAYS && row < ROWS; row++)
        cells[row][1] = row < ROWS / 2 ? 20250312 : 20250324;
    if (_i >= WAYS) {
        gbt_model_free(earlier);
        earlier = fit(arrays, KEYS);
    }
    for (int row = 0; row < ROWS; row++)
        cells[row][1] = column_alone[row] = columns[0][row * VALUES / ROWS] + 10;
    ASSERT_OK(gbt_predict(earlier, NULL, &arrays.features, before, ROWS));
    gbt_params *params = params_from("eta=1 lambda=0 num_round=1 max_depth=8", NULL);
    gbt_dataset *data = dataset_of(arrays, _i % WAYS, earlier);
    ASSERT_OK(gbt_predict_dataset(earlier, NULL, data, after, ROWS));
    ck_assert_mem_eq((void *)after, (void *)before, sizeof after);
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data, .model_in = earlier},
                        &model, NULL));
    model = load(take_json(model));
    ASSERT_OK(gbt_predict(model, NULL, &arrays.features, after, ROWS));
    for (int row = 0; row < ROWS; row++)
        ck_assert_float_eq_tol(after[row], labels[row], 1e-3F);
    ASSERT_OK(gbt_params_set(params, "iteration_end", "1"));
    ASSERT_OK(gbt_predict(model, params, &arrays.features, after, ROWS));
    ck_assert_mem_eq((void *)after, (void *)before, sizeof after);
    gbt_dataset_free(data);
    gbt_params_free(params);
    gbt_model_free(earlier);
    gbt_model_free(model);
}
END_TEST

typedef struct worker {
    gbt_comm *comm;
    gbt_arrays share; /* without rows if it reads the file */
    char *model;
} worker;

static void *take_part(void *context) {
    worker *self = context;
    gbt_params *params = params_from(KEYS, NULL);
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_params_set_comm(params, self->comm));
    ASSERT_OK(self->share.labels ? gbt_dataset_create(&self->share, &data)
                                 : gbt_dataset_read("t.csv", params, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    self->model = take_json(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    gbt_comm_free(self->comm);
    return NULL;
}

/* Each worker's arrays have one value, so none could know by itself. */
START_TEST(workers_find_the_knots_together) {
    const gbt_arrays all = fill(0);
    char *expected = train_on(dataset_of(all, _i ? CSV : COPIED, NULL), KEYS);
    gbt_comm *comms[VALUES];
    pthread_t threads[VALUES];
    worker workers[VALUES];
    ASSERT_OK(gbt_comm_create_threads(NULL, NULL, VALUES, comms));
    for (int rank = 0, each = ROWS / VALUES; rank < VALUES; rank++) {
        workers[rank] = (worker){.comm = comms[rank]};
        if (!_i)
            workers[rank].share = (gbt_arrays){
                .features = {.rows = each, .columns = 2, .values64 = cells[rank * each]},
                .labels = labels + rank * each};
        ck_assert_int_eq(pthread_create(&threads[rank], NULL, take_part, &workers[rank]), 0);
    }
    for (int rank = 0; rank < VALUES; rank++) {
        pthread_join(threads[rank], NULL);
        ck_assert_str_eq(workers[rank].model, expected);
        free(workers[rank].model);
    }
    free(expected);
}
END_TEST

START_TEST(thresholds_are_shown_as_cells_and_other_programs_get_no_model) {
    gbt_model *model = fit(fill(1), KEYS);
    gbt_bytes dump, other;
    ASSERT_OK(gbt_model_dump_bytes(model, NULL, &dump));
    ASSERT_CONTAINS(dump.data, "[f1<4000000002]");
    ASSERT_CONTAINS(dump.data, "[f1<2]");
    gbt_node nodes[2 * VALUES - 1];
    ASSERT_OK(gbt_model_nodes(model, 0, nodes, LENGTH(nodes)));
    int found = 0;
    for (int n = 0; n < LENGTH(nodes); n++)
        found += nodes[n].threshold == 4000000002;
    ck_assert_int_eq(found, 1);
    ck_assert_int_eq(gbt_model_export_bytes(model, "treelite", &other), GBT_ERROR_MODEL);
    ck_assert_int_eq(gbt_model_export_bytes(model, "xgboost1", &other), GBT_ERROR_MODEL);
    char *json = take_json(model);
    ck_assert_ptr_null(strstr(json, "\"gbtree\""));
    gbt_bytes_free(&dump);
    free(json);
}
END_TEST

/* Seconds of a year, long decimals, and a sum's rounding errors. */
START_TEST(columns_that_floats_serve_stay_plain) {
    const gbt_arrays arrays = fill(0);
    uint64_t state = 1;
    for (int row = 0; row < ROWS; row++) {
        const double unit = draw(&state) * 0x1p-32;
        cells[row][1] = _i == 0   ? floor(1.75e9 + 3e7 * unit)
                        : _i == 1 ? 100 + unit
                                  : 0.1 * (row % 10) + (row % 3) - (row % 3);
    }
    for (int way = CSV; way < WAYS; way += COPIED) {
        char *json = train_on(dataset_of(arrays, way == CSC ? LIBSVM : way, NULL), KEYS);
        ck_assert_ptr_null(strstr(json, "gbt_derivations"));
        free(json);
    }
}
END_TEST

/* Every value is another, and all are one float. */
START_TEST(more_values_than_knots_keep_their_order) {
    const gbt_arrays arrays = fill(0);
    for (int row = 0; row < ROWS; row++)
        cells[row][1] = 1e12 + row;
    gbt_model *model = fit(arrays, KEYS);
    static float got[ROWS];
    ASSERT_OK(gbt_predict(model, NULL, &arrays.features, got, ROWS));
    int wrong = 0;
    for (int row = 0; row < ROWS; row++)
        wrong += got[row] != labels[row];
    ck_assert_int_lt(wrong, VALUES * ROWS / 255); /* a bin at each step */
    gbt_model_free(model);
}
END_TEST

/* 0.1.0 wrote it after two rounds on these rows, which it read as three floats. */
START_TEST(a_checkpoint_from_before_knots_resumes) {
    fill(0);
    size_t size;
    char *bytes = read_text(STORED "dates.checkpoint", &size);
    ck_assert_int_eq(mkdir("saved", 0700), 0);
    write_bytes("saved/gbt-00000002.checkpoint", bytes, size);
    gbt_params *params = params_from("num_round=3 checkpoint=saved", NULL);
    gbt_params *reading = params_from(_i ? "max_memory=256K" : "", NULL);
    gbt_dataset *data;
    gbt_model *model;
    gbt_training_summary summary;
    ASSERT_OK(gbt_dataset_read(write_rows(true), reading, &data));
    const gbt_training call = {
        .params = params, .data = data, .valid = &(gbt_validation){"all", data}, .valid_count = 1};
    ASSERT_OK(gbt_train(&call, &model, &summary));
    ck_assert(summary.resumed_rounds == 2 && summary.rounds == 3);
    char *json = take_json(model);
    ASSERT_CONTAINS(json, "\"gbtree\"");
    gbt_dataset_free(data);
    gbt_params_free(params);
    gbt_params_free(reading);
    free(json);
    free(bytes);
}
END_TEST

START_TEST(batches_of_them_are_refused) {
    gbt_arrays arrays = fill(0);
    arrays.features.values64 = on_host(cells, sizeof cells);
    arrays.labels = on_host(labels, sizeof labels);
    gbt_dataset *data;
    ck_assert_int_eq(gbt_dataset_from_batches(give_once, &arrays, NULL, &data), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "column 1 has numbers near 20250312");
    forms_free();
}
END_TEST

START_TEST(such_labels_are_refused) {
    static const char *const files[] = {"1750000000,0\n1750000015,1\n1750000030,2\n",
                                        "1750000000 0:1\n1750000061 0:2\n",
                                        "1.00000001,0\n1.00000002,1\n"};
    gbt_dataset *data;
    ck_assert_int_eq(gbt_dataset_read(write_text("t", files[_i]), NULL, &data), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "more digits than a 32-bit float");
    ASSERT_OK(gbt_dataset_read(write_text("t", "1750000001,0\n1780000001,1\n"), NULL, &data));
    gbt_dataset_free(data);
}
END_TEST

/* Each is exactly a float, but a tree's steps would be lost among them. */
START_TEST(so_are_floats_that_are_neighbours) {
    const gbt_arrays arrays = fill(0);
    for (int row = 0; row < ROWS; row++)
        labels[row] = 1750000000 + 128 * labels[row];
    gbt_model *model;
    ck_assert_int_eq(try_fit(arrays, KEYS, (gbt_training){0}, &model), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "too close together");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_saved_model_tells_them_apart_in_every_input, 0,
                        LENGTH(columns) * WAYS);
    tcase_add_loop_test(tests, one_of_them_may_stand_for_missing_values, 0, WAYS);
    tcase_add_loop_test(tests, so_do_a_cache_and_a_file_that_is_read_again, 0, 2);
    tcase_add_test(tests, a_validation_set_follows_the_training_set);
    tcase_add_loop_test(tests, continued_training_adds_knots, 0, 2 * WAYS);
    tcase_add_loop_test(tests, workers_find_the_knots_together, 0, 2);
    tcase_add_test(tests, thresholds_are_shown_as_cells_and_other_programs_get_no_model);
    tcase_add_loop_test(tests, columns_that_floats_serve_stay_plain, 0, 3);
    tcase_add_test(tests, more_values_than_knots_keep_their_order);
    tcase_add_loop_test(tests, a_checkpoint_from_before_knots_resumes, 0, 2);
    tcase_add_test(tests, batches_of_them_are_refused);
    tcase_add_loop_test(tests, such_labels_are_refused, 0, 3);
    tcase_add_test(tests, so_are_floats_that_are_neighbours);
}
