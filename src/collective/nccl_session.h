/* One rank's NCCL communicator, whose every wait has an end. One thread uses it. */
#ifndef GBT_COLLECTIVE_NCCL_SESSION_H
#define GBT_COLLECTIVE_NCCL_SESSION_H

#include "collective/collective.h"
#include "collective/exchange.h"
#include "collective/nccl_loader.h"

/* Fill in all but `handle`. */
typedef struct nccl_session {
    nccl_library library;
    device_link link;
    int32_t rank, size;
    double timeout;
    communicator *job; /* whose failure ends a wait; may be NULL */
    nccl_comm *handle; /* NULL unless NCCL is running */
} nccl_session;

gbt_status nccl_make_id(const nccl_library *library, nccl_id *id);

/* Collective. Stop or abort the session even after a failure. */
gbt_status nccl_start(nccl_session *self, nccl_id id);

/* Puts a SUM, or a SCATTER or GATHER of even parts, of int64 in device memory on the stream. */
gbt_status nccl_enqueue(nccl_session *self, const exchange *call);

/* Waits until the stream is idle. It needs no running NCCL. */
gbt_status nccl_await_stream(nccl_session *self, const char *step);

/* nccl_stop is collective. nccl_abort frees a blocked stream, and does nothing after a stop. */
gbt_status nccl_stop(nccl_session *self);
void nccl_abort(nccl_session *self);

#endif
