/* Mistakes in the use of NCCL are caught. One thread drives both ranks, so nothing is left to
 * timing. */
#include "collective/nccl/loader.h"
#include "sim/checks/scenario.h"
#include "sim/counts.h"

enum { RANKS = 2 };

static nccl_library nccl;

static struct {
    nccl_comm *comm;
    cudaStream_t stream;
    int *values;
} ranks[RANKS];

static nccl_result settle(int rank) {
    nccl_result state = NCCL_IN_PROGRESS;
    while (state == NCCL_IN_PROGRESS)
        require(nccl.get_async_error(ranks[rank].comm, &state) == NCCL_SUCCESS);
    return state;
}

static void begin_joining(int device_step) {
    nccl_id id;
    nccl_config config = {.size = sizeof config, .magic = NCCL_CONFIG_MAGIC};
    require(nccl_load(NULL, &nccl) == GBT_OK && nccl.get_unique_id(&id) == NCCL_SUCCESS);
    for (int rank = 0; rank < RANKS; rank++) {
        require_success(cudaSetDevice(rank * device_step));
        ranks[rank].stream = new_stream();
        ranks[rank].values = new_zeros(ranks[rank].stream);
        launch((const void *)increment, 1, (check_args){ranks[rank].values, false},
               ranks[rank].stream);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        require_success(cudaSetDevice(rank * device_step));
        require(nccl.init_rank(&ranks[rank].comm, RANKS, id, rank, &config) == NCCL_IN_PROGRESS);
    }
}

static void join(void) {
    begin_joining(1);
    require(settle(0) == NCCL_SUCCESS && settle(1) == NCCL_SUCCESS);
}

static void begin_sum(int rank, size_t count) {
    require(nccl.all_reduce(ranks[rank].values, ranks[rank].values, count, NCCL_TYPE_INT64,
                            NCCL_OPERATION_SUM, ranks[rank].comm,
                            ranks[rank].stream) == NCCL_IN_PROGRESS);
}

static void sum(int rank, size_t count) {
    begin_sum(rank, count);
    require(settle(rank) == NCCL_SUCCESS);
}

static int result_of(int rank) {
    require_success(cudaSetDevice(rank));
    return fetch_first(ranks[rank].values, ranks[rank].stream);
}

static void disagree_on_count(int variant, bool bug) {
    (void)variant;
    join();
    sum(0, 4);
    sum(1, bug ? 5 : 4);
    require(result_of(0) == 2 && result_of(1) == 2);
}

static void disagree_on_order(int variant, bool bug) {
    (void)variant;
    join();
    sum(0, 4);
    sum(0, 8);
    sum(1, bug ? 8 : 4);
    sum(1, bug ? 4 : 8);
    require(result_of(1) == 4 && result_of(0) == 4);
}

static void skip_a_call(int variant, bool bug) {
    (void)variant;
    sim.patience_ms = 1;
    join();
    sum(0, 4);
    if (!bug)
        sum(1, 4);
    require(result_of(0) == 2);
}

static void consume_in_progress(int variant, bool bug) {
    (void)variant;
    join();
    sum(1, 4);
    begin_sum(0, 4);
    require(bug || settle(0) == NCCL_SUCCESS);
    require(result_of(0) == 2);
}

static void sum_while_starting(int variant, bool bug) {
    (void)variant;
    begin_joining(1);
    require(bug || settle(0) == NCCL_SUCCESS);
    sum(0, 4);
}

/* The correct twin polls for the error, and aborts before it waits. */
static void block_on_a_dead_rank(int variant, bool bug) {
    (void)variant;
    sim.patience_ms = sim.dying_call = sim.dying_rank = 1;
    join();
    sum(0, 4);
    sum(1, 4);
    if (!bug) {
        while (settle(1) != NCCL_SYSTEM_ERROR)
            require(cudaStreamQuery(ranks[1].stream) == cudaErrorNotReady);
        require(nccl.abort(ranks[0].comm) == NCCL_SUCCESS);
    }
    require_success(cudaStreamSynchronize(ranks[0].stream));
}

static void free_while_joined(int variant, bool bug) {
    (void)variant;
    join();
    sum(1, 4);
    require(bug || nccl.abort(ranks[1].comm) == NCCL_SUCCESS);
    require_success(cudaFree(ranks[1].values));
}

static void destroy_unfinalized(int variant, bool bug) {
    (void)variant;
    join();
    for (int rank = 0; rank < RANKS; rank++)
        require(nccl.finalize(ranks[rank].comm) == NCCL_IN_PROGRESS);
    require(bug || settle(0) == NCCL_SUCCESS);
    require(nccl.destroy(ranks[0].comm) == NCCL_SUCCESS);
}

static void share_a_device(int variant, bool bug) {
    (void)variant;
    begin_joining(bug ? 0 : 1);
    require(settle(0) != NCCL_INVALID_USAGE);
}

static const struct {
    scenario *program;
    const char *report;
} mistakes[] = {
    {disagree_on_count, "the ranks disagree on allreduce 1"},
    {disagree_on_order, "the ranks disagree on allreduce 1"},
    {skip_a_call, "deadlock: cudaMemcpyAsync"},
    {consume_in_progress, "ncclInProgress was ignored"},
    {sum_while_starting, "ncclInProgress was ignored"},
    {block_on_a_dead_rank, "deadlock: cudaStreamSynchronize"},
    {free_while_joined, "cudaFree while device 1 has an unfinished NCCL collective"},
    {destroy_unfinalized, "unless ncclCommFinalize has completed"},
    {share_a_device, "wrong result"},
};

START_TEST(mistake_with_nccl) {
    assert_caught(mistakes[_i].program, 0, mistakes[_i].report);
}
END_TEST

START_TEST(collectives_are_counted) {
    join();
    sum(0, 5);
    sum(1, 5);
    ck_assert_int_eq(result_of(0), RANKS);
    ck_assert_int_eq(sim_host.collectives, RANKS);
    ck_assert_int_eq(sim_host.collective_bytes, sizeof(int64_t) * RANKS * 5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, collectives_are_counted);
    tcase_add_loop_test(tests, mistake_with_nccl, 0, COUNT_OF(mistakes));
}
