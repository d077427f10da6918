/* Ranks with simulated devices: sums through NCCL and through the host, and every way to fail. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "collective/collective.h"
#include "collective/nccl/abi.h"
#include "gpu/runtime/device.h"
#include "gpu/runtime/port.h"
#include "sim/control.h"
#include "sim/counts.h"
#include "support/support.h"

enum { RANKS = 4, ROUNDS = 3 };

typedef struct job {
    bool use_nccl, share_device;
    bool in_halves; /* each sum is a scatter and a gather */
    const char *nccl_path;
    int64_t count;
    int64_t lacking;                /* of that count in the first round, which spoils the sums */
    int failing_round;              /* if positive, rank 1 fails in this round */
    atomic_int begun, failed_ranks; /* the first counts the other ranks in that round */
} job;

static gbt_status sum(const job *work, communicator *comm, int64_t *values, int round) {
    if (!work->in_halves)
        return comm_allreduce(comm, values, work->count - (round == 1 ? work->lacking : 0),
                              "the histograms");
    TRY(comm_reduce_scatter(comm, values, work->count / comm_size(comm), "the histograms"));
    return comm_allgather_blocks(comm, values, work->count / comm_size(comm), "the splits");
}

/* The rounds are queued without waiting, so each sum must take its place in the stream. */
static gbt_status sum_rounds(job *work, communicator *comm, const gpu *device, int64_t *values,
                             int64_t *host) {
    size_t bytes = (size_t)work->count * sizeof *values;
    for (int64_t i = 0; i < work->count; i++)
        host[i] = i - comm_rank(comm);
    TRY(gpu_queue_copy(device, values, host, bytes, true));
    for (int round = 1; round <= ROUNDS; round++) {
        if (round == work->failing_round && comm_rank(comm) == 1) {
            while (work->lacking && work->begun < RANKS - 1)
                usleep(1000);
            usleep(work->lacking ? 100000 : 0);
            return FAIL(GBT_ERROR_DATA, "a label is missing");
        }
        work->begun += round == work->failing_round;
        TRY(sum(work, comm, values, round));
    }
    TRY(gpu_copy(device, host, values, bytes, false)); /* only an abort can end its wait */
    TRY(comm_wait_device(comm));
    int64_t size = comm_size(comm);
    for (int64_t i = 0; i < work->count; i++)
        if (host[i] != (size * i - size * (size - 1) / 2) * size * size)
            return FAIL(GBT_ERROR_DATA, "wrong sum at %lld", (long long)i);
    return GBT_OK;
}

static gbt_status run_on_device(void *context, communicator *comm) {
    job *work = context;
    gpu device;
    gpu_link own;
    device_link link;
    TRY(gpu_open(&device, work->share_device ? 0 : comm_rank(comm)));
    TRY(gpu_link_open(&own, &device, &link));
    int64_t *host = calloc((size_t)work->count + 1, sizeof *host);
    int64_t *values = GPU_ARRAY(&device, int64_t, work->count);
    gbt_status status = device.allocation;
    if (status == GBT_OK)
        status = comm_attach_device(comm, &link, work->use_nccl, work->nccl_path);
    if (status == GBT_OK)
        status = sum_rounds(work, comm, &device, values, host);
    status = comm_detach_device(comm, status);
    work->failed_ranks += status != GBT_OK;
    free(host);
    gpu_close(&device);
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

/* The second sum is too like the first for the ranks to meet, and yet has to connect them. */
START_TEST(a_failing_rank_frees_those_inside_nccl) {
    assert_fails(
        (job){.use_nccl = true, .count = SIM_LARGE_COLLECTIVE, .lacking = 1, .failing_round = 2},
        200, GBT_ERROR_DATA, "rank 1: a label is missing");
    ck_assert_int_gt(sim_host.threads, RANKS);
}
END_TEST

START_TEST(a_rank_out_of_memory_frees_the_others) {
    sim.failing_allocation = 1 + _i;
    assert_fails((job){.use_nccl = true, .count = 10}, 200, GBT_ERROR_MEMORY, "out of memory");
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

/* Only connecting takes a thread, unless the environment asks NCCL not to block. */
START_TEST(a_sum_starts_no_thread) {
    ck_assert_int_eq(_i ? setenv("NCCL_COMM_BLOCKING", "0", 1) : unsetenv("NCCL_COMM_BLOCKING"), 0);
    assert_succeeds((job){.use_nccl = true, .count = 10}, RANKS);
    ck_assert_int_eq(sim_host.threads, RANKS * (_i ? 1 + 2 + ROUNDS : 1));
}
END_TEST

static gbt_status start_alone(void *context, communicator *comm) {
    nccl_id unused;
    if (comm_rank(comm) != 1)
        return run_on_device(context, comm);
    TRY(comm_broadcast(comm, &unused, sizeof unused, "the start of NCCL"));
    return ((job *)context)->failing_round ? FAIL(GBT_ERROR_DEVICE, "no link") : GBT_OK;
}

/* The other ranks' starts never return, and are left behind. */
START_TEST(a_rank_that_never_starts_frees_the_others) {
    job work = {.use_nccl = true, .count = 10, .failing_round = _i};
    ck_assert_int_eq(run_ranks(RANKS, _i ? 200 : 1, start_alone, &work),
                     _i ? GBT_ERROR_DEVICE : GBT_ERROR_COLLECTIVE);
    ASSERT_CONTAINS(failure_message(), _i ? "rank 1: no link" : "seconds in the start of NCCL");
    ck_assert_int_eq(work.failed_ranks, RANKS - 1);
    ck_assert_int_eq(sim_live_allocations(), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, nccl_sums, 0, 2);
    tcase_add_loop_test(tests, ranks_share_a_device_through_the_host, 0, 2);
    tcase_add_loop_test(tests, a_scatter_and_a_gather_make_a_sum, 0, 4);
    tcase_add_test(tests, one_rank_needs_no_nccl);
    tcase_add_test(tests, a_missing_nccl_fails_all_ranks);
    tcase_add_loop_test(tests, a_failing_rank_frees_the_others, 0, 4);
    tcase_add_test(tests, a_failing_rank_frees_those_inside_nccl);
    tcase_add_loop_test(tests, a_rank_out_of_memory_frees_the_others, 0, RANKS);
    tcase_add_loop_test(tests, an_error_in_nccl_names_the_rank, 0, 2);
    tcase_add_test(tests, a_silent_death_times_out);
    tcase_add_loop_test(tests, a_sum_starts_no_thread, 0, 2);
    tcase_add_loop_test(tests, a_rank_that_never_starts_frees_the_others, 0, 2);
}
