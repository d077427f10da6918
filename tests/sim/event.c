/* The CUDA runtime's events. */
#include <stdlib.h>

#include "sim/core.h"
#include "sim/stream.h"

/* A place in a stream. */
struct CUevent_st {
    int device;
    sim_stream *stream; /* NULL until it is recorded, which counts as having happened */
    int64_t count;
};

typedef struct event_wait {
    sim_work work;
    struct CUevent_st event; /* as it was when the wait was queued */
} event_wait;

static bool run_wait(sim_work *work) {
    const struct CUevent_st *event = &((event_wait *)work)->event;
    return !event->stream || sim_advance(event->stream, event->count);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    (void)flags;
    SIM_TRY(sim_check_driver());
    *event = sim_allocate(sizeof **event);
    (*event)->device = sim_current_device();
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (!event)
        return sim_error(cudaErrorInvalidResourceHandle);
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    if (event->device != stream->device)
        return sim_error(cudaErrorInvalidResourceHandle);
    event->stream = stream;
    event->count = stream->queued;
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    SIM_LOCKED;
    return event->stream ? sim_query(event->stream, event->count) : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    SIM_LOCKED;
    if (event->stream)
        sim_finish(event->stream, event->count, __func__);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    (void)flags;
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    event_wait *wait = sim_allocate(sizeof *wait);
    *wait = (event_wait){.work.run = run_wait, .event = *event};
    sim_enqueue(stream, &wait->work);
    return cudaSuccess;
}
