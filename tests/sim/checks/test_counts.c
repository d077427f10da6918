/* The counters give what can be worked out by hand for two warps. */
#include "sim/checks/scenario.h"
#include "sim/counts.h"

static sim_kernel_counts count_launch(const void *kernel, const char *name, unsigned blocks,
                                      int stride, int repeats) {
    sim.count = 1;
    cudaStream_t stream = new_stream();
    stride_args args = {new_zeros(stream), stride, repeats};
    sim_reset_counts();
    require_success(cudaLaunchKernel(kernel, (dim3){blocks, 1, 1}, (dim3){THREADS, 1, 1},
                                     (void *[]){&args}, VALUES * sizeof(int), stream));
    require_success(cudaStreamSynchronize(stream));
    return sim_counted(name);
}

#define COUNT_BLOCKS(kernel, ...) count_launch((const void *)(kernel), #kernel, __VA_ARGS__)
#define COUNT(kernel, ...) COUNT_BLOCKS(kernel, 1, __VA_ARGS__)

START_TEST(sectors_follow_the_stride) {
    static const int strides[] = {0, 1, 2, 8, 16}, sectors_of_warp[] = {1, 4, 8, 32, 32};
    sim.seed = _i;
    const sim_kernel_counts counts = COUNT(read_global, strides[_i], 1);
    ck_assert_int_eq(counts.launches, 1);
    ck_assert_int_eq(counts.global_requests, 2);
    ck_assert_int_eq(counts.sectors, 2 * sectors_of_warp[_i]);
    ck_assert_int_eq(counts.sectors_read, _i == 0 ? 1 : counts.sectors);
    ck_assert_int_eq(counts.sectors_written + counts.shared_requests + counts.global_atomics, 0);
}
END_TEST

START_TEST(a_sector_is_requested_often_and_read_once) {
    const sim_kernel_counts counts = COUNT(read_global, 8, 3);
    ck_assert_int_eq(counts.global_requests, 2 * 3);
    ck_assert_int_eq(counts.sectors, THREADS * 3);
    ck_assert_int_eq(counts.sectors_read, THREADS);
}
END_TEST

START_TEST(a_vector_is_one_request) {
    const sim_kernel_counts counts = COUNT(copy_vectors, 0, 0);
    ck_assert_int_eq(counts.global_requests, 2 * 2);
    ck_assert_int_eq(counts.sectors, 2 * THREADS / 2);
    ck_assert(counts.sectors_read == THREADS / 2 && counts.sectors_written == THREADS / 2);
}
END_TEST

START_TEST(stores_conflict_and_broadcasts_do_not) {
    static const int strides[] = {1, 2, 3, 8, 32}, passes[] = {1, 2, 1, 8, 32};
    const sim_kernel_counts counts = COUNT(write_shared, strides[_i], 0);
    ck_assert_int_eq(counts.shared_requests, 1 + 2);
    ck_assert_int_eq(counts.bank_conflicts, passes[_i] - 1);
    ck_assert_int_eq(counts.atomic_conflicts, 0);
}
END_TEST

START_TEST(shared_atomics_conflict_even_on_one_word) {
    static const int strides[] = {1, 4, 33, 0}, passes[] = {1, 4, 1, 32};
    const sim_kernel_counts counts = COUNT(add_shared, strides[_i], 5);
    ck_assert_int_eq(counts.shared_atomics, THREADS * 5);
    ck_assert_int_eq(counts.shared_requests, 2 * 5);
    ck_assert_int_eq(counts.atomic_conflicts, 2 * 5 * (passes[_i] - 1));
    ck_assert_int_eq(counts.bank_conflicts + counts.global_atomics, 0);
}
END_TEST

START_TEST(a_global_atomic_reads_and_writes) {
    const sim_kernel_counts counts = COUNT(add_global, 1, 3);
    ck_assert_int_eq(counts.global_atomics, THREADS * 3);
    ck_assert_int_eq(counts.sectors, 3 * THREADS / 8);
    ck_assert(counts.sectors_read == THREADS / 8 && counts.sectors_written == THREADS / 8);
    ck_assert_int_eq(sim_counted(NULL).global_atomics, THREADS * 3);
    ck_assert_int_eq(sim_counted("add_shared").launches, 0);
}
END_TEST

/* One block has a chain of 10 shuffles, a barrier and 10 more, and one step of work for each warp
 * at the barrier. A T4's multiprocessor runs 16 blocks at once. */
START_TEST(a_span_is_that_of_the_chains_which_cannot_overlap) {
    enum { CHAIN = 21 * SIM_STEP_CYCLES, WORK = 22 };
    static const struct {
        int blocks, working, turns, busy_turns;
    } grids[] = {{1, 1, 1, 1},   {3, 3, 1, 3},     {64, 1, 1, 1},
                 {64, 64, 1, 4}, {128, 128, 2, 8}, {200, 4, 1, 4}};
    sim.multiprocessors = 4;
    sim.seed = _i;
    const sim_kernel_counts counts =
        COUNT_BLOCKS(shuffle_in_turns, grids[_i].blocks, grids[_i].working, 10);
    ck_assert_int_eq(counts.work, grids[_i].working * WORK);
    ck_assert_int_eq(counts.span, grids[_i].turns * CHAIN);
    ck_assert_int_eq(counts.busy, grids[_i].busy_turns * CHAIN);
    ck_assert_double_eq(sim_busy_share(counts), grids[_i].busy_turns / (4.0 * grids[_i].turns));
}
END_TEST

/* Each of a warp's 5 requests takes 32 sectors, or 32 passes. Of three blocks, one multiprocessor
 * gets two. */
START_TEST(a_span_is_the_work_of_the_busiest_multiprocessor) {
    enum { BLOCK_WORK = 2 * 5 * 32 };
    const sim_kernel_counts counts =
        _i ? COUNT_BLOCKS(add_global, 3, 8, 5) : COUNT_BLOCKS(add_shared, 3, 0, 5);
    ck_assert_int_eq(counts.work, 3 * BLOCK_WORK);
    ck_assert_int_eq(counts.span, 2 * BLOCK_WORK);
    ck_assert_double_eq(sim_busy_share(counts), 0.75);
}
END_TEST

START_TEST(waits_and_copies_are_counted) {
    sim.eager = _i;
    cudaStream_t stream = new_stream();
    cudaEvent_t event;
    void *pinned;
    require_success(cudaMallocHost(&pinned, 24));
    require_success(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    int *values = new_zeros(stream);
    require_success(cudaMemcpyAsync(values, pinned, 24, cudaMemcpyHostToDevice, stream));
    require_success(cudaEventRecord(event, stream));
    launch((const void *)increment, 1, (check_args){values, false}, stream);
    require_success(cudaEventSynchronize(event));
    ck_assert(sim_host.waits == 1 && sim_host.stalls == 0);
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        continue;
    require_success(cudaStreamSynchronize(stream));
    ck_assert(sim_host.waits == 2 && sim_host.stalls == 1);
    (void)fetch_first(values, stream);
    const sim_host_counts expected = {.waits = 3,
                                      .stalls = 2,
                                      .copies = 2,
                                      .bytes_to_device = 24,
                                      .bytes_to_host = 4,
                                      .pageable_bytes = 4,
                                      .bytes_to_each = {24},
                                      .fills = 1,
                                      .filled_bytes = VALUES * sizeof(int)};
    ck_assert(memcmp(&sim_host, &expected, sizeof expected) == 0);
    require_success(cudaEventDestroy(event));
}
END_TEST

void add_tests(TCase *tests) {
    if (SIM_SEES_ACCESSES) {
        tcase_add_loop_test(tests, sectors_follow_the_stride, 0, 5);
        tcase_add_test(tests, a_sector_is_requested_often_and_read_once);
        tcase_add_test(tests, a_vector_is_one_request);
        tcase_add_loop_test(tests, stores_conflict_and_broadcasts_do_not, 0, 5);
    }
    tcase_add_loop_test(tests, shared_atomics_conflict_even_on_one_word, 0, 4);
    tcase_add_test(tests, a_global_atomic_reads_and_writes);
    tcase_add_loop_test(tests, a_span_is_that_of_the_chains_which_cannot_overlap, 0, 6);
    tcase_add_loop_test(tests, a_span_is_the_work_of_the_busiest_multiprocessor, 0, 2);
    tcase_add_loop_test(tests, waits_and_copies_are_counted, 0, 2);
}
