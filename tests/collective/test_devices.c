/* Ranks with simulated devices: sums through NCCL and through the host, and every way to fail. */
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "collective/collective.h"
#include "sim/control.h"
#include "support/support.h"

enum { RANKS = 4, ROUNDS = 3 };

typedef struct job {
    bool use_nccl, share_device;
    bool in_halves; /* each sum is a scatter and a gather */
    const char *nccl_path;
    int64_t count;
    int failing_round; /* if positive, rank 1 fails in this round */
    atomic_int failed_ranks;
} job;

static gbt_status check(cudaError_t error) {
    return error == cudaSuccess ? GBT_OK : FAIL(GBT_ERROR_DEVICE, "%s", cudaGetErrorString(error));
}

static gbt_status copy(void *stream, void *to, const void *from, size_t bytes, bool to_device) {
    TRY(check(cudaMemcpyAsync(
        to, from, bytes, to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream)));
    return check(cudaStreamSynchronize(stream));
}

static gbt_status poll_stream(void *stream, bool *idle) {
    cudaError_t state = cudaStreamQuery(stream);
    *idle = state == cudaSuccess;
    return state == cudaErrorNotReady ? GBT_OK : check(state);
}

static gbt_status sum(const job *work, communicator *comm, int64_t *values) {
    if (!work->in_halves)
        return comm_allreduce(comm, values, work->count, "the histograms");
    TRY(comm_reduce_scatter(comm, values, work->count / comm_size(comm), "the histograms"));
    return comm_allgather_blocks(comm, values, work->count / comm_size(comm), "the splits");
}

/* The rounds are queued without waiting, so each sum must take its place in the stream. */
static gbt_status sum_rounds(const job *work, communicator *comm, cudaStream_t stream,
                             int64_t *values, int64_t *host) {
    size_t bytes = (size_t)work->count * sizeof *values;
    for (int64_t i = 0; i < work->count; i++)
        host[i] = i - comm_rank(comm);
    TRY(check(cudaMemcpyAsync(values, host, bytes, cudaMemcpyHostToDevice, stream)));
    for (int round = 1; round <= ROUNDS; round++) {
        if (round == work->failing_round && comm_rank(comm) == 1)
            return FAIL(GBT_ERROR_DATA, "a label is missing");
        TRY(sum(work, comm, values));
    }
    TRY(comm_wait_device(comm, "the tree"));
    TRY(copy(stream, host, values, bytes, false));
    int64_t size = comm_size(comm);
    for (int64_t i = 0; i < work->count; i++)
        if (host[i] != (size * i - size * (size - 1) / 2) * size * size)
            return FAIL(GBT_ERROR_DATA, "wrong sum at %lld", (long long)i);
    return GBT_OK;
}

static gbt_status run_on_device(void *context, communicator *comm) {
    job *work = context;
    cudaStream_t stream;
    void *values = NULL;
    TRY(check(cudaSetDevice(work->share_device ? 0 : comm_rank(comm))));
    TRY(check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
    int64_t *host = calloc((size_t)work->count + 1, sizeof *host);
    device_link link = {stream, stream, copy, poll_stream};
    gbt_status status = check(cudaMalloc(&values, (size_t)work->count * sizeof *host));
    if (status == GBT_OK)
        status = comm_attach_device(comm, &link, work->use_nccl, work->nccl_path);
    if (status == GBT_OK)
        status = sum_rounds(work, comm, stream, values, host);
    status = comm_detach_device(comm, status);
    work->failed_ranks += status != GBT_OK;
    free(host);
    TRY(check(cudaFree(values)));
    return status;
}

static void assert_succeeds(job work, int32_t ranks) {
    ck_assert_msg(run_ranks(ranks, 200, run_on_device, &work) == GBT_OK, "%s", failure_message());
    ck_assert_int_eq(sim_live_allocations(), 0);
}

static void assert_fails(job work, double timeout, gbt_status status, const char *message) {
    ck_assert_int_eq(run_ranks(RANKS, timeout, run_on_device, &work), status);
    ASSERT_CONTAINS(failure_message(), message);
    ck_assert_int_eq(work.failed_ranks, RANKS);
    ck_assert_int_eq(sim_live_allocations(), 0);
}

START_TEST(nccl_sums) {
    sim.eager = _i;
    for (int32_t ranks = 2; ranks <= RANKS; ranks++)
        assert_succeeds((job){.use_nccl = true, .count = 1001}, ranks);
    assert_succeeds((job){.use_nccl = true, .count = 0}, RANKS);
}
END_TEST

START_TEST(ranks_share_a_device_through_the_host) {
    sim.eager = _i;
    assert_succeeds((job){.share_device = true, .count = 1001}, 7);
    assert_succeeds((job){.share_device = true, .count = (1 << 21) + 5}, 2);
}
END_TEST

START_TEST(a_scatter_and_a_gather_make_a_sum) {
    sim.eager = _i % 2;
    assert_succeeds((job){.use_nccl = _i / 2, .in_halves = true, .count = 1002}, 3);
    if (_i == 0)
        assert_succeeds((job){.in_halves = true, .count = (1 << 21) + 6}, 2);
}
END_TEST

START_TEST(one_rank_needs_no_nccl) {
    assert_succeeds((job){.use_nccl = true, .nccl_path = "./absent.so", .count = 10}, 1);
}
END_TEST

START_TEST(a_missing_nccl_fails_all_ranks) {
    assert_fails((job){.use_nccl = true, .nccl_path = "./absent.so", .count = 10}, 200,
                 GBT_ERROR_DEVICE, "./absent.so");
}
END_TEST

START_TEST(a_failing_rank_frees_the_others) {
    sim.eager = _i % 2;
    for (int round = 1; round <= ROUNDS; round++)
        assert_fails((job){.use_nccl = _i / 2, .count = 10, .failing_round = round}, 200,
                     GBT_ERROR_DATA, "rank 1: a label is missing");
}
END_TEST

START_TEST(a_rank_out_of_memory_frees_the_others) {
    sim.failing_allocation = 1 + _i;
    assert_fails((job){.use_nccl = true, .count = 10}, 200, GBT_ERROR_DEVICE, "out of memory");
}
END_TEST

START_TEST(an_error_in_nccl_names_the_rank) {
    sim.eager = _i;
    sim.dying_rank = sim.dying_call = 2;
    assert_fails((job){.use_nccl = true, .count = 10}, 200, GBT_ERROR_DEVICE,
                 "rank 2: NCCL failed in");
}
END_TEST

START_TEST(a_silent_death_times_out) {
    sim.dying_rank = sim.dying_call = sim.dies_silently = 1;
    /* On a busy machine the time may run out at an earlier step than the wait for the tree. */
    assert_fails((job){.use_nccl = true, .count = 10}, 0.2, GBT_ERROR_COLLECTIVE,
                 "timed out after 0.2 seconds in the ");
}
END_TEST

static gbt_status poll_busy(void *context, bool *idle) {
    (void)context;
    *idle = false;
    return GBT_OK;
}

static gbt_status wait_in_vain(void *context, communicator *comm) {
    (void)context;
    TRY(comm_attach_device(comm, &(device_link){.poll = poll_busy}, false, NULL));
    return comm_detach_device(comm, comm_wait_device(comm, "the metrics"));
}

START_TEST(a_stuck_device_names_the_step) {
    ck_assert_int_eq(run_ranks(1, 0.01, wait_in_vain, NULL), GBT_ERROR_COLLECTIVE);
    ASSERT_CONTAINS(failure_message(), "timed out after 0.01 seconds in the metrics");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, nccl_sums, 0, 2);
    tcase_add_loop_test(tests, ranks_share_a_device_through_the_host, 0, 2);
    tcase_add_loop_test(tests, a_scatter_and_a_gather_make_a_sum, 0, 4);
    tcase_add_test(tests, one_rank_needs_no_nccl);
    tcase_add_test(tests, a_missing_nccl_fails_all_ranks);
    tcase_add_loop_test(tests, a_failing_rank_frees_the_others, 0, 4);
    tcase_add_loop_test(tests, a_rank_out_of_memory_frees_the_others, 0, RANKS);
    tcase_add_loop_test(tests, an_error_in_nccl_names_the_rank, 0, 2);
    tcase_add_test(tests, a_silent_death_times_out);
    tcase_add_test(tests, a_stuck_device_names_the_step);
}
