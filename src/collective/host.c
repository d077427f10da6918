/* The operations on host memory. Threads read and write each other's buffers directly, and the
 * first of them then carries the result to the job's other workers. */
#include <math.h>

#include "collective/communicator.h"

enum { CHUNK = 2048 }; /* values summed at a time, which stay in the first-level cache */

/* Sums a range of values into the buffer of rank `to`. */
static void sum_into(const barrier_call *calls, int32_t ranks, int32_t to, int64_t first,
                     int64_t count) {
    for (int32_t rank = 0; rank < ranks; rank++)
        if (rank != to)
            add_values((uint64_t *)calls[to].data + first,
                       (const uint64_t *)calls[rank].data + first, count);
}

static void sum_part(const barrier_call *calls, int32_t ranks, int32_t part) {
    int64_t total = (int64_t)(calls[0].bytes / sizeof(uint64_t));
    int64_t end = share_start(total, ranks, part + 1);
    for (int64_t first = share_start(total, ranks, part); first < end; first += CHUNK) {
        int64_t count = min_i64(CHUNK, end - first);
        sum_into(calls, ranks, 0, first, count);
        for (int32_t rank = 1; rank < ranks; rank++)
            memcpy((uint64_t *)calls[rank].data + first, (uint64_t *)calls[0].data + first,
                   (size_t)count * sizeof(uint64_t));
    }
}

static void scatter_part(const barrier_call *calls, int32_t ranks, int32_t to) {
    int64_t end = (int64_t)(calls[to].end / sizeof(uint64_t));
    for (int64_t first = (int64_t)(calls[to].begin / sizeof(uint64_t)); first < end; first += CHUNK)
        sum_into(calls, ranks, to, first, min_i64(CHUNK, end - first));
}

static void copy_range(const barrier_call *to, const barrier_call *from, size_t begin, size_t end) {
    if (to->data != from->data)
        memcpy(to->data + begin, from->data + begin, end - begin);
}

static void gather_part(const barrier_call *calls, int32_t ranks, int32_t to) {
    for (int32_t from = 0; from < ranks; from++)
        copy_range(&calls[to], &calls[from], calls[from].begin, calls[from].end);
}

static void broadcast_part(const barrier_call *calls, int32_t ranks, int32_t to) {
    (void)ranks;
    copy_range(&calls[to], &calls[calls[0].root], 0, calls[0].bytes);
}

static void hand_out_part(const barrier_call *calls, int32_t ranks, int32_t to) {
    (void)ranks;
    copy_range(&calls[to], &calls[0], calls[to].begin, calls[to].end);
}

/* The threads' own share of an exchange. */
static barrier_call among_threads(const communicator *comm, const exchange *call) {
    static barrier_operation *const operations[] = {[SUM] = sum_part,
                                                    [BROADCAST] = broadcast_part,
                                                    [SCATTER] = scatter_part,
                                                    [GATHER] = gather_part};
    barrier_call own = {operations[call->kind], call->data, exchange_bytes(call, comm->size),
                        .step = call->step, .timeout = call->timeout};
    own.end = own.bytes;
    if (call->kind == SCATTER || call->kind == GATHER) {
        own.begin = part_start(call, comm->rank);
        own.end = part_start(call, comm->rank + 1);
    }
    if (call->kind == SCATTER && comm->shared->cluster)
        own.operation = sum_part;
    if (call->kind == BROADCAST) {
        own.root = call->root - (comm->rank - comm->local_rank);
        if (own.root < 0 || own.root >= comm->local_size)
            own.operation = NULL;
    }
    return own;
}

static gbt_status among_workers(const local_group *self, exchange call) {
    if (self->line)
        return transport_exchange(self->line, &call);
    int32_t root = 0;
    for (int32_t worker = 0; worker <= self->cluster->size; worker++) {
        self->parts[worker] = part_unit(
            &call, call.kind == SCATTER || call.kind == GATHER ? self->first_rank[worker] : 0);
        root = self->first_rank[worker] <= call.root ? worker : root;
    }
    call.start = self->parts;
    call.root = root;
    return comm_exchange(self->cluster, call);
}

gbt_status comm_relay(communicator *comm, exchange call) {
    const local_group *self = comm->shared;
    if (call.timeout <= 0 || call.timeout > comm->timeout)
        call.timeout = comm->timeout;
    /* Two NCCL communicators on one GPU must not overlap. */
    if (comm->place.on_gpu && comm->nccl)
        TRY(nccl_await(comm->nccl));
    barrier_call own = among_threads(comm, &call);
    TRY(comm->local_size > 1 ? barrier_meet(self->group, comm->local_rank, own)
                             : barrier_check(self->group));
    if (!self->cluster && !self->line)
        return GBT_OK;
    if (comm->local_rank == 0)
        TRY(barrier_announce(self->group, ELSEWHERE, among_workers(self, call)));
    if (comm->local_size == 1)
        return GBT_OK;
    own.operation = call.kind == MEET      ? NULL
                    : call.kind == SCATTER ? hand_out_part
                                           : broadcast_part;
    own.root = 0;
    own.timeout = INFINITY; /* the first thread keeps the time */
    return barrier_meet(self->group, comm->local_rank, own);
}

void comm_count(communicator *comm, const exchange *call, double started) {
    if (comm->size <= 1)
        return;
    comm->sent.seconds += clock_seconds() - started;
    if (call->kind == MEET)
        return;
    comm->sent.calls++;
    const int64_t bytes = (int64_t)exchange_bytes(call, comm->size);
    comm->sent.bytes += (call->kind == SUM ? 2 : 1) * (bytes - bytes / comm->size);
}

gbt_status comm_exchange(communicator *comm, exchange call) {
    if (!comm)
        return GBT_OK;
    double started = clock_seconds();
    gbt_status status = comm_relay(comm, call);
    comm_count(comm, &call, started);
    return status;
}

traffic comm_traffic(const communicator *comm) {
    return comm->sent;
}

gbt_status comm_allgather(communicator *comm, const void *mine, void *all, size_t bytes,
                          const char *step) {
    if (bytes > 0)
        memmove((char *)all + (size_t)worker_rank(comm) * bytes, mine, bytes);
    return comm_exchange(comm, (exchange){GATHER, all, bytes, .step = step});
}

gbt_status comm_broadcast_from(communicator *comm, int32_t root, void *data, size_t bytes,
                               const char *step) {
    return comm_exchange(comm, (exchange){BROADCAST, data, bytes, .root = root, .step = step});
}

gbt_status comm_broadcast(communicator *comm, void *data, size_t bytes, const char *step) {
    return comm_broadcast_from(comm, 0, data, bytes, step);
}

gbt_status comm_any(communicator *comm, bool *flag, const char *step) {
    int64_t count = *flag;
    TRY(comm_exchange(comm, (exchange){SUM, (char *)&count, sizeof count, .step = step}));
    *flag = count > 0;
    return GBT_OK;
}
