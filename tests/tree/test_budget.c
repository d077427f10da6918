/* Training on the CPU keeps to max_memory with the same bytes, or says what it needs. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { MEBIBYTE = 1 << 20 };

static _Atomic int64_t allocated, peak;

static void *count_in(void *context, size_t bytes) {
    (void)context;
    void *block;
    const int64_t now = atomic_fetch_add(&allocated, (int64_t)bytes) + (int64_t)bytes;
    for (int64_t most = peak; most < now && !atomic_compare_exchange_weak(&peak, &most, now);)
        ;
    return posix_memalign(&block, 64, bytes) == 0 ? block : NULL;
}

static void count_out(void *context, void *block, size_t bytes) {
    (void)context;
    allocated -= (int64_t)bytes;
    free(block);
}

/* The resident bytes of the mappings of deleted files, which is what temporary ones are. */
static int64_t resident_scratch(int *mappings) {
    FILE *maps = fopen("/proc/self/smaps", "re");
    ck_assert_ptr_nonnull(maps);
    int64_t bytes = 0;
    char line[1024];
    for (bool scratch = false; fgets(line, sizeof line, maps);) {
        if (strstr(line, "(deleted)")) {
            scratch = true;
            ++*mappings;
        } else if (scratch && strncmp(line, "Rss:", 4) == 0) {
            bytes += strtoll(line + 4, NULL, 10) << 10;
            scratch = false;
        }
    }
    (void)fclose(maps);
    return bytes;
}

/* After the last round. */
typedef struct usage {
    int64_t allocated, resident_scratch;
    int mappings;
} usage;

static bool note_usage(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round, (void)scores, (void)count;
    usage *used = context;
    *used = (usage){.allocated = allocated};
    used->resident_scratch = resident_scratch(&used->mappings);
    return true;
}

static usage train_within(gbt_arrays arrays, const char *keys, int64_t mebibytes) {
    char more[64];
    usage used;
    (void)snprintf(more, sizeof more, "max_memory=%lldM", (long long)mebibytes);
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = count_in, .free = count_out}));
    assert_same_model(arrays, keys, more, (gbt_training){.on_round = note_usage, .context = &used});
    if (mebibytes)
        ck_assert_int_le(used.allocated + used.resident_scratch, mebibytes * MEBIBYTE);
    return used;
}

static gbt_status try_borrowed(gbt_arrays arrays, const char *keys, int64_t mebibytes) {
    char more[64];
    gbt_dataset *data;
    gbt_model *model;
    (void)snprintf(more, sizeof more, "max_memory=%lldM", (long long)mebibytes);
    gbt_params *params = params_from(keys, more);
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    gbt_status status = gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL);
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return status;
}

START_TEST(bins_go_to_disk_only_when_they_must) {
    enum { ROWS = 200000 };
    const char *keys = "num_round=2 max_depth=4 nthread=2";
    const gbt_arrays arrays = draw_dense(ROWS, 28);
    const usage ample = train_within(arrays, keys, 0), tight = train_within(arrays, keys, 9);
    ck_assert_int_le(ample.allocated, 100 * (int64_t)ROWS);
    ck_assert_int_gt(ample.allocated, 9 * (int64_t)MEBIBYTE);
    ck_assert_int_gt(tight.mappings, ample.mappings);
    free_dense(arrays);
}
END_TEST

START_TEST(the_need_that_a_refusal_states_is_the_least_that_works) {
    static const char *const cases[] = {
        "num_round=1 max_depth=4 nthread=1",
        "num_round=1 max_depth=3 workers=3 nthread=1 histogram_sums=scatter min_data_in_leaf=9",
        "num_round=1 max_leaves=9 nthread=2 colsample_bytree=0.5 subsample=0.5 valid_fraction=0.1",
        "num_round=1 max_depth=2 nthread=1 objective=reg:quantileerror quantile_alpha=0.2,0.8"};
    const gbt_arrays arrays = draw_dense(100000, 12);
    ck_assert_int_eq(try_borrowed(arrays, cases[_i], 1), GBT_ERROR_MEMORY);
    ASSERT_CONTAINS(gbt_last_error(), "max_memory is 1M; raise that");
    const int64_t need = mebibytes_needed();
    ck_assert_int_eq(try_borrowed(arrays, cases[_i], need - 1), GBT_ERROR_MEMORY);
    ck_assert_int_gt(train_within(arrays, cases[_i], need).allocated, need * MEBIBYTE / 3);
    free_dense(arrays);
}
END_TEST

/* The bins and the job fit, but not the samples for the cuts or the floats behind the bins. */
START_TEST(making_the_bins_counts_too) {
    const gbt_arrays arrays = draw_dense(131072, 64);
    const char *keys = "num_round=1 max_depth=1 nthread=1";
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = count_in, .free = count_out}));
    ASSERT_OK(try_borrowed(arrays, keys, 28));
    ck_assert_int_le(peak, 28 * (int64_t)MEBIBYTE);
    ASSERT_OK(try_borrowed(arrays, keys, 0));
    ck_assert_int_gt(peak, 40 * (int64_t)MEBIBYTE);
    free_dense(arrays);
}
END_TEST

/* The trees take 9 MB. Dropout walks them again, and changes their leaves at the end. */
START_TEST(finished_trees_go_to_disk_when_they_must) {
    static const char *const cases[] = {"nthread=1", "nthread=1 workers=2 rate_drop=0.02"};
    char keys[128];
    (void)snprintf(keys, sizeof keys, "num_round=150 max_depth=0 lambda=0 eta=0.01 %s", cases[_i]);
    const gbt_arrays arrays = draw_dense(1000, 2);
    const usage ample = train_within(arrays, keys, 0), tight = train_within(arrays, keys, 9);
    ck_assert_int_gt(ample.allocated, 9 * (int64_t)MEBIBYTE);
    ck_assert_int_gt(tight.mappings, ample.mappings);
    int left = 0;
    (void)resident_scratch(&left);
    ck_assert_int_eq(left, ample.mappings);
    free_dense(arrays);
}
END_TEST

START_TEST(a_limit_on_the_process_binds_every_call_until_it_is_lifted) {
    const gbt_arrays arrays = draw_dense(100000, 100);
    gbt_params *params = params_from("nthread=1", "max_memory=30M");
    gbt_dataset *data;
    gbt_limit_process(params);
    ck_assert_int_eq(gbt_dataset_create(&arrays, &data), GBT_ERROR_MEMORY);
    ASSERT_CONTAINS(gbt_last_error(), "max_memory is 30M, and this job needs at least");
    gbt_limit_process(NULL);
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    gbt_dataset_free(data);
    gbt_params_free(params);
    free_dense(arrays);
}
END_TEST

static bool note_folds(void *context, int64_t round, const gbt_score *means, const double *spread,
                       int64_t count) {
    (void)spread;
    return note_usage(context, round, means, count);
}

/* The folds' pools take all that is left. The table holds bins in one case, floats in the other. */
START_TEST(folds_leave_room_for_the_table_that_they_share) {
    const gbt_arrays arrays = draw_dense(50000, 28);
    const int64_t mebibytes = 16 + 4 * _i;
    char more[64];
    (void)snprintf(more, sizeof more, "max_memory=%lldM", (long long)mebibytes);
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = count_in, .free = count_out}));
    gbt_params *params = params_from("num_round=1 max_depth=9 nfold=2 nthread=1", more);
    gbt_dataset *data;
    usage used;
    ASSERT_OK(_i % 2 ? gbt_dataset_create(&arrays, &data) : gbt_dataset_borrow(&arrays, &data));
    ASSERT_OK(gbt_cross_validate(&(gbt_folds){params, data, note_folds, .context = &used}, NULL));
    ck_assert_int_le(used.allocated + used.resident_scratch, mebibytes * MEBIBYTE);
    gbt_dataset_free(data);
    gbt_params_free(params);
    free_dense(arrays);
}
END_TEST

static gbt_status try_evaluate(const gbt_model *model, const gbt_dataset *data, int64_t mebibytes) {
    char more[64];
    (void)snprintf(more, sizeof more, "max_memory=%lldM", (long long)mebibytes);
    gbt_params *params = params_from("nthread=1", more);
    gbt_status status = gbt_evaluate(model, params, data, &(gbt_evaluation){0});
    gbt_params_free(params);
    return status;
}

START_TEST(evaluation_keeps_to_the_limit_too) {
    const gbt_arrays arrays = draw_dense(100000, 2);
    gbt_model *model = fit(arrays, "num_round=1 max_depth=1 nthread=1");
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    ck_assert_int_eq(try_evaluate(model, data, 1), GBT_ERROR_MEMORY);
    ASSERT_CONTAINS(gbt_last_error(), "evaluation needs");
    ASSERT_OK(try_evaluate(model, data, mebibytes_needed()));
    gbt_dataset_free(data);
    gbt_model_free(model);
    free_dense(arrays);
}
END_TEST

/* The margins and gradients would take over three terabytes. */
START_TEST(without_a_limit_the_machine_is_one) {
    enum { ROWS = 4500000 };
    static float x[ROWS], y[ROWS];
    x[1] = y[1] = 1;
    assert_refused(dense(x, y, ROWS, 1), "objective=multi:softmax num_class=65535 base_score=0.5",
                   GBT_ERROR_MEMORY, "this machine or its cgroup allows");
}
END_TEST

/* A histogram takes 2 MB here, and the tree has use for 512. */
START_TEST(the_pool_of_a_deep_tree_on_wide_data_is_bounded) {
    const gbt_arrays arrays = draw_dense(300, 500);
    train_within(arrays, "num_round=1 max_depth=10 min_child_weight=10 nthread=1", 16);
    free_dense(arrays);
}
END_TEST

/* Two nodes for each row would take over 100 MB. */
START_TEST(trees_without_a_depth_limit_get_the_nodes_that_fit) {
    const gbt_arrays arrays = draw_dense(100000, 2);
    train_within(arrays, "num_round=1 max_depth=0 min_child_weight=100 nthread=1", 20);
    ck_assert_int_eq(try_borrowed(arrays, "num_round=1 max_depth=0 lambda=0 nthread=1", 20),
                     GBT_ERROR_MEMORY);
    ASSERT_CONTAINS(gbt_last_error(), "a tree outgrew the ");
    free_dense(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, bins_go_to_disk_only_when_they_must);
    tcase_add_loop_test(tests, the_need_that_a_refusal_states_is_the_least_that_works, 0, 4);
    tcase_add_test(tests, making_the_bins_counts_too);
    tcase_add_loop_test(tests, finished_trees_go_to_disk_when_they_must, 0, 2);
    tcase_add_test(tests, a_limit_on_the_process_binds_every_call_until_it_is_lifted);
    tcase_add_loop_test(tests, folds_leave_room_for_the_table_that_they_share, 0, 2);
    tcase_add_test(tests, evaluation_keeps_to_the_limit_too);
    tcase_add_test(tests, without_a_limit_the_machine_is_one);
    tcase_add_test(tests, the_pool_of_a_deep_tree_on_wide_data_is_bounded);
    tcase_add_test(tests, trees_without_a_depth_limit_get_the_nodes_that_fit);
}
