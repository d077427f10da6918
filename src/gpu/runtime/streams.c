/* The streams on which a round's trees grow side by side, or a level is summed while it is built.
 */
#include "gpu/state.h"

static gpu_state *next_of(const gpu_state *stream) {
    return gpu_of(stream->base.next_stream);
}

/* Later work on `follower` comes after the earlier on `leader`. */
static gbt_status follow(const gpu_state *self, cudaStream_t follower, cudaStream_t leader) {
    cudaError_t error = cudaEventRecord(self->reached, leader);
    if (error == cudaSuccess)
        error = cudaStreamWaitEvent(follower, self->reached, 0);
    return gpu_check(&self->device, error, "ordering its streams");
}

static gbt_status fork_streams(backend *base) {
    const gpu_state *self = gpu_of(base);
    for (const gpu_state *stream = next_of(self); stream; stream = next_of(stream))
        TRY(follow(self, stream->device.stream, self->device.stream));
    return GBT_OK;
}

static void take_sums(backend *base) {
    gpu_of(base)->link->device = &gpu_of(base)->device;
}

static gbt_status join_streams(backend *base) {
    const gpu_state *self = gpu_of(base);
    for (const gpu_state *stream = next_of(self); stream; stream = next_of(stream))
        TRY(follow(stream, self->device.stream, stream->device.stream));
    take_sums(base);
    return GBT_OK;
}

static void come_back(backend *base) {
    gpu_state *self = gpu_of(base);
    cudaStream_t left = self->device.stream;
    self->device.stream = self->other_stream;
    self->other_stream = left;
}

static gbt_status go_aside(backend *base) {
    gpu_state *self = gpu_of(base);
    TRY(follow(self, self->other_stream, self->device.stream));
    self->has_steps_aside = true;
    come_back(base);
    return GBT_OK;
}

static gbt_status rejoin(backend *base) {
    gpu_state *self = gpu_of(base);
    self->has_steps_aside = false;
    return follow(self, self->device.stream, self->other_stream);
}

const queue_ops gpu_queue_ops = {gpu_post_tree, gpu_receive_tree, fork_streams, join_streams,
                                 take_sums,     go_aside,         come_back,    rejoin};
