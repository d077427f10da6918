/* Streams, and the CUDA runtime's calls on them. */
#include "sim/stream.h"

#include <stdlib.h>

#include "sim/core.h"
#include "sim/counts.h"
#include "sim/memory.h"

int sim_communicators[SIM_MAX_DEVICES];
int64_t sim_collectives[SIM_MAX_DEVICES];

/* Destroyed streams stay listed: their work may still run, and their handles must be refused. */
static sim_stream *streams;
static sim_stream *default_streams[SIM_MAX_DEVICES];

static sim_stream *create_stream(void) {
    sim_stream *stream = sim_allocate(sizeof *stream);
    stream->device = sim_current_device();
    stream->follows = sim_collectives[stream->device];
    stream->next = streams;
    streams = stream;
    return stream;
}

cudaError_t sim_find_stream(cudaStream_t handle, sim_stream **stream) {
    SIM_TRY(sim_check_driver());
    if (!handle) {
        sim_stream **fallback = &default_streams[sim_current_device()];
        if (!*fallback)
            *fallback = create_stream();
        handle = *fallback;
    }
    if (handle->destroyed)
        return cudaErrorInvalidResourceHandle;
    if (handle->promised)
        sim_fault("ncclInProgress was ignored: a stream is used before its collective is on it");
    *stream = handle;
    return cudaSuccess;
}

cudaError_t sim_find_own_stream(cudaStream_t handle, sim_stream **stream) {
    SIM_TRY(sim_find_stream(handle, stream));
    return (*stream)->device == sim_current_device() ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

void sim_enqueue(sim_stream *stream, sim_work *work) {
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->queued++;
    sim_note_progress();
    if (sim.eager)
        sim_advance(stream, stream->queued);
}

bool sim_advance(sim_stream *stream, int64_t count) {
    if (stream->running) /* its work is advancing another stream, which now asks for this one */
        return stream->finished >= count;
    stream->running = true;
    while (stream->finished < count && stream->first->run(stream->first)) {
        sim_work *done = stream->first;
        stream->first = done->next;
        stream->finished++;
        free(done);
        sim_note_progress();
    }
    stream->running = false;
    return stream->finished >= count;
}

/* Whether the work had finished already is a matter of timing, and makes no difference here. */
static void count_wait(sim_stream *stream, int64_t count) {
    if (count <= stream->awaited)
        return;
    stream->awaited = count;
    sim_host.waits++;
    sim_host.stalls += count == stream->queued;
}

cudaError_t sim_query(sim_stream *stream, int64_t count) {
    count_wait(stream, count);
    if (!sim.eager && stream->finished < count && stream->refused < count) {
        stream->refused = count;
        return cudaErrorNotReady;
    }
    return sim_advance(stream, count) ? cudaSuccess : cudaErrorNotReady;
}

void sim_finish(sim_stream *stream, int64_t count, const char *call) {
    count_wait(stream, count);
    while (!sim_advance(stream, count))
        sim_await_progress(call);
}

void sim_finish_device(int device, const char *call) {
    for (sim_stream *stream = streams; stream; stream = stream->next)
        if (stream->device == device)
            sim_finish(stream, stream->queued, call);
}

/* No stream waits for the default stream here, whatever its flags. */
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    if (flags > cudaStreamNonBlocking)
        return sim_error(cudaErrorInvalidValue);
    *pStream = create_stream();
    return cudaSuccess;
}

/* Priorities change only who goes first, so there is just one. */
cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
    *leastPriority = *greatestPriority = 0;
    return sim_check_driver();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned int flags, int priority) {
    (void)priority;
    return cudaStreamCreateWithFlags(pStream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    SIM_LOCKED;
    if (!stream)
        return sim_error(cudaErrorInvalidResourceHandle);
    SIM_TRY(sim_find_stream(stream, &stream));
    stream->destroyed = true;
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    return sim_query(stream, stream->queued);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_stream(stream, &stream));
    sim_finish(stream, stream->queued, __func__);
    return cudaSuccess;
}
