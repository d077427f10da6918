/* Binned datasets, and the binned cache. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/fit.h"

static gbt_status try_read(const char *path, const char *keys, gbt_dataset **data) {
    gbt_params *options = params_from(keys, NULL);
    gbt_status status = gbt_dataset_read(path, options, data);
    gbt_params_free(options);
    return status;
}

static gbt_dataset *read_data(const char *path, const char *keys) {
    gbt_dataset *data;
    ASSERT_OK(try_read(path, keys, &data));
    return data;
}

static void save(const gbt_dataset *data, const char *keys, const char *path) {
    gbt_params *options = params_from(keys, NULL);
    ASSERT_OK(gbt_dataset_save(data, options, path));
    gbt_params_free(options);
}

static void bin_file(const char *text, const char *keys, const char *path) {
    gbt_dataset *data = read_data(write_text("d.csv", text), keys);
    save(data, keys, path);
    gbt_dataset_free(data);
}

static gbt_status try_train(gbt_training training, const char *keys, gbt_model **model) {
    gbt_params *options = params_from("min_child_weight=0 num_round=3", keys);
    training.params = options;
    gbt_status status = gbt_train(&training, model, NULL);
    gbt_params_free(options);
    return status;
}

static gbt_model *train_file(const char *path, const char *keys) {
    gbt_dataset *data = read_data(path, keys);
    gbt_model *model;
    ASSERT_OK(try_train((gbt_training){.data = data}, keys, &model));
    gbt_dataset_free(data);
    return model;
}

static void assert_same_files(gbt_model *a, gbt_model *b) {
    char *first = take_json(a), *second = take_json(b);
    ck_assert_str_eq(first, second);
    free(first);
    free(second);
}

START_TEST(drawn_cases_train_alike_from_bins) {
    static const char *const layouts[] = {"nthread=2", "workers=3", "device=cuda:0,1"};
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 700);
    const char *held_out =
        _i % 3 || drawn.train.arrays.features.rows < 300 ? "" : "valid_fraction=0.3";
    outcome plain, other;
    ASSERT_OK(case_run(&drawn, held_out, &plain));
    gbt_dataset *binned;
    gbt_params *options = params_from(drawn.keys, NULL);
    ASSERT_OK(gbt_dataset_bin(drawn.train.data, options, &binned));
    save(_i % 2 ? binned : drawn.train.data, drawn.keys, "cache");
    gbt_dataset_free(drawn.train.data);
    gbt_dataset *forms[] = {binned, read_data("cache", drawn.keys)};
    for (int form = 0; form < 2; form++) {
        char more[64];
        (void)snprintf(more, sizeof more, "%s %s", held_out, layouts[(_i / 3 + form) % 3]);
        drawn.train.data = forms[form];
        ASSERT_OK(case_run(&drawn, more, &other));
        ck_assert_msg(strcmp(plain.model, other.model) == 0, "%s %s", drawn.keys, more);
        ck_assert_mem_eq(plain.scores, other.scores, sizeof plain.scores);
        outcome_free(&other);
    }
    outcome_free(&plain);
    gbt_dataset_free(binned);
    gbt_params_free(options);
    case_free(&drawn);
}
END_TEST

#define BINARY "objective=binary:logistic"
#define PETS                                                                                       \
    "y,size,kind,w\nno,1,cat,1\nyes,5,dog,2\nno,2,,1\nyes,,dog,1\nyes,4,\"a,b\",0\nno,3,cat,1\n"

START_TEST(names_classes_and_roles_survive) {
    bin_file(PETS, BINARY " weight_column=w", "cache");
    assert_same_files(train_file("d.csv", BINARY " weight_column=w"), train_file("cache", BINARY));
}
END_TEST

static void *train_shared(void *data) {
    gbt_model *model;
    ASSERT_OK(try_train((gbt_training){.data = data}, BINARY, &model));
    return model;
}

START_TEST(one_handle_serves_several_threads) {
    bin_file(PETS, BINARY, "cache");
    gbt_dataset *data = read_data("cache", BINARY);
    pthread_t threads[4];
    for (int t = 0; t < 4; t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, train_shared, data), 0);
    for (int t = 0; t < 4; t++) {
        void *model;
        pthread_join(threads[t], &model);
        assert_same_files(model, train_file("d.csv", BINARY));
    }
    gbt_dataset_free(data);
}
END_TEST

static const struct {
    const char *keys, *complaint;
} misuses[] = {{BINARY " max_bin=16", "binned with max_bin=256"},
               {"objective=reg:squarederror", "read for objective=binary:logistic"},
               {"objective=multi:softprob", "read for objective=binary:logistic"},
               {BINARY " weight_column=size", "made with weight_column=w"},
               {BINARY " ignore_columns=kind", "made without ignore_columns"}};

START_TEST(other_binning_parameters_are_refused) {
    bin_file(PETS, BINARY " weight_column=w", "cache");
    gbt_dataset *data;
    gbt_model *model;
    gbt_status status = try_read("cache", misuses[_i].keys, &data);
    if (status == GBT_OK)
        status = try_train((gbt_training){.data = data}, misuses[_i].keys, &model);
    ck_assert_int_eq(status, GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), misuses[_i].complaint);
    gbt_dataset_free(data);
}
END_TEST

START_TEST(bounds_and_targets_are_not_taken_for_each_other) {
    static const char *const keys[] = {"objective=survival:aft", "objective=reg:squarederror"};
    static const char *const columns[] = {"objective=survival:aft", "label_column=y,z"};
    bin_file("y,z,a\n1,2,1\n2,3,2\n", columns[_i], "cache");
    gbt_model_free(train_file("cache", keys[_i]));
    gbt_dataset *data;
    ck_assert_int_eq(try_read("cache", keys[!_i], &data), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "reads them otherwise");
}
END_TEST

START_TEST(a_side_file_is_not_passed_over) {
    static const char *const sides[] = {"cache.weight", "cache.base_margin", "cache.group",
                                        "cache.query"};
    bin_file("y,a\n1,1\n2,2\n", "", "cache");
    write_text(sides[_i], "1\n1\n");
    gbt_dataset *data;
    ck_assert_int_eq(try_read("cache", "", &data), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), sides[_i]);
    ck_assert_int_eq(remove(sides[_i]), 0);
}
END_TEST

START_TEST(damage_anywhere_is_refused) {
    enum { MAGIC_BYTES = 8 };
    size_t size;
    gbt_dataset *data;
    char *bytes = read_text(_i ? STORED "sparse-1.bins" : STORED "dense-1.bins", &size);
    for (size_t at = MAGIC_BYTES; at < size; at += at < 16 || at + 200 > size ? 1 : 61) {
        ck_assert_int_eq(try_read(write_bytes("short", bytes, at), BINARY, &data), GBT_ERROR_DATA);
        ASSERT_CONTAINS(gbt_last_error(), "cut short");
        bytes[at] ^= 4;
        ck_assert_int_eq(try_read(write_bytes("bad", bytes, size), BINARY, &data), GBT_ERROR_DATA);
        ASSERT_CONTAINS(gbt_last_error(), at < 16 ? "format version" : "damaged");
        bytes[at] ^= 4;
    }
    free(bytes);
}
END_TEST

/* Files of any `shift` below 10 have the same size. */
static const char *write_rows(bool csv, int shift) {
    FILE *file = fopen("rows", "w");
    for (int row = 0; row < 50000; row++)
        (void)fprintf(file, csv ? "%d,%d,%d\n" : "%d 0:%d 1:%d\n", row % 7, 1 + (row + shift) % 7,
                      1 + row % 5);
    fclose(file);
    return "rows";
}

static void bin_rows(int shift, const char *path) {
    gbt_dataset *data = read_data(write_rows(true, shift), "");
    save(data, "", path);
    gbt_dataset_free(data);
}

START_TEST(a_cache_in_use_may_be_overwritten_or_cut_short) {
    bin_rows(1, "other");
    bin_rows(0, "cache");
    const char *keys = _i % 2 ? "max_memory=200M page_rows=8192" : _i < 4 ? "" : "page_rows=8192";
    gbt_dataset *data = read_data("cache", keys);
    size_t size;
    char *other = read_text("other", &size);
    write_bytes("cache", other, _i % 4 < 2 ? size : 0);
    free(other);
    gbt_model *model;
    ASSERT_OK(try_train((gbt_training){.data = data}, keys, &model));
    assert_same_files(model, train_file("rows", ""));
    gbt_dataset_free(data);
}
END_TEST

START_TEST(a_cache_that_nobody_may_write_needs_no_copy) {
    bin_rows(0, "cache");
    ck_assert(!setenv("TMPDIR", "absent", 1) && !chmod(".", 0755));
    gbt_dataset *data;
    ck_assert_int_eq(try_read("cache", "max_memory=200M", &data), GBT_ERROR_IO);
    ASSERT_CONTAINS(gbt_last_error(), "TMPDIR");
    ck_assert_int_eq(chmod("cache", 0444), 0);
    const bool superuser = geteuid() == 0;
    ck_assert_int_eq(try_read("cache", "max_memory=200M", &data),
                     superuser ? GBT_ERROR_IO : GBT_OK);
    if (superuser && seteuid(65534) == 0) {
        data = read_data("cache", "max_memory=200M");
        ck_assert_int_eq(seteuid(0), 0);
    }
    gbt_dataset_free(data);
}
END_TEST

START_TEST(text_that_is_read_again_must_have_the_same_bytes) {
    const bool csv = _i % 2, same = _i < 2;
    gbt_model *expected = train_file(write_rows(csv, 0), ""), *model;
    gbt_params *options = params_from("max_memory=1M", NULL); /* too little to hold the features */
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_read("rows", options, &data));
    gbt_params_free(options);
    struct stat before;
    ck_assert_int_eq(stat("rows", &before), 0);
    const struct timespec times[2] = {before.st_atim, before.st_mtim};
    ck_assert_int_eq(utimensat(AT_FDCWD, write_rows(csv, same ? 0 : 1), times, 0), 0);
    ck_assert_int_eq(try_train((gbt_training){.data = data}, "", &model),
                     same ? GBT_OK : GBT_ERROR_IO);
    if (same) {
        assert_same_files(model, expected);
    } else {
        ASSERT_CONTAINS(gbt_last_error(), "rows: the file changed");
        gbt_model_free(expected);
    }
    gbt_dataset_free(data);
}
END_TEST

START_TEST(stored_caches_still_open) {
    static const char *const files[][3] = {
        {STORED "dense-1.bins", STORED "dense.csv", BINARY " weight_column=w"},
        {STORED "sparse-1.bins", STORED "sparse.svm", BINARY " missing=nan"},
        {STORED "sparse-2.bins", STORED "sparse.svm", BINARY " missing=2"}};
    assert_same_files(train_file(files[_i][0], BINARY), train_file(files[_i][1], files[_i][2]));
}
END_TEST

START_TEST(a_model_is_served_only_at_its_own_cuts) {
    bin_file("y,a\n0,1\n0,2\n9,3.5\n9,4\n", "", "other");
    bin_file("y,a\n0,1\n0,2\n9,3\n9,4\n", "", "cache");
    gbt_model *model = train_file("d.csv", ""), *longer;
    gbt_dataset *text = read_data("d.csv", ""), *cache = read_data("cache", "");
    gbt_dataset *other = read_data("other", "");
    float expected[4], found[4];
    ASSERT_OK(gbt_predict_dataset(model, NULL, text, expected, 4));
    ASSERT_OK(gbt_predict_dataset(model, NULL, cache, found, 4));
    ck_assert_mem_eq(expected, found, sizeof found);
    ASSERT_OK(try_train((gbt_training){.data = cache, .model_in = model}, "", &longer));
    assert_same_files(longer, train_file("d.csv", "num_round=6"));

    ck_assert_int_eq(gbt_predict_dataset(model, NULL, other, found, 4), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "has no cut");
    ck_assert_int_eq(gbt_evaluate(model, NULL, other, &(gbt_evaluation){0}), GBT_ERROR_DATA);
    ck_assert_int_eq(try_train((gbt_training){.data = other, .model_in = model}, "", &longer),
                     GBT_ERROR_DATA);
    const gbt_validation valid = {"v", other};
    ck_assert_int_eq(
        try_train((gbt_training){.data = text, .valid = &valid, .valid_count = 1}, "", &longer),
        GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "other cuts");
    gbt_dataset_free(text);
    gbt_dataset_free(cache);
    gbt_dataset_free(other);
    gbt_model_free(model);
}
END_TEST

START_TEST(classes_that_were_coded_otherwise_are_refused) {
    bin_file("y,a\n1,1\n2,2\n2,3\n", "objective=multi:softprob", "cache");
    gbt_model *model = train_file("d.csv", "objective=multi:softprob num_class=3");
    gbt_dataset *data;
    ck_assert_int_ne(gbt_dataset_read_for("cache", NULL, model, true, &data), GBT_OK);
    ASSERT_CONTAINS(gbt_last_error(), "num_class");
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, drawn_cases_train_alike_from_bins, 0, 60);
    tcase_add_test(tests, names_classes_and_roles_survive);
    tcase_add_test(tests, one_handle_serves_several_threads);
    tcase_add_loop_test(tests, other_binning_parameters_are_refused, 0, LENGTH(misuses));
    tcase_add_loop_test(tests, bounds_and_targets_are_not_taken_for_each_other, 0, 2);
    tcase_add_loop_test(tests, a_side_file_is_not_passed_over, 0, 4);
    tcase_add_loop_test(tests, damage_anywhere_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_cache_in_use_may_be_overwritten_or_cut_short, 0, 6);
    tcase_add_test(tests, a_cache_that_nobody_may_write_needs_no_copy);
    tcase_add_loop_test(tests, text_that_is_read_again_must_have_the_same_bytes, 0, 4);
    tcase_add_loop_test(tests, stored_caches_still_open, 0, 3);
    tcase_add_test(tests, a_model_is_served_only_at_its_own_cuts);
    tcase_add_test(tests, classes_that_were_coded_otherwise_are_refused);
}
