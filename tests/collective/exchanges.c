/* Exchanges of sizes from nothing to several of a transport's bufferfuls, with known results. */
#include "collective/exchanges.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"
#include "collective/collective.h"

static const int64_t counts[] = {0, 1, 7, 2001, 110003};

/* Large enough that sums wrap. */
static int64_t value_of(int64_t factor, int64_t index) {
    return (int64_t)((uint64_t)factor * ((uint64_t)(index + 1) * 0x9E3779B97F4A7C15U));
}

static void fill(int64_t *values, int64_t count, int64_t factor) {
    for (int64_t i = 0; i < count; i++)
        values[i] = value_of(factor, i);
}

static gbt_status expect(const int64_t *values, int64_t first, int64_t count, int64_t factor,
                         const char *what) {
    for (int64_t i = first; i < first + count; i++)
        if (values[i] != value_of(factor, i))
            return FAIL(GBT_ERROR_DATA, "wrong %s of %lld values", what, (long long)count);
    return GBT_OK;
}

static gbt_status check_blocks(communicator *comm, int64_t *values, int64_t count) {
    const int64_t size = comm_size(comm), own = comm_rank(comm), all = size * (size + 1) / 2;
    fill(values, count, own + 1);
    TRY(comm_allreduce(comm, values, count, "a sum"));
    TRY(expect(values, 0, count, all, "sum"));
    fill(values, size * count, own + 1);
    TRY(comm_reduce_scatter(comm, values, count, "a scatter"));
    TRY(expect(values, own * count, count, all, "scatter"));
    fill(values, size * count, own + 1);
    TRY(comm_allgather_blocks(comm, values, count, "a gather"));
    for (int32_t rank = 0; rank < size; rank++)
        TRY(expect(values, rank * count, count, rank + 1, "gather"));
    for (int32_t root = 0; root < size; root++) {
        fill(values, count, own + 1);
        TRY(comm_broadcast_from(comm, root, values, (size_t)count * sizeof *values, "a broadcast"));
        TRY(expect(values, 0, count, root + 1, "broadcast"));
    }
    return GBT_OK;
}

/* Rank 0's part is empty, and few are whole words. */
static gbt_status check_parts(communicator *comm, int64_t *values, int64_t count) {
    gathered all = {0};
    memset(values, comm_rank(comm), (size_t)(comm_rank(comm) * count));
    gbt_status status = comm_gather_parts(comm, values, comm_rank(comm) * count, &all, "parts");
    for (int64_t rank = 0, at = 0; status == GBT_OK && rank < comm_size(comm); rank++)
        for (int64_t end = at + rank * count; status == GBT_OK && at < end; at++)
            if (all.start[rank + 1] != end || all.bytes[at] != rank)
                status = FAIL(GBT_ERROR_DATA, "wrong part of rank %lld", (long long)rank);
    gathered_free(&all);
    return status;
}

static gbt_status check_all(void *context, communicator *comm) {
    (void)context;
    gbt_status status = GBT_OK;
    for (size_t i = 0; status == GBT_OK && i < COUNT_OF(counts); i++) {
        int64_t *values = calloc((size_t)(comm_size(comm) * counts[i]) + 1, sizeof *values);
        status = check_blocks(comm, values, counts[i]);
        if (status == GBT_OK)
            status = check_parts(comm, values, counts[i]);
        free(values);
    }
    return status;
}

static gbt_status check_numbers(void *cluster, communicator *comm) {
    const int32_t worker = comm_rank(cluster), workers = comm_size(cluster);
    if (comm_size(comm) != workers * (workers + 1) / 2 || comm_local_size(comm) != worker + 1 ||
        comm_rank(comm) != worker * (worker + 1) / 2 + comm_local_rank(comm))
        return FAIL(GBT_ERROR_DATA, "wrong numbers");
    const traffic before = comm_traffic(comm);
    int64_t values[64] = {0};
    TRY(comm_allreduce(comm, values, comm_size(comm), "counting"));
    const traffic after = comm_traffic(comm);
    if (after.calls != before.calls + 1 ||
        after.bytes != before.bytes + 16 * (int64_t)(comm_size(comm) - 1))
        return FAIL(GBT_ERROR_DATA, "wrong traffic");
    return check_all(NULL, comm);
}

static gbt_status check_own_ranks(communicator *comm) {
    const rank_threads_plan plan = {{comm, comm_rank(comm) + 1, 200, 0}, .caller_leads = true};
    rank_threads *threads;
    TRY(rank_threads_start(&threads, &plan));
    TRY(rank_threads_run(&threads, check_numbers, comm));
    return rank_threads_stop(&threads);
}

bool check_exchanges(gbt_comm *comm, const void *unused) {
    (void)unused;
    gbt_status status = check_all(NULL, comm);
    if (status == GBT_OK)
        status = check_own_ranks(comm);
    if (comm_conclude(comm, status, "the exchanges") == GBT_OK)
        return true;
    (void)fprintf(stderr, "rank %d: %s\n", comm_rank(comm), failure_message());
    return false;
}
