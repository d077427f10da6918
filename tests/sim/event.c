/* The CUDA runtime's events. */
#include <stdlib.h>

#include "base/clock.h"
#include "sim/core.h"
#include "sim/stream.h"

/* A place in a stream. */
struct CUevent_st {
    int device;
    sim_stream *stream;     /* NULL until it is recorded, which counts as having happened */
    int64_t count, follows; /* as the stream's `queued` and `follows` were */
    bool timed;
    double seconds; /* when a timed one was reached */
};

typedef struct event_stamp {
    sim_work work;
    struct CUevent_st *event;
} event_stamp;

static bool run_stamp(sim_work *work) {
    ((event_stamp *)work)->event->seconds = clock_seconds();
    return true;
}

typedef struct event_wait {
    sim_work work;
    struct CUevent_st event; /* as it was when the wait was queued */
} event_wait;

static bool run_wait(sim_work *work) {
    const struct CUevent_st *event = &((event_wait *)work)->event;
    return !event->stream || sim_advance(event->stream, event->count);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    SIM_TRY(sim_check_driver());
    *event = sim_allocate(sizeof **event);
    (*event)->device = sim_current_device();
    (*event)->timed = !(flags & cudaEventDisableTiming);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    SIM_LOCKED;
    if (!event)
        return sim_error(cudaErrorInvalidResourceHandle);
    if (event->timed && event->stream)
        sim_finish(event->stream, event->count, __func__);
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    if (event->device != stream->device)
        return sim_error(cudaErrorInvalidResourceHandle);
    if (event->timed) {
        event_stamp *stamp = sim_allocate(sizeof *stamp);
        *stamp = (event_stamp){.work.run = run_stamp, .event = event};
        sim_enqueue(stream, &stamp->work);
    }
    event->stream = stream;
    event->count = stream->queued;
    event->follows = stream->follows;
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

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    SIM_LOCKED;
    if (!start->timed || !end->timed || !start->stream || !end->stream ||
        start->device != end->device)
        return sim_error(cudaErrorInvalidResourceHandle);
    if (start->stream->finished < start->count || end->stream->finished < end->count)
        return cudaErrorNotReady;
    *ms = (float)(1e3 * (end->seconds - start->seconds));
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    (void)flags;
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    event_wait *wait = sim_allocate(sizeof *wait);
    *wait = (event_wait){.work.run = run_wait, .event = *event};
    if (event->device == stream->device && event->follows > stream->follows)
        stream->follows = event->follows;
    sim_enqueue(stream, &wait->work);
    return cudaSuccess;
}
