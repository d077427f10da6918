/* The wire of a host program's own collectives. */
#include <string.h>

#include "base/memory.h"
#include "collective/wire.h"

typedef struct callback_wire {
    wire base;
    gbt_comm_callbacks host;
} callback_wire;

static gbt_status transfer(wire *base, const exchange *call) {
    const gbt_comm_callbacks *host = &((callback_wire *)base)->host;
    const char *name = "allreduce";
    int code;
    if (call->kind == GATHER) {
        char *mine = base->buffer + wire_room(base->size);
        memcpy(mine, call->data + part_start(call, base->rank), call->unit);
        name = "allgather";
        code = host->allgather(host->context, mine, call->data, (int64_t)call->unit, call->timeout);
    } else if (call->kind == BROADCAST) {
        name = "broadcast";
        code = host->broadcast(host->context, call->data, (int64_t)call->unit, call->root,
                               call->timeout);
    } else {
        code = host->allreduce(host->context, (int64_t *)call->data,
                               (int64_t)(exchange_bytes(call, base->size) / sizeof(int64_t)),
                               call->timeout);
    }
    if (code == 0)
        return GBT_OK;
    return FAIL(GBT_ERROR_COLLECTIVE, "the %s callback of rank %d returned %d in %s", name,
                base->rank, code, call->step);
}

static bool close_wire(wire *base, double timeout) {
    (void)timeout;
    memory_free(base);
    return true;
}

gbt_status member_of_callbacks(const gbt_comm_callbacks *callbacks, double timeout,
                               communicator **member) {
    static const wire_ops ops = {.kind = "callbacks", .transfer = transfer, .close = close_wire};
    callback_wire *self = ALLOCATE(callback_wire, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (callback_wire){
        {.ops = &ops, .rank = (int32_t)callbacks->rank, .size = (int32_t)callbacks->size},
        *callbacks};
    return member_of_wire(&self->base, timeout, member);
}
