/* What ranks send each other to grow a tree, on the CPU and on simulated GPUs. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { RANKS = 4, HISTOGRAM_BYTES_PER_FEATURE = 256 * 16 };

static const char *const ranks[] = {"workers=4", "device=cuda:all"};

static gbt_training_summary sent(gbt_arrays arrays, const char *keys, int layout,
                                 const char *sums) {
    char more[KEYS_SIZE];
    (void)snprintf(more, sizeof more, "%s histogram_sums=%s", ranks[layout], sums);
    return assert_same_model(arrays, keys, more, (gbt_training){0});
}

/* A full tree of depth 4 searches 15 nodes: the root and one child of each other pair travel. */
START_TEST(only_smaller_children_travel) {
    enum { COLUMNS = 8 };
    const gbt_arrays arrays = draw_dense(2000, COLUMNS);
    const int64_t bytes = sent(arrays, "num_round=1 max_depth=4", _i, "auto").collective_bytes;
    const int64_t ring = COLUMNS * HISTOGRAM_BYTES_PER_FEATURE * 2 * (RANKS - 1) / RANKS;
    ck_assert_int_eq(bytes / ring, 8);
    free_dense(arrays);
}
END_TEST

/* On the CPU, three of the four histograms are packed too, into half their size. */
START_TEST(wide_data_sends_about_half) {
    const char *keys = "num_round=1 max_depth=3";
    const gbt_arrays arrays = draw_dense(400, 130);
    const int64_t whole = sent(arrays, keys, _i, "allreduce").collective_bytes;
    const int64_t scattered = sent(arrays, keys, _i, "auto").collective_bytes;
    const int64_t least = _i == 0 ? whole / 2 * 5 / 8 : whole / 2;
    ck_assert_int_lt(scattered, least * 11 / 10);
    ck_assert_int_gt(scattered, least);
    free_dense(arrays);
}
END_TEST

/* Narrow data, a tree's narrow sample of wide data, and a feature that has most of the bins. */
START_TEST(one_call_a_level_where_scattering_saves_nothing) {
    static const struct {
        int64_t rows, columns;
        int layout;
        const char *keys;
    } cases[] = {{400, 15, 0, "num_round=1 max_depth=2"},
                 {400, 100, 1, "num_round=1 max_depth=2"},
                 {400, 200, 0, "num_round=1 max_depth=2 colsample_bytree=0.07"},
                 {40000, 1, 0, "num_round=1 max_depth=2 max_bin=40000"}};
    const gbt_arrays arrays = draw_dense(cases[_i].rows, cases[_i].columns);
    const int layout = cases[_i].layout;
    const int64_t calls = sent(arrays, cases[_i].keys, layout, "auto").collective_calls;
    ck_assert_int_eq(calls, sent(arrays, cases[_i].keys, layout, "allreduce").collective_calls);
    ck_assert_int_eq(calls + 2, sent(arrays, cases[_i].keys, layout, "scatter").collective_calls);
    free_dense(arrays);
}
END_TEST

/* Four of these histograms fill an exchange, and the last level has eight. With pages, a level
 * is one batch. */
START_TEST(a_large_level_is_scattered_in_pieces) {
    const char *keys = "num_round=1 max_depth=5";
    const gbt_arrays arrays = draw_dense(300, 2000);
    const int64_t calls =
        assert_same_model(arrays, keys, "workers=2 page_rows=300", (gbt_training){0})
            .collective_calls;
    const char *whole = "workers=2 page_rows=300 histogram_sums=allreduce";
    ck_assert_int_gt(
        calls, assert_same_model(arrays, keys, whole, (gbt_training){0}).collective_calls + 5);
    free_dense(arrays);
}
END_TEST

/* Most ranks own no feature, and only one can list the categories. */
START_TEST(more_ranks_than_features) {
    enum { ROWS = 600 };
    gbt_arrays arrays = draw_dense(ROWS, 2);
    float *x = (float *)arrays.features.values;
    for (int i = 0; i < 2 * ROWS; i += 2)
        x[i] = (float)((int)(x[i] * 40) * 7 % 40);
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = 1;
    const char *keys = "num_round=2 max_leaves=9 grow_policy=lossguide min_data_in_leaf=7 "
                       "monotone_constraints=(0,1) max_cat_threshold=5";
    sent(arrays, keys, 1, "scatter");
    assert_same_model(arrays, keys, "workers=64 histogram_sums=scatter", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

typedef struct worker {
    gbt_params *params;
    gbt_dataset *data;
    gbt_model *model;
} worker;

static void *train_worker(void *argument) {
    worker *self = argument;
    const gbt_training training = {.params = self->params, .data = self->data};
    return gbt_train(&training, &self->model, NULL) == GBT_OK ? self : NULL;
}

/* Left to itself, the GPU would assume full levels, scatter, and keep more histograms. In the
 * last two cases the CPU scatters too. */
START_TEST(unlike_workers_take_the_same_steps) {
    enum { HALF = 100, COLUMNS = 3 };
    const char *keys = _i % 2 ? "num_round=1 max_leaves=12 grow_policy=lossguide"
                              : "num_round=1 max_depth=6 min_child_weight=15";
    const char *own[] = {_i < 2 ? "max_cached_hist_node=20" : "histogram_sums=scatter",
                         "device=cuda histogram_sums=scatter"};
    const gbt_arrays all = draw_dense(2L * HALF, COLUMNS);
    gbt_comm *comms[2];
    worker workers[2];
    pthread_t threads[2];
    ASSERT_OK(gbt_comm_create_threads(NULL, NULL, 2, comms));
    for (int64_t m = 0; m < 2; m++) {
        const gbt_arrays part =
            dense(all.features.values + m * HALF * COLUMNS, all.labels + m * HALF, HALF, COLUMNS);
        workers[m].params = params_from(keys, own[m]);
        ASSERT_OK(gbt_params_set_comm(workers[m].params, comms[m]));
        ASSERT_OK(gbt_dataset_create(&part, &workers[m].data));
        ck_assert_int_eq(pthread_create(&threads[m], NULL, train_worker, &workers[m]), 0);
    }
    char *plain = take_json(fit(all, keys));
    for (int m = 0; m < 2; m++) {
        void *trained;
        ck_assert(pthread_join(threads[m], &trained) == 0 && trained);
        char *model = take_json(workers[m].model);
        ck_assert(strcmp(model, plain) == 0);
        free(model);
        gbt_dataset_free(workers[m].data);
        gbt_params_free(workers[m].params);
    }
    gbt_comm_free(comms[0]);
    gbt_comm_free(comms[1]);
    free(plain);
    free_dense(all);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_smaller_children_travel, 0, 2);
    tcase_add_loop_test(tests, wide_data_sends_about_half, 0, 2);
    tcase_add_loop_test(tests, one_call_a_level_where_scattering_saves_nothing, 0, 4);
    tcase_add_test(tests, a_large_level_is_scattered_in_pieces);
    tcase_add_test(tests, more_ranks_than_features);
    tcase_add_loop_test(tests, unlike_workers_take_the_same_steps, 0, 4);
}
