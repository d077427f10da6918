/* How the ranks of one job talk: through host memory among threads, and through NCCL among GPUs.
 * Every rank makes the same calls in the same order. `step` names a call in messages. */
#ifndef GBT_COLLECTIVE_COLLECTIVE_H
#define GBT_COLLECTIVE_COLLECTIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* One rank's handle, used by that rank's thread alone. */
typedef struct communicator communicator;

typedef gbt_status rank_main(void *context, communicator *comm);

/* Runs `run` once for each of `ranks` ranks, rank 0 on the calling thread, in IEEE's default float
 * mode. When one returns a failure, the others' pending and later calls fail too, and the result is
 * the first failure, led by "rank N: " if there are several ranks. A rank waits for the others at
 * most `timeout` seconds. */
gbt_status run_ranks(int32_t ranks, double timeout, rank_main *run, void *context);

int32_t comm_rank(const communicator *comm);
int32_t comm_size(const communicator *comm);

/* In host memory. `all` is [size][bytes]. */
gbt_status comm_allgather(communicator *comm, const void *mine, void *all, size_t bytes,
                          const char *step);
gbt_status comm_broadcast(communicator *comm, void *data, size_t bytes, const char *step);

/* Replaces `values` by their sums over all ranks, wrapping on overflow. They lie in host memory,
 * or on the attached device, where the sum takes its place in the order of the stream. */
gbt_status comm_allreduce(communicator *comm, int64_t *values, int64_t count, const char *step);

/* All that the collective knows of a device. */
typedef struct device_link {
    void *context;
    void *stream; /* the cudaStream_t that all of the rank's work is on */
    /* Copies between host and device memory in the order of the stream, and waits for it. */
    gbt_status (*copy)(void *context, void *to, const void *from, size_t bytes, bool to_device);
    /* Says whether the stream has run dry, without waiting. */
    gbt_status (*poll)(void *context, bool *idle);
} device_link;

/* From here on comm_allreduce takes device memory. With `use_nccl` and several ranks it goes
 * through NCCL, which needs a GPU of its own for each rank, current on its thread; without, through
 * host memory. Allocate device memory before this and free it after comm_detach_device. */
gbt_status comm_attach_device(communicator *comm, const device_link *link, bool use_nccl,
                              const char *nccl_path);

/* Waits until the device's stream is idle, or a rank fails, or time runs out. */
gbt_status comm_wait_device(communicator *comm, const char *step);

/* Ends the use of the device; does nothing if none is attached. `outcome` is the rank's own result
 * so far: a failure is announced to the others and NCCL is aborted, so that no stream stays
 * blocked. Returns `outcome` with its message intact, or else the result of the shutdown. */
gbt_status comm_detach_device(communicator *comm, gbt_status outcome);

/* Loads NCCL as comm_attach_device would, and writes its version and file into `text`. The
 * failure says what was tried and what to do. `nccl_path` may be NULL. */
gbt_status nccl_describe(const char *nccl_path, char *text, size_t size);

#endif
