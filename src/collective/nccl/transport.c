/* The transport of an NCCL id. It has a thread of its own, on which its GPU is current. */
#include <math.h>
#include <string.h>

#include "collective/nccl/session.h"
#include "collective/threads/threads.h"
#include "collective/transport.h"

typedef struct nccl_transport {
    transport base;
    nccl_options options;
    helper_thread *thread;
    device_link link;
    nccl_session *session;
    double timeout; /* of its start, or of its end */
    char *memory;   /* the buffer's twin on the GPU */
    exchange call;
} nccl_transport;

_Static_assert(sizeof(gbt_nccl_id) == sizeof(nccl_id), "the public id is NCCL's");

gbt_status nccl_unique_id(const char *nccl_path, gbt_nccl_id *id) {
    nccl_library library;
    TRY(nccl_load(nccl_path, &library));
    return nccl_make_id(&library, (nccl_id *)id);
}

/* The session keeps the time. */
static gbt_status on_own_thread(nccl_transport *self, helper_thread_task *task) {
    return helper_thread_run(self->thread, task, self, INFINITY, "NCCL");
}

static gbt_status start(void *context) {
    nccl_transport *self = context;
    const nccl_options *options = &self->options;
    nccl_id id;
    memcpy(&id, &options->id, sizeof id);
    nccl_plan plan = {.rank = options->rank, .size = options->size};
    TRY(nccl_load(options->nccl_path, &plan.library));
    TRY(options->port->open(options->ordinal, transport_room(options->size), &self->link,
                            &self->memory));
    plan.link = self->link;
    TRY(nccl_open(&plan, &self->session));
    return nccl_start(self->session, id, self->timeout);
}

static gbt_status carry(void *context) {
    nccl_transport *self = context;
    const device_link *link = &self->link;
    exchange call = self->call;
    const size_t bytes = exchange_bytes(&call, self->base.size);
    if (call.kind == BROADCAST) { /* as a sum with zeros */
        call.kind = SUM;
        if (call.root != self->base.rank)
            memset(call.data, 0, bytes);
    }
    call.data = self->memory;
    TRY(link->ops->copy(link->context, call.data, self->call.data, bytes, true));
    TRY(nccl_enqueue(self->session, &call));
    TRY(nccl_await(self->session));
    return link->ops->copy(link->context, self->call.data, call.data, bytes, false);
}

static gbt_status transfer(transport *base, const exchange *call) {
    nccl_transport *self = (nccl_transport *)base;
    self->call = *call;
    return on_own_thread(self, carry);
}

static gbt_status stop(void *context) {
    nccl_transport *self = context;
    (void)nccl_close(self->session, self->base.state != TRANSPORT_CUT, self->timeout);
    if (self->link.context)
        self->options.port->close(self->link.context);
    return GBT_OK;
}

static bool close_transport(transport *base, double timeout) {
    nccl_transport *self = (nccl_transport *)base;
    self->timeout = timeout;
    if (self->thread)
        (void)on_own_thread(self, stop);
    (void)helper_thread_stop(self->thread);
    memory_free(self);
    return true;
}

gbt_status worker_of_nccl(const nccl_options *options, double timeout, communicator **worker) {
    static const transport_ops ops = {.kind = "NCCL",
                                      .on_gpu = true,
                                      .parts_together = true,
                                      .transfer = transfer,
                                      .close = close_transport};
    nccl_transport *self = ALLOCATE(nccl_transport, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (nccl_transport){.base = {&ops, options->rank, options->size, .state = TRANSPORT_CUT},
                             .options = *options,
                             .timeout = timeout};
    gbt_status status = helper_thread_start(&self->thread);
    if (status == GBT_OK)
        status = on_own_thread(self, start);
    if (status == GBT_OK)
        return worker_of_transport(&self->base, timeout, worker);
    (void)close_transport(&self->base, timeout);
    return status;
}
