/* The wire of an NCCL id. It has a thread of its own, on which its GPU is current. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "collective/errand.h"
#include "collective/nccl_session.h"
#include "collective/wire.h"

typedef struct nccl_wire {
    wire base;
    nccl_ticket ticket;
    errand *thread;
    device_link link;
    nccl_session *session;
    double timeout; /* of its start, or of its end */
    char *memory;   /* the buffer's twin on the GPU */
    exchange call;
} nccl_wire;

_Static_assert(sizeof(gbt_nccl_id) == sizeof(nccl_id), "the public id is NCCL's");

gbt_status nccl_ticket_id(const char *nccl_path, gbt_nccl_id *id) {
    nccl_library library;
    TRY(nccl_load(nccl_path, &library));
    return nccl_make_id(&library, (nccl_id *)id);
}

/* The session keeps the time. */
static gbt_status on_own_thread(nccl_wire *self, errand_task *task) {
    return errand_run(self->thread, task, self, INFINITY, "NCCL");
}

static gbt_status start(void *context) {
    nccl_wire *self = context;
    const nccl_ticket *ticket = &self->ticket;
    nccl_id id;
    memcpy(&id, &ticket->id, sizeof id);
    nccl_plan plan = {.rank = ticket->rank, .size = ticket->size};
    TRY(nccl_load(ticket->nccl_path, &plan.library));
    TRY(ticket->port->open(ticket->ordinal, wire_room(ticket->size), &self->link, &self->memory));
    plan.link = self->link;
    TRY(nccl_open(&plan, &self->session));
    return nccl_start(self->session, id, self->timeout);
}

static gbt_status carry(void *context) {
    nccl_wire *self = context;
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

static gbt_status transfer(wire *base, const exchange *call) {
    nccl_wire *self = (nccl_wire *)base;
    self->call = *call;
    return on_own_thread(self, carry);
}

static gbt_status stop(void *context) {
    nccl_wire *self = context;
    (void)nccl_close(self->session, self->base.state != WIRE_CUT, self->timeout);
    if (self->link.context)
        self->ticket.port->close(self->link.context);
    return GBT_OK;
}

static bool close_wire(wire *base, double timeout) {
    nccl_wire *self = (nccl_wire *)base;
    self->timeout = timeout;
    if (self->thread)
        (void)on_own_thread(self, stop);
    (void)errand_stop(self->thread);
    memory_free(self);
    return true;
}

gbt_status member_of_nccl(const nccl_ticket *ticket, double timeout, communicator **member) {
    static const wire_ops ops = {.kind = "NCCL",
                                 .on_gpu = true,
                                 .parts_together = true,
                                 .transfer = transfer,
                                 .close = close_wire};
    nccl_wire *self = ALLOCATE(nccl_wire, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (nccl_wire){.base = {&ops, ticket->rank, ticket->size, .state = WIRE_CUT},
                        .ticket = *ticket,
                        .timeout = timeout};
    gbt_status status = errand_start(&self->thread);
    if (status == GBT_OK)
        status = on_own_thread(self, start);
    if (status == GBT_OK)
        return member_of_wire(&self->base, timeout, member);
    (void)close_wire(&self->base, timeout);
    return status;
}
