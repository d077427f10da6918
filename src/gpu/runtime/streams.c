/* The streams on which a round's trees grow side by side, or a level is summed while it is built.
 */
#include "gpu/state.h"

static gpu_state *next_of(const gpu_state *stream) {
    return gpu_of(stream->base.next_stream);
}

static gbt_status check(const gpu_state *self, cudaError_t error) {
    return gpu_check(&self->device, error, "ordering its streams");
}

gbt_status gpu_open_streams(gpu_state *self) {
    const bool overlaps_sums = comm_size(self->job->comm) > 1 && !next_of(self);
    for (gpu_state *stream = self; stream; stream = next_of(stream)) {
        if (stream != self)
            TRY(check(self,
                      cudaStreamCreateWithFlags(&stream->device.stream, cudaStreamNonBlocking)));
        TRY(check(self, cudaEventCreateWithFlags(&stream->reached, cudaEventDisableTiming)));
        TRY(mailbox_open(&stream->mail, &self->device));
        /* Nodes are copied whole, with their padding, and posted before they are all made. */
        TRY(gpu_clear(&self->device, stream->base.tree.nodes,
                      (size_t)stream->base.tree.capacity * sizeof(growing_node)));
    }
    if (!overlaps_sums)
        return GBT_OK;
    /* NCCL's few blocks must not wait until all of a histogram's have begun. */
    int lowest, highest;
    TRY(check(self, cudaDeviceGetStreamPriorityRange(&lowest, &highest)));
    return check(self,
                 cudaStreamCreateWithPriority(&self->other_stream, cudaStreamNonBlocking, highest));
}

static void close_stream(cudaStream_t stream) {
    if (!stream)
        return;
    (void)cudaStreamSynchronize(stream);
    (void)cudaStreamDestroy(stream);
}

void gpu_close_streams(gpu_state *self) {
    close_stream(self->other_stream);
    for (gpu_state *stream = self; stream; stream = next_of(stream)) {
        if (stream != self)
            close_stream(stream->device.stream);
        if (stream->reached)
            (void)cudaEventDestroy(stream->reached);
        mailbox_close(&stream->mail);
    }
}

gbt_status gpu_fork_streams(backend *base) {
    const gpu_state *self = gpu_of(base);
    TRY(check(self, cudaEventRecord(self->reached, self->device.stream)));
    for (const gpu_state *stream = next_of(self); stream; stream = next_of(stream))
        TRY(check(self, cudaStreamWaitEvent(stream->device.stream, self->reached, 0)));
    return GBT_OK;
}

/* Later work on `follower` comes after the earlier on `leader`. */
static gbt_status follow(const gpu_state *self, cudaStream_t follower, cudaStream_t leader) {
    TRY(check(self, cudaEventRecord(self->reached, leader)));
    return check(self, cudaStreamWaitEvent(follower, self->reached, 0));
}

gbt_status gpu_join_streams(backend *base) {
    const gpu_state *self = gpu_of(base);
    for (const gpu_state *stream = next_of(self); stream; stream = next_of(stream))
        TRY(follow(stream, self->device.stream, stream->device.stream));
    gpu_take_sums(base);
    return GBT_OK;
}

void gpu_take_sums(backend *base) {
    gpu_of(base)->link->device = &gpu_of(base)->device;
}

void gpu_come_back(backend *base) {
    gpu_state *self = gpu_of(base);
    cudaStream_t left = self->device.stream;
    self->device.stream = self->other_stream;
    self->other_stream = left;
}

gbt_status gpu_go_aside(backend *base) {
    gpu_state *self = gpu_of(base);
    TRY(follow(self, self->other_stream, self->device.stream));
    self->has_steps_aside = true;
    gpu_come_back(base);
    return GBT_OK;
}

gbt_status gpu_rejoin(backend *base) {
    gpu_state *self = gpu_of(base);
    self->has_steps_aside = false;
    return follow(self, self->device.stream, self->other_stream);
}
