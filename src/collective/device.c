/* Exchanges in device memory, through NCCL or through the host, and waiting for the device. */
#include "collective/communicator.h"

enum { STAGED_VALUES = 1 << 21 }; /* at a time, to bound the host memory of a rank */

static gbt_status start_nccl(communicator *comm, const char *nccl_path) {
    nccl_plan plan = {.link = comm->device, .rank = comm->rank, .size = comm->size, .job = comm};
    TRY(nccl_load(nccl_path, &plan.library));
    TRY(nccl_open(&plan, &comm->nccl));
    nccl_id id = {{0}};
    if (comm->rank == 0)
        TRY(nccl_make_id(&plan.library, &id));
    TRY(comm_broadcast(comm, &id, sizeof id, "the start of NCCL"));
    return nccl_start(comm->nccl, id, comm->timeout);
}

bool comm_may_use_nccl(const communicator *comm) {
    return comm->size > 1 && comm->shared->may_use_nccl;
}

gbt_status comm_attach_device(communicator *comm, const device_link *link, bool use_nccl,
                              const char *nccl_path) {
    if (comm->device.ops)
        return FAIL(GBT_ERROR_ARGUMENT, "rank %d has a device attached already", comm->rank);
    comm->device = *link;
    gbt_status status = use_nccl && comm_may_use_nccl(comm) ? start_nccl(comm, nccl_path) : GBT_OK;
    return status == GBT_OK ? GBT_OK : comm_detach_device(comm, status);
}

/* Copies `bytes` of every block, or only of this rank's, between the device and the staging. */
static gbt_status copy_slices(communicator *comm, const exchange *call, size_t offset, size_t bytes,
                              bool to_device) {
    const device_link *link = &comm->device;
    const bool own = call->kind == (to_device ? SCATTER : GATHER);
    const int32_t end = own ? comm->rank + 1 : call->kind == SUM ? 1 : comm->size;
    for (int32_t block = own ? comm->rank : 0; block < end; block++) {
        char *host = (char *)comm->staging + (size_t)block * bytes;
        char *device = call->data + part_start(call, block) + offset;
        TRY(link->ops->copy(link->context, to_device ? device : host, to_device ? host : device,
                            bytes, to_device));
    }
    return GBT_OK;
}

static gbt_status through_host(communicator *comm, const exchange *call) {
    const int64_t blocks = call->kind == SUM ? 1 : comm->size;
    const int64_t values =
        min_i64((int64_t)(call->unit / sizeof(int64_t)), divide_up(STAGED_VALUES, blocks));
    TRY(RESERVE(comm->staging, comm->staging_capacity, values * blocks));
    exchange slice = *call;
    slice.data = (char *)comm->staging;
    for (size_t done = 0; done < call->unit; done += slice.unit) {
        slice.unit =
            (size_t)min_i64((int64_t)(call->unit - done), values * (int64_t)sizeof(int64_t));
        TRY(copy_slices(comm, call, done, slice.unit, false));
        TRY(comm_relay(comm, slice));
        TRY(copy_slices(comm, call, done, slice.unit, true));
    }
    return GBT_OK;
}

static uint64_t size_bit(size_t bytes) {
    return (uint64_t)1 << (63 - __builtin_clzll(bytes | 1));
}

/* NCCL picks its algorithm by a call's size, and connects the ranks for one at its first use. That
 * blocks, and allocates. So for a size unlike any before, the ranks meet with nothing pending. */
static gbt_status through_nccl(communicator *comm, const exchange *call) {
    const size_t bytes = exchange_bytes(call, comm->size);
    uint64_t *sent = &comm->sizes_sent[call->kind];
    if (!(*sent & (size_bit(bytes - bytes / 4) | size_bit(bytes + bytes / 4)))) {
        TRY(nccl_await(comm->nccl));
        TRY(comm_relay(comm, (exchange){MEET, NULL, bytes, .step = call->step}));
        *sent |= size_bit(bytes);
    }
    return nccl_enqueue(comm->nccl, call);
}

static gbt_status exchange_values(communicator *comm, exchange_kind kind, int64_t *values,
                                  int64_t count, const char *step) {
    if (worker_count(comm) == 1)
        return comm ? barrier_check(comm->shared->group) : GBT_OK;
    const exchange call = {kind, (char *)values, (size_t)count * sizeof *values, .step = step,
                           .timeout = comm->timeout};
    const double started = clock_seconds();
    gbt_status status = comm->nccl         ? through_nccl(comm, &call)
                        : comm->device.ops ? through_host(comm, &call)
                                           : comm_relay(comm, call);
    comm_count(comm, &call, started);
    return status;
}

gbt_status comm_allreduce(communicator *comm, int64_t *values, int64_t count, const char *step) {
    return exchange_values(comm, SUM, values, count, step);
}

gbt_status comm_reduce_scatter(communicator *comm, int64_t *blocks, int64_t count,
                               const char *step) {
    return exchange_values(comm, SCATTER, blocks, count, step);
}

gbt_status comm_allgather_blocks(communicator *comm, int64_t *blocks, int64_t count,
                                 const char *step) {
    return exchange_values(comm, GATHER, blocks, count, step);
}

gbt_status comm_check_device(communicator *comm) {
    return comm->nccl ? nccl_check(comm->nccl) : GBT_OK;
}

gbt_status comm_wait_device(communicator *comm) {
    return comm->nccl ? nccl_await(comm->nccl) : GBT_OK;
}

gbt_status comm_confirm(communicator *comm, const char *step) {
    if (!comm->nccl || comm_hears_failures(comm))
        return GBT_OK;
    return comm_exchange(comm, (exchange){MEET, .step = step});
}

void comm_drop_device(communicator *comm) {
    (void)nccl_close(comm->nccl, false, comm->timeout);
    memory_free(comm->staging);
    memset(comm->sizes_sent, 0, sizeof comm->sizes_sent);
    comm->nccl = NULL;
    comm->staging = NULL;
    comm->staging_capacity = 0;
    comm->device = (device_link){0};
}

gbt_status comm_detach_device(communicator *comm, gbt_status outcome) {
    if (!comm->device.ops)
        return outcome;
    if (outcome == GBT_OK)
        outcome = comm_wait_device(comm);
    if (outcome == GBT_OK && comm->nccl) /* all ranks shut it down, or all abort it */
        outcome = comm_relay(comm, (exchange){MEET, .step = "the shutdown of NCCL"});
    if (outcome == GBT_OK) {
        outcome = nccl_close(comm->nccl, true, comm->timeout);
        comm->nccl = NULL;
    }
    if (comm->nccl)
        outcome = comm_announce_abort(comm, outcome);
    comm_drop_device(comm);
    return comm_announce(comm, outcome);
}
