/* One rank's NCCL communicator, whose every wait has an end.
 *
 * It is a blocking one, as NCCL starts a thread for each call of any other. Such a call only queues
 * its work, but it may have to connect to the other ranks first, and a rank's CUDA calls may wait
 * behind that work. So a watchdog thread aborts the communicator when the job fails or time runs
 * out. The same thread starts and ends it, and is left behind if that never returns. */
#ifndef GBT_COLLECTIVE_NCCL_SESSION_H
#define GBT_COLLECTIVE_NCCL_SESSION_H

#include "collective/collective.h"
#include "collective/exchange.h"
#include "collective/nccl/loader.h"

/* One thread at a time uses it. */
typedef struct nccl_session nccl_session;

typedef struct nccl_plan {
    nccl_library library;
    device_link link;
    int32_t rank, size;
    communicator *job; /* hears of the session's failure, and its own ends it; may be NULL */
} nccl_plan;

gbt_status nccl_make_id(const nccl_library *library, nccl_id *id);

/* Does all that can fail before the other ranks wait for this one. Close a result that isn't NULL.
 */
gbt_status nccl_open(const nccl_plan *plan, nccl_session **result);

/* Collective. */
gbt_status nccl_start(nccl_session *self, nccl_id id, double timeout);

/* Queues a SUM, or a SCATTER or GATHER of even parts, of int64 in device memory. From here until
 * nccl_await returns, the session fails if the call's timeout passes without another call. */
gbt_status nccl_enqueue(nccl_session *self, const exchange *call);

/* Waits for the collectives that were queued, and then does nccl_check. */
gbt_status nccl_await(nccl_session *self);

/* Fails if the session or its job has. An abort lets the device go on with any values. */
gbt_status nccl_check(nccl_session *self);

/* Frees the session, which may be NULL. It is aborted unless it is `well`; then all ranks close. */
gbt_status nccl_close(nccl_session *self, bool well, double timeout);

#endif
