/* The CUDA backend's opening, closing and table. */
#include "gpu/backend.h"

#include "gpu/state.h"

static void *allocate_on(void *device, int64_t count, size_t size) {
    return gpu_allocate(device, count, size, false);
}

static const void *share_with(void *device, const void *items, int64_t count, size_t size) {
    return gpu_upload(device, items, count, size);
}

backend_memory gpu_memory(gpu *device) {
    return (backend_memory){device, allocate_on, share_with};
}

static gbt_status open_backend(const training_job *job, backend **result, int64_t *unused) {
    gpu_state *self = ALLOCATE_ZEROED(gpu_state, 1);
    *result = (backend *)self;
    if (!self)
        return OUT_OF_MEMORY();
    self->base.ops = &gpu_backend;
    self->job = job;
    TRY(gpu_open(&self->device, job->place.ordinal));
    return gpu_free_memory(&self->device, unused);
}

/* Goes on after a failure, so that everything is asked for. */
static gbt_status allocate_all(gpu_state *self) {
    self->link = ARENA_ZEROED(&self->device.host, gpu_link, 1);
    gpu_allocate_loss(self);
    gpu_allocate_walk(self);
    gpu_allocate_growth(self);
    return gpu_allocated(&self->device);
}

/* The trial's device has run out of memory already. A failure on the host is left for `load`. */
static footprint measure_backend(backend *base) {
    gpu_state *self = gpu_of(base);
    gpu_state trial = {.job = self->job,
                       .device = {.multiprocessors = self->device.multiprocessors,
                                  .tuning = self->device.tuning,
                                  .allocation = GBT_ERROR_MEMORY}};
    (void)allocate_all(&trial);
    const footprint need = {trial.device.host.asked + trial.device.asked_pinned,
                            trial.device.asked};
    self->device.host.failed |= trial.device.host.failed;
    arena_free(&trial.device.host);
    return need;
}

static gbt_status load_backend(backend *base) {
    gpu_state *self = gpu_of(base);
    const training_job *job = self->job;
    TRY(allocate_all(self));
    TRY(gpu_load_bins(self));
    device_link link;
    TRY(gpu_link_open(self->link, &self->device, &link));
    /* NCCL refuses two ranks on one GPU, so those meet in host memory. */
    return comm_attach_device(job->comm, &link, job->place.sharers == 1, job->place.nccl_path);
}

static gbt_status close_backend(backend *base, gbt_status outcome) {
    gpu_state *self = gpu_of(base);
    outcome = comm_detach_device(self->job->comm, outcome);
    gpu_close(&self->device);
    memory_free(self);
    return outcome;
}

/* A copy of pageable memory blocks inside the driver, where it could hold up the ranks that a
 * pending collective waits for. So this first waits for that. */
static gbt_status read_back(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm));
    return gpu_copy(&self->device, to, from, bytes, false);
}

/* It may change margins. */
static gbt_status write_to(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    if (self->exponents == EXPONENTS_OF_MARGINS)
        self->exponents = EXPONENTS_STALE;
    return gpu_send(self, to, from, bytes);
}

const backend_ops gpu_backend = {
    .own_memory = true,
    .open = open_backend,
    .measure = measure_backend,
    .load = load_backend,
    .close = close_backend,
    .read = read_back,
    .write = write_to,
    .count_magnitudes = gpu_count_magnitudes,
    .adopt_plan = gpu_adopt_plan,
    .count_exponents = gpu_count_exponents,
    .start_tree = gpu_start_tree,
    .build_histograms = gpu_build_histograms,
    .find_splits = gpu_find_splits,
    .move_windows = gpu_move_windows,
    .accept_candidates = gpu_accept_candidates,
    .expand_nodes = gpu_expand_nodes,
    .route_rows = gpu_route_rows,
    .add_leaves = gpu_add_leaves,
    .queue = &gpu_queue_ops,
    .loss = &gpu_loss_ops,
    .prediction = &gpu_prediction_ops,
};
