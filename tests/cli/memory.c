/* The program's peak resident memory stays under max_memory, or it refuses the job at the start. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/program.h"

/* A sanitizer's own memory dwarfs the program's. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { MEASURES = false };
#else
enum { MEASURES = true };
#endif

typedef struct shape {
    int rows, columns;
    int spread; /* 0 for CSV; else the ids that each of a libsvm row's values may have */
    int classes;
} shape;

static void write_rows(const char *path, shape data) {
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    uint64_t state = 1;
    for (int row = 0; row < data.rows; row++) {
        (void)fprintf(file, "%d", (int)(draw_unit(&state) * (float)data.classes));
        for (int column = 0; column < data.columns; column++) {
            const int id = column * data.spread + (int)(draw_unit(&state) * (float)data.spread);
            const int value = (int)(draw_unit(&state) * 500);
            (void)(data.spread ? fprintf(file, " %d:%d", id, value) : fprintf(file, ",%d", value));
        }
        (void)fputc('\n', file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* The highest of all runs so far. */
static double peak_mebibytes(void) {
    struct rusage used;
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &used), 0);
    return (double)used.ru_maxrss / 1024;
}

static int run(const char *words, const char *more, int mebibytes) {
    char line[512];
    (void)snprintf(line, sizeof line, "exec $GBT %s %s nthread=2 max_memory=%dM", words, more,
                   mebibytes);
    return finish(start(line));
}

/* Raises the limit from `least` as each refusal advises, until the job runs. Returns that limit. */
static int run_tightly(const char *words, const char *more, int least) {
    for (int limit = least;;) {
        const int status = run(words, more, limit);
        ck_assert_msg(!MEASURES || peak_mebibytes() < limit, "%s took %.1fM of %dM", words,
                      peak_mebibytes(), limit);
        if (status == 0)
            return limit;
        ck_assert_msg(status == 1, "%s", err);
        ASSERT_CONTAINS(err, "max_memory is");
        ck_assert_msg(!strstr(err, "[0]"), "it had started: %s", err);
        const char *need = strstr(err, "needs ");
        const int advised = (int)strtol(strpbrk(need, "0123456789"), NULL, 10);
        ck_assert_int_gt(advised, limit);
        limit = advised;
    }
}

enum { LEAST = 10 };

static const shape TALL = {300000, 16, 0, 2}, SPARSE = {60000, 20, 50, 2};

static const struct {
    const char *words;
    shape data;
} trainings[] = {
    {"train d num_round=2", {300000, 16, 0, 2}},
    {"train d num_round=2 workers=3 colsample_bytree=0.5 eval[v]=v", {300000, 16, 0, 2}},
    {"train d num_round=1 max_depth=5", {1000, 1000, 0, 2}},
    {"train d num_round=2 valid_fraction=0.02", {60000, 20, 50, 2}},
    {"train d num_round=1", {15000, 20, 1000000, 2}},
    {"train d num_round=2 max_depth=12 lambda=0", {4000, 40, 0, 2}},
    {"train d num_round=100 max_depth=12 eta=0.01 lambda=0 save_period=60", {8000, 2, 0, 1000}},
    {"train d num_round=100 max_depth=12 eta=0.01 lambda=0 rate_drop=0.01", {8000, 2, 0, 1000}},
    {"train d num_round=16 objective=multi:softprob min_child_weight=0 max_depth=9",
     {2000, 2, 0, 200}},
};

START_TEST(a_training_keeps_to_the_least_limit_that_it_takes) {
    shape data = trainings[_i].data;
    write_rows("d", data);
    data.rows /= 20;
    write_rows("v", data);
    const int limit = run_tightly(trainings[_i].words, "eval_train=1 model_out=tight.ubj", LEAST);
    ck_assert_int_eq(run(trainings[_i].words, "model_out=ample.ubj", 0), 0);
    ck_assert(same_bytes("tight.ubj", "ample.ubj"));
    ck_assert_double_gt(peak_mebibytes(), 0.75 * limit);
}
END_TEST

/* The first checkpoint is of paged bins, and the second is larger than the limit. */
START_TEST(a_checkpoint_is_saved_and_resumed_within_it) {
    const char *words =
        _i ? "train d max_depth=12 eta=0.01 lambda=0 min_child_weight=0" : "train d";
    const char *rounds = _i ? "num_round=200" : "num_round=1",
               *all = _i ? "num_round=201" : "num_round=2";
    char more[128];
    write_rows("d", _i ? (shape){20000, 4, 0, 1000} : (shape){120000, 60, 0, 2});
    (void)snprintf(more, sizeof more, "%s checkpoint=saved eval_train=1", rounds);
    const int limit = run_tightly(words, more, 16);
    (void)snprintf(more, sizeof more, "%s checkpoint=saved eval_train=1 model_out=tight.ubj", all);
    ck_assert_int_le(run_tightly(words, more, limit), limit + 1);
    ASSERT_CONTAINS(err, "resuming from");
    (void)snprintf(more, sizeof more, "%s model_out=ample.ubj", all);
    ck_assert_int_eq(run(words, more, 0), 0);
    ck_assert(same_bytes("tight.ubj", "ample.ubj"));
    ck_assert_double_gt(peak_mebibytes(), limit);
}
END_TEST

START_TEST(caches_and_folds_keep_to_it) {
    write_rows("d", _i ? SPARSE : TALL);
    int limit = run_tightly("bin d", "cache_out=tight.bins", LEAST);
    limit = run_tightly("train tight.bins", "num_round=1 eval_train=1 model_out=m.json", limit);
    limit = run_tightly("eval m.json tight.bins", "", limit);
    (void)run_tightly("cv tight.bins", "num_round=1 nfold=2", limit);
    gbt(0, "bin d cache_out=ample.bins");
    ck_assert(same_bytes("tight.bins", "ample.bins"));
}
END_TEST

/* Nearly every value has a feature of its own. */
START_TEST(a_hashed_feature_takes_under_100_bytes) {
    enum { ROWS = 40000, COLUMNS = 20 };
    write_rows("d", (shape){ROWS, COLUMNS, 10000000, 2});
    ck_assert_int_eq(run("train d", "num_round=1", 0), 0);
    ck_assert_double_lt(MEASURES * peak_mebibytes(), 100.0 * ROWS * COLUMNS / (1 << 20));
}
END_TEST

/* A histogram takes 1.6 MB, and a level has hundreds of nodes. */
START_TEST(a_deep_tree_keeps_only_the_histograms_that_help) {
    write_rows("d", (shape){4000, 400, 0, 1000});
    ck_assert_int_eq(run("train d", "num_round=1 max_depth=20 lambda=0", 0), 0);
    ck_assert_double_lt(MEASURES * peak_mebibytes(), 120);
}
END_TEST

START_TEST(a_number_of_rounds_that_cannot_fit_is_refused) {
    write_data();
    gbt(1, "train d.csv num_round=10000000 max_memory=50M");
    ASSERT_CONTAINS(err, "lower num_round");
    gbt(0, "train d.csv num_round=10000000 max_memory=50M eval[t]=t.csv early_stopping_rounds=1 "
           "min_delta=1");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_training_keeps_to_the_least_limit_that_it_takes, 0,
                        sizeof trainings / sizeof trainings[0]);
    tcase_add_loop_test(tests, a_checkpoint_is_saved_and_resumed_within_it, 0, 2);
    tcase_add_loop_test(tests, caches_and_folds_keep_to_it, 0, 2);
    tcase_add_test(tests, a_hashed_feature_takes_under_100_bytes);
    tcase_add_test(tests, a_deep_tree_keeps_only_the_histograms_that_help);
    tcase_add_test(tests, a_number_of_rounds_that_cannot_fit_is_refused);
}
