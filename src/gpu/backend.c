/* The CUDA backend's opening, closing and table. */
#include "gpu/backend.h"

#include "gpu/state.h"

static gbt_status link_copy(void *context, void *to, const void *from, size_t bytes,
                            bool to_device) {
    return gpu_copy(context, to, from, bytes, to_device);
}

static gbt_status link_poll(void *context, bool *idle) {
    const gpu *device = context;
    cudaError_t error = cudaStreamQuery(device->stream);
    *idle = error == cudaSuccess;
    return error == cudaErrorNotReady ? GBT_OK : gpu_check(device, error, "working");
}

static gbt_status open_backend(const training_job *job, backend **result) {
    gpu_state *self = ALLOCATE_ZEROED(gpu_state, 1);
    *result = (backend *)self;
    if (!self)
        return OUT_OF_MEMORY();
    self->base.ops = &gpu_backend;
    self->job = job;
    TRY(gpu_open(&self->device, job->place.ordinal));
    TRY(gpu_allocate_loss(self));
    TRY(gpu_allocate_walk(self));
    gpu_allocate_growth(self);
    TRY(self->device.allocation);
    /* NCCL refuses two ranks on one GPU, so those meet in host memory. */
    const device_link link = {&self->device, self->device.stream, link_copy, link_poll};
    return comm_attach_device(job->comm, &link, job->place.sharers == 1, job->place.nccl_path);
}

static gbt_status close_backend(backend *base, gbt_status outcome) {
    gpu_state *self = gpu_of(base);
    outcome = comm_detach_device(self->job->comm, outcome);
    gpu_close(&self->device);
    arena_free(&self->memory);
    memory_free(self);
    return outcome;
}

static gbt_status read_back(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm, "waiting for the GPUs"));
    return gpu_copy(&self->device, to, from, bytes, false);
}

static gbt_status write_to(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm, "waiting for the GPUs"));
    return gpu_copy(&self->device, to, from, bytes, true);
}

const backend_ops gpu_backend = {
    .asynchronous = true,
    .open = open_backend,
    .close = close_backend,
    .read = read_back,
    .write = write_to,
    .count_magnitudes = gpu_count_magnitudes,
    .adopt_plan = gpu_adopt_plan,
    .count_exponents = gpu_count_exponents,
    .start_tree = gpu_start_tree,
    .build_histograms = gpu_build_histograms,
    .find_splits = gpu_find_splits,
    .expand_nodes = gpu_expand_nodes,
    .route_rows = gpu_route_rows,
    .add_leaves = gpu_add_leaves,
    .loss = &gpu_loss_ops,
    .prediction = &gpu_prediction_ops,
};
