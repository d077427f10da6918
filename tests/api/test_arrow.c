/* Arrow's tables give the models and predictions of the same rows in CSV. */
#include <pthread.h>
#include <stdlib.h>

#include "api/arrow_tables.h"
#include "api/forms.h"
#include "support/paths.h"

enum { ROWS = 7000 }; /* several blocks */

static const char *const tasks[] = {
    ARROW_KEYS,
    ARROW_KEYS " objective=multi:softprob label_column=animal",
    ARROW_KEYS " objective=binary:logistic label_column=sold base_margin_column=real",
    "ignore_columns=when objective=rank:ndcg ndcg_exp_gain=0 group_column=query",
    ARROW_KEYS " label_column=real,query",
    "ignore_columns=when,real objective=survival:aft label_column=query "
    "categorical_columns=i8,u16,u64",
};

static gbt_arrow arrow_of(const test_batch *batch) {
    return (gbt_arrow){.schema = &batch->type, .array = &batch->array};
}

static void release(test_batch *batch) {
    batch->array.release(&batch->array);
}

static char *model_from_csv(const char *keys, int64_t rows) {
    gbt_params *params = params_from(keys, NULL);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_read(write_table("t.csv", 0, rows), params, &data));
    gbt_params_free(params);
    return train_on(data, keys);
}

START_TEST(a_batch_or_a_stream_trains_as_csv_does) {
    const char *keys = tasks[_i / 3];
    const bool plainly = _i % 3 == 2;
    const fast_path paths[] = {PATH_ARROW_NUMBERS, PATH_ARROW_CODES};
    for (int i = 0; i < LENGTH(paths); i++)
        switch_path(paths[i], !plainly);
    gbt_params *params = params_from(keys, "nthread=2");
    test_batch *batch = batch_of(0, ROWS);
    test_stream stream = stream_of(0, ROWS, 999);
    const gbt_arrow rows = _i % 3 ? (gbt_arrow){.stream = &stream.base} : arrow_of(batch);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_from_arrow(&rows, params, &data));
    char *got = train_on(data, keys), *expected = model_from_csv(keys, ROWS);
    ck_assert(strcmp(got, expected) == 0);
    for (int i = 0; i < LENGTH(paths); i++)
        ck_assert(path_ran(paths[i]) == !plainly);
    ck_assert_int_eq(live_batches, 1);
    release(batch);
    gbt_params_free(params);
    free(got);
    free(expected);
}
END_TEST

START_TEST(text_labels_are_classes_without_an_objective) {
    gbt_params *params = params_from(ARROW_KEYS, "label_column=animal");
    test_batch *batch = batch_of(0, 300);
    const gbt_arrow rows = arrow_of(batch);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_from_arrow(&rows, params, &data));
    char *got = train_on(data, tasks[1]), *expected = model_from_csv(tasks[1], 300);
    ck_assert(strcmp(got, expected) == 0);
    release(batch);
    gbt_params_free(params);
    free(got);
    free(expected);
}
END_TEST

static void reverse_columns(test_batch *batch) {
    for (int c = 0; c < ARROW_COLUMNS; c++) {
        batch->type_list[c] = &batch->types[ARROW_COLUMNS - 1 - c];
        batch->array_list[c] = &batch->arrays[ARROW_COLUMNS - 1 - c];
    }
}

static double score_of(const gbt_model *model, gbt_dataset *data) {
    float values[3 * 200];
    gbt_dataset_facts facts;
    ASSERT_OK(gbt_dataset_describe(data, &facts));
    ASSERT_OK(gbt_predict_dataset(model, NULL, data, values, LENGTH(values)));
    gbt_dataset_free(data);
    return values[3 * facts.rows - 1];
}

/* Two rows have few of the categories, so coding them afresh would go wrong. */
START_TEST(later_tables_are_matched_by_name) {
    const int64_t rows = _i ? 2 : 200;
    gbt_params *params = params_from(tasks[1], "num_round=4 min_child_weight=0");
    gbt_dataset *training, *later;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_read(write_table("t.csv", 0, 300), params, &training));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = training}, &model, NULL));
    float expected[3 * 200] = {0}, got[3 * 200] = {0};
    ASSERT_OK(
        gbt_dataset_read_for(write_table("u.csv", 300, 300 + rows), NULL, model, false, &later));
    ASSERT_OK(gbt_predict_dataset(model, NULL, later, expected, LENGTH(expected)));
    gbt_dataset_free(later);

    test_batch *batch = batch_of(300, 300 + rows);
    reverse_columns(batch);
    const gbt_arrow table = arrow_of(batch);
    ASSERT_OK(gbt_predict_arrow(model, NULL, &batch->type, &batch->array, got, LENGTH(got)));
    ck_assert_mem_eq((void *)got, (void *)expected, sizeof got);
    ASSERT_OK(gbt_dataset_from_arrow_like(&table, params, training, &later));
    ck_assert(score_of(model, later) == expected[3 * rows - 1]);
    ASSERT_OK(gbt_dataset_from_arrow_for(&table, NULL, model, true, &later));
    ck_assert(score_of(model, later) == expected[3 * rows - 1]);

    batch->types[batch_column("view")].name = "renamed";
    ck_assert(gbt_predict_arrow(model, NULL, &batch->type, &batch->array, got, LENGTH(got)));
    ASSERT_CONTAINS(gbt_last_error(), "column \"view\" isn't");
    release(batch);
    gbt_model_free(model);
    gbt_dataset_free(training);
    gbt_params_free(params);
}
END_TEST

/* The CSV's flag is a number, or a name in either case. Row 1 of the batch is null as a whole. */
START_TEST(booleans_are_spelled_as_the_model_knows_them) {
    static const char *const files[] = {"y,sold\n0,0\n8,1\n4,\n", "y,sold\n0,False\n8,True\n4,\n"};
    gbt_params *params = params_from(EXACT, "max_cat_to_onehot=8");
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_read(write_text("t.csv", files[_i]), params, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    test_batch *batch = batch_of(0, 3);
    struct ArrowArray *sold = &batch->arrays[batch_column("sold")];
    *sold =
        (struct ArrowArray){.length = 6, .n_buffers = 2, .buffers = (const void *[]){NULL, "\x18"}};
    batch->array.null_count = 1;
    batch->array.buffers[0] = "\x28";
    float got[3];
    ASSERT_OK(gbt_predict_arrow(model, NULL, &batch->type, &batch->array, got, 3));
    ck_assert(got[0] == 8 && got[1] == 4 && got[2] == 0);
    release(batch);
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
}
END_TEST

static void assert_table_refused(gbt_arrow rows, const char *keys, const char *message) {
    gbt_params *params = params_from(keys, NULL);
    gbt_dataset *data;
    ck_assert_int_ne(gbt_dataset_from_arrow(&rows, params, &data), GBT_OK);
    ASSERT_CONTAINS(gbt_last_error(), message);
    gbt_params_free(params);
}

START_TEST(wrong_tables_are_refused) {
    test_batch *batch = batch_of(0, 50);
    const gbt_arrow rows = arrow_of(batch);
    assert_table_refused(rows, "", "column when has a type that gbt can't read (format \"tss:\")");
    assert_table_refused(rows, ARROW_KEYS " label_column=f32", "the label is blank");
    assert_table_refused(rows, "ignore_columns=when num_round=1 label_column=animal",
                         "isn't a number");
    batch->arrays[ARROW_COLUMNS].length = 2;
    assert_table_refused(rows, ARROW_KEYS, "column coded has an index or an offset outside");
    batch->arrays[ARROW_COLUMNS].length = 5;
    memset((void *)batch->buffers[batch_column("large")][2], 0xFF, 200);
    assert_table_refused(rows, ARROW_KEYS, "column large has a NUL, or text that isn't UTF-8");
    batch->arrays[batch_column("i8")].length--;
    assert_table_refused(rows, ARROW_KEYS, "column i8 lacks the length");
    batch->array.n_children--;
    assert_table_refused(rows, ARROW_KEYS, "isn't a struct array");
    batch->type.format = "f";
    assert_table_refused(rows, ARROW_KEYS, "export a record batch");
    release(batch);
    assert_table_refused((gbt_arrow){0}, "", "a schema and an array, or a stream");
    test_stream failing = stream_of(0, 50, -10);
    assert_table_refused((gbt_arrow){.stream = &failing.base}, ARROW_KEYS, "the disk is gone");
    ck_assert_int_eq(live_batches, 0);
}
END_TEST

typedef struct worker {
    gbt_comm *comm;
    const char *keys;
    gbt_arrow rows;
    char *model, message[512];
} worker;

static void *run_worker(void *argument) {
    worker *self = argument;
    gbt_params *params = params_from("num_round=3 max_depth=4 nthread=1", self->keys);
    gbt_dataset *data = NULL;
    gbt_model *model;
    if (gbt_params_set_comm(params, self->comm) ||
        gbt_dataset_from_arrow(&self->rows, params, &data) ||
        gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL))
        strncpy(self->message, gbt_last_error(), sizeof self->message - 1);
    else
        self->model = take_json(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    gbt_comm_free(self->comm);
    return NULL;
}

/* The first worker's one row lacks most categories and classes, and begins another's query. */
START_TEST(workers_agree_on_categories_classes_and_queries) {
    enum { WORKERS = 3 };
    const bool differ = _i == LENGTH(tasks);
    const char *keys = tasks[differ ? 0 : _i];
    test_batch *batches[WORKERS] = {batch_of(0, 1), batch_of(1, 1), batch_of(1, 200)};
    if (differ)
        batches[1]->types[batch_column("text")].format = "i";
    gbt_comm *comms[WORKERS];
    ASSERT_OK(gbt_comm_create_threads(NULL, NULL, WORKERS, comms));
    worker workers[WORKERS];
    pthread_t threads[WORKERS];
    for (int m = 0; m < WORKERS; m++) {
        workers[m] = (worker){.comm = comms[m], .keys = keys, .rows = arrow_of(batches[m])};
        ck_assert_int_eq(pthread_create(&threads[m], NULL, run_worker, &workers[m]), 0);
    }
    char *expected = model_from_csv(keys, 200);
    for (int m = 0; m < WORKERS; m++) {
        pthread_join(threads[m], NULL);
        if (differ)
            ASSERT_CONTAINS(workers[m].message, "column text has another name or type");
        else
            ck_assert_msg(workers[m].model && !strcmp(workers[m].model, expected), "%s",
                          workers[m].message);
        free(workers[m].model);
        release(batches[m]);
    }
    free(expected);
}
END_TEST

START_TEST(categories_that_differ_only_in_spaces_stay_apart) {
    static const float codes[] = {0, 1}, labels[] = {3, 5};
    gbt_arrays arrays = {.features = {.rows = 2, .columns = 1, .values = codes},
                         .labels = labels,
                         .names = (const char *[]){"c"},
                         .categorical = (int32_t[]){0},
                         .categorical_count = 1};
    gbt_params *params = params_from(EXACT, NULL);
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ASSERT_OK(gbt_dataset_name_codes(data, &(gbt_names){(const char *[]){"a", "a "}, 2}, NULL));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    test_batch *batch = batch_of(0, 2);
    batch->array.offset = 0;
    batch->type.n_children = batch->array.n_children = 1;
    batch->type_list[0] = &(struct ArrowSchema){.format = "u", .name = "c"};
    batch->array_list[0] =
        &(struct ArrowArray){.length = 2,
                             .n_buffers = 3,
                             .buffers = (const void *[]){NULL, (int32_t[]){0, 2, 3}, "a a"}};
    float found[2];
    ASSERT_OK(gbt_predict_arrow(model, NULL, &batch->type, &batch->array, found, 2));
    ck_assert(found[0] == 5 && found[1] == 3);
    release(batch);
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, categories_that_differ_only_in_spaces_stay_apart);
    tcase_add_loop_test(tests, a_batch_or_a_stream_trains_as_csv_does, 0, 3 * LENGTH(tasks));
    tcase_add_loop_test(tests, later_tables_are_matched_by_name, 0, 2);
    tcase_add_loop_test(tests, booleans_are_spelled_as_the_model_knows_them, 0, 2);
    tcase_add_test(tests, text_labels_are_classes_without_an_objective);
    tcase_add_test(tests, wrong_tables_are_refused);
    tcase_add_loop_test(tests, workers_agree_on_categories_classes_and_queries, 0,
                        LENGTH(tasks) + 1);
}
