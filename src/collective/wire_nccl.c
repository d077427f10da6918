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
    nccl_session session;
    char *memory; /* the buffer's twin on the GPU */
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
    TRY(nccl_load(ticket->nccl_path, &self->session.library));
    TRY(ticket->port->open(ticket->ordinal, wire_room(ticket->size), &self->session.link,
                           &self->memory));
    return nccl_start(&self->session, id);
}

static gbt_status through_gpu(nccl_wire *self) {
    const device_link *link = &self->session.link;
    exchange call = self->call;
    const size_t bytes = exchange_bytes(&call, self->base.size);
    if (call.kind == BROADCAST) { /* as a sum with zeros */
        call.kind = SUM;
        if (call.root != self->base.rank)
            memset(call.data, 0, bytes);
    }
    call.data = self->memory;
    self->session.timeout = call.timeout;
    TRY(link->copy(link->context, call.data, self->call.data, bytes, true));
    TRY(nccl_enqueue(&self->session, &call));
    TRY(nccl_await_stream(&self->session, call.step));
    return link->copy(link->context, self->call.data, call.data, bytes, false);
}

static gbt_status carry(void *context) {
    nccl_wire *self = context;
    gbt_status status = through_gpu(self);
    if (status != GBT_OK)
        nccl_abort(&self->session); /* or the GPU's other work would wait behind it for ever */
    return status;
}

static gbt_status transfer(wire *base, const exchange *call) {
    nccl_wire *self = (nccl_wire *)base;
    self->call = *call;
    return on_own_thread(self, carry);
}

static gbt_status stop(void *context) {
    nccl_wire *self = context;
    if (self->base.state != WIRE_CUT)
        (void)nccl_stop(&self->session);
    nccl_abort(&self->session);
    if (self->session.link.context)
        self->ticket.port->close(self->session.link.context);
    return GBT_OK;
}

static bool close_wire(wire *base, double timeout) {
    nccl_wire *self = (nccl_wire *)base;
    self->session.timeout = timeout;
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
                        .session = {.rank = ticket->rank, .size = ticket->size, timeout}};
    gbt_status status = errand_start(&self->thread);
    if (status == GBT_OK)
        status = on_own_thread(self, start);
    if (status == GBT_OK)
        return member_of_wire(&self->base, timeout, member);
    (void)close_wire(&self->base, timeout);
    return status;
}
