/* A simulated GPU that can't hold its rows streams them, and gives the CPU's bytes. */
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "sim/control.h"
#include "support/fit.h"

enum { MEBIBYTE = 1 << 20 };

/* From the first round's end on, any allocation would fail. */
static bool note_use(void *used, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round, (void)scores, (void)count;
    size_t unused, total;
    ck_assert_int_eq(cudaMemGetInfo(&unused, &total), cudaSuccess);
    *(int64_t *)used = (int64_t)(total - unused);
    sim.failing_allocation = 1;
    return true;
}

/* Returns the bytes that training took. */
static int64_t train_on_gpu(gbt_arrays arrays, const char *keys, const char *more) {
    int64_t used;
    assert_same_model(arrays, keys, more, (gbt_training){.on_round = note_use, .context = &used});
    ck_assert_int_eq(sim.failing_allocation, 1);
    ck_assert_int_eq(sim_live_allocations(), 0);
    sim.failing_allocation = 0;
    return used;
}

/* With half, some pages stay on the device. */
START_TEST(a_quarter_or_half_of_the_memory_is_enough) {
    const char *keys = "num_round=1 max_depth=2 max_bin=64 eval_train=1";
    const gbt_arrays arrays = draw_dense(20000, 28);
    sim.memory = train_on_gpu(arrays, keys, "device=cuda") / (_i ? 2 : 4);
    ck_assert_int_gt(train_on_gpu(arrays, keys, "device=cuda"), sim.memory * 3 / 4);
    free_dense(arrays);
}
END_TEST

/* Lazy streams expose a kernel that doesn't wait for its page, and eager copies a page that doesn't
 * wait for the kernels on its buffer. */
START_TEST(copies_and_kernels_wait_for_each_other) {
    const gbt_arrays arrays = draw_dense(1000, 5);
    sim.eager_copies = _i;
    train_on_gpu(arrays, "num_round=2 max_depth=3", "device=cuda page_rows=150");
    free_dense(arrays);
}
END_TEST

/* The last rows have most of the entries. So their pages have fewer rows, and the last of four GPUs
 * has to page where average rows would fit. */
START_TEST(uneven_sparse_rows) {
    enum { ROWS = 6000, COLUMNS = 60, FULL_ROWS = 1000 };
    static int64_t row_start[ROWS + 1];
    static int32_t index[ROWS * COLUMNS];
    const gbt_arrays drawn = draw_dense(ROWS, COLUMNS);
    for (int32_t row = 0, at = 0; row < ROWS; row_start[++row] = at)
        for (int32_t column = 0; column < COLUMNS; column++)
            if (column == 0 || column == row % COLUMNS || row >= ROWS - FULL_ROWS)
                index[at++] = column;
    gbt_arrays arrays = drawn;
    arrays.features.row_start = row_start;
    arrays.features.index = index;
    const char *keys = "num_round=1 max_depth=3 max_bin=16";
    sim.memory = train_on_gpu(arrays, keys, "device=cuda") / 2;
    train_on_gpu(arrays, keys, "device=cuda");
    assert_same_model(arrays, keys, "device=cuda:all", (gbt_training){0});
    free_dense(drawn);
}
END_TEST

START_TEST(a_refusal_states_a_need_that_is_enough) {
    const gbt_arrays arrays = draw_dense(120000, 1);
    sim.memory = MEBIBYTE / 2;
    assert_refused(arrays, "num_round=1 max_depth=1 device=cuda", GBT_ERROR_MEMORY,
                   "on cuda:0 even with its bins streamed from the host, and 0.5M is free");
    ck_assert_int_eq(sim_live_allocations(), 0);
    sim.memory = mebibytes_needed() * MEBIBYTE;
    ck_assert_int_eq(sim.memory, 2L * MEBIBYTE);
    train_on_gpu(arrays, "num_round=1 max_depth=1", "device=cuda");
    free_dense(arrays);
}
END_TEST

/* Two nodes for each row would take 8 MB. */
START_TEST(trees_without_a_depth_limit_get_the_nodes_that_fit) {
    const gbt_arrays arrays = draw_dense(20000, 1);
    sim.memory = 4L * MEBIBYTE;
    train_on_gpu(arrays, "num_round=1 max_depth=0 max_bin=16 valid_fraction=0.1", "device=cuda");
    free_dense(arrays);
}
END_TEST

START_TEST(a_tree_that_outgrows_its_nodes_is_an_error) {
    enum { ROWS = 16384 };
    static float x[4 * ROWS], y[ROWS];
    for (int row = 0; row < ROWS; row++) {
        for (int digit = 0; digit < 4; digit++)
            x[4 * row + digit] = (float)(row >> 4 * digit & 15);
        y[row] = (float)row;
    }
    sim.memory = 4L * MEBIBYTE;
    assert_refused(dense(x, y, ROWS, 4), EXACT " max_depth=0 device=cuda", GBT_ERROR_MEMORY,
                   "a tree outgrew the ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_quarter_or_half_of_the_memory_is_enough, 0, 2);
    tcase_add_loop_test(tests, copies_and_kernels_wait_for_each_other, 0, 2);
    tcase_add_test(tests, uneven_sparse_rows);
    tcase_add_test(tests, a_refusal_states_a_need_that_is_enough);
    tcase_add_test(tests, trees_without_a_depth_limit_get_the_nodes_that_fit);
    tcase_add_test(tests, a_tree_that_outgrows_its_nodes_is_an_error);
}
