/* The transport of a calling program's own collectives. */
#include "collective/transport.h"

typedef struct callback_transport {
    transport base;
    gbt_comm_callbacks caller;
} callback_transport;

static gbt_status transfer(transport *base, const exchange *call) {
    const gbt_comm_callbacks *caller = &((callback_transport *)base)->caller;
    const char *name = "allreduce";
    int code;
    if (call->kind == GATHER) {
        char *mine = base->buffer + transport_room(base->size);
        memcpy(mine, call->data + part_start(call, base->rank), call->unit);
        name = "allgather";
        code = caller->allgather(caller->context, mine, call->data, (int64_t)call->unit,
                                 call->timeout);
    } else if (call->kind == BROADCAST) {
        name = "broadcast";
        code = caller->broadcast(caller->context, call->data, (int64_t)call->unit, call->root,
                                 call->timeout);
    } else {
        code = caller->allreduce(caller->context, (int64_t *)call->data,
                                 (int64_t)(exchange_bytes(call, base->size) / sizeof(int64_t)),
                                 call->timeout);
    }
    if (code == 0)
        return GBT_OK;
    return FAIL(GBT_ERROR_COLLECTIVE, "the %s callback of worker %d returned %d in %s", name,
                base->rank, code, call->step);
}

static bool close_transport(transport *base, double timeout) {
    (void)timeout;
    memory_free(base);
    return true;
}

gbt_status worker_of_callbacks(const gbt_comm_callbacks *callbacks, double timeout,
                               communicator **worker) {
    static const transport_ops ops = {
        .kind = "callbacks", .transfer = transfer, .close = close_transport};
    callback_transport *self = ALLOCATE(callback_transport, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (callback_transport){
        {.ops = &ops, .rank = (int32_t)callbacks->rank, .size = (int32_t)callbacks->size},
        *callbacks};
    return worker_of_transport(&self->base, timeout, worker);
}
