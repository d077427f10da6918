/* Sums in device memory, through NCCL or through the host, and waiting for the device. */
#include <limits.h>
#include <sched.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/portable.h"
#include "collective/communicator.h"

enum { STAGED_VALUES = 1 << 21 }; /* at a time, to bound the host memory of a rank */

typedef gbt_status readiness(communicator *comm, const char *step, bool *ready);

/* Short waits stay awake, as the device idles until the host answers. Long ones sleep for a small
 * share of the time waited so far. */
static void rest(double waited) {
    const double awake = 1e-3, longest = 1e-3;
    if (waited < awake) {
        sched_yield();
        return;
    }
    double seconds = waited / 32 < longest ? waited / 32 : longest;
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

/* NCCL has no timeout, and no way to learn that another thread has given up. */
static gbt_status poll_until(communicator *comm, readiness *probe, const char *step) {
    for (double start = clock_seconds();;) {
        bool ready = false;
        TRY(probe(comm, step, &ready));
        /* After the probe: a rank announces its failure before it aborts, and so sums that an abort
         * cut short are never taken for results. */
        TRY(team_check(comm->group));
        if (ready)
            return GBT_OK;
        double waited = clock_seconds() - start;
        if (waited > comm->timeout)
            return FAIL(GBT_ERROR_COLLECTIVE,
                        "timed out after %g seconds in %s, waiting for the GPUs", comm->timeout,
                        step);
        rest(waited);
    }
}

static gbt_status check_nccl(const communicator *comm, nccl_result result, const char *step) {
    if (result == NCCL_SUCCESS || result == NCCL_IN_PROGRESS)
        return GBT_OK;
    const char *detail = comm->library.get_last_error(NULL);
    return FAIL(GBT_ERROR_DEVICE, "NCCL failed in %s: %s%s%s", step,
                comm->library.get_error_string(result), detail && *detail ? ": " : "",
                detail ? detail : "");
}

static gbt_status probe_nccl(communicator *comm, const char *step, bool *ready) {
    nccl_result state = NCCL_SUCCESS;
    TRY(check_nccl(comm, comm->library.get_async_error(comm->nccl, &state), step));
    *ready = state == NCCL_SUCCESS;
    return check_nccl(comm, state, step);
}

static gbt_status probe_stream(communicator *comm, const char *step, bool *ready) {
    TRY(comm->link.poll(comm->link.context, ready));
    bool settled;
    return comm->nccl ? probe_nccl(comm, step, &settled) : GBT_OK;
}

/* After NCCL_IN_PROGRESS the call's work may not even be on the stream yet. */
static gbt_status complete_call(communicator *comm, nccl_result result, const char *step) {
    TRY(check_nccl(comm, result, step));
    return result == NCCL_IN_PROGRESS ? poll_until(comm, probe_nccl, step) : GBT_OK;
}

static gbt_status start_nccl(communicator *comm, const char *nccl_path) {
    const char *step = "the start of NCCL";
    TRY(nccl_load(nccl_path, &comm->library));
    nccl_id id = {{0}};
    if (comm->rank == 0)
        TRY(check_nccl(comm, comm->library.get_unique_id(&id), step));
    TRY(comm_broadcast(comm, &id, sizeof id, step));
    nccl_config config = {.size = sizeof config,
                          .magic = NCCL_CONFIG_MAGIC,
                          .version = NCCL_OLDEST_VERSION,
                          .blocking = 0,
                          .cluster_size = INT_MIN,
                          .min_blocks = INT_MIN,
                          .max_blocks = INT_MIN,
                          .split_share = INT_MIN,
                          .traffic_class = INT_MIN};
    TRY(check_nccl(comm, comm->library.init_rank(&comm->nccl, comm->size, id, comm->rank, &config),
                   step));
    return poll_until(comm, probe_nccl, step);
}

static gbt_status stop_nccl(communicator *comm) {
    const char *step = "the shutdown of NCCL";
    TRY(poll_until(comm, probe_stream, step));
    TRY(check_nccl(comm, comm->library.finalize(comm->nccl), step));
    TRY(poll_until(comm, probe_nccl, step));
    nccl_comm *finalized = comm->nccl;
    comm->nccl = NULL;
    return check_nccl(comm, comm->library.destroy(finalized), step);
}

gbt_status comm_attach_device(communicator *comm, const device_link *link, bool use_nccl,
                              const char *nccl_path) {
    if (comm->attached)
        return FAIL(GBT_ERROR_ARGUMENT, "rank %d has a device attached already", comm->rank);
    comm->attached = true;
    comm->link = *link;
    gbt_status status = use_nccl && comm->size > 1 ? start_nccl(comm, nccl_path) : GBT_OK;
    return status == GBT_OK ? GBT_OK : comm_detach_device(comm, status);
}

static gbt_status allreduce_staged(communicator *comm, int64_t *values, int64_t count,
                                   const char *step) {
    const device_link *link = &comm->link;
    TRY(RESERVE(comm->staging, comm->staging_capacity, min_i64(count, STAGED_VALUES)));
    for (int64_t first = 0; first < count; first += STAGED_VALUES) {
        int64_t part = min_i64(count - first, STAGED_VALUES);
        size_t bytes = (size_t)part * sizeof *values;
        TRY(link->copy(link->context, comm->staging, values + first, bytes, false));
        TRY(comm_allreduce_host(comm, comm->staging, part, step));
        TRY(link->copy(link->context, values + first, comm->staging, bytes, true));
    }
    return GBT_OK;
}

gbt_status comm_allreduce(communicator *comm, int64_t *values, int64_t count, const char *step) {
    TRY(team_check(comm->group));
    if (comm->size == 1)
        return GBT_OK;
    if (!comm->attached)
        return comm_allreduce_host(comm, values, count, step);
    if (!comm->nccl)
        return allreduce_staged(comm, values, count, step);
    nccl_result result =
        comm->library.all_reduce(values, values, (size_t)count, NCCL_TYPE_INT64, NCCL_OPERATION_SUM,
                                 comm->nccl, comm->link.stream);
    return complete_call(comm, result, step);
}

gbt_status comm_wait_device(communicator *comm, const char *step) {
    return comm->attached ? poll_until(comm, probe_stream, step) : team_check(comm->group);
}

void comm_drop_device(communicator *comm) {
    if (comm->nccl)
        (void)comm->library.abort(comm->nccl);
    memory_free(comm->staging);
    comm->nccl = NULL;
    comm->staging = NULL;
    comm->staging_capacity = 0;
    comm->attached = false;
}

gbt_status comm_detach_device(communicator *comm, gbt_status outcome) {
    if (!comm->attached)
        return outcome;
    if (outcome == GBT_OK && comm->nccl)
        outcome = stop_nccl(comm);
    team_announce(comm->group, comm->rank, outcome);
    comm_drop_device(comm);
    return outcome;
}
