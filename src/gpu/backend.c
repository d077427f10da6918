/* The CUDA backend's opening, closing and table. */
#include "gpu/backend.h"

#include "gpu/state.h"

static void *allocate_on(void *device, int64_t count, size_t size) {
    return gpu_allocate(device, count, size);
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
    self->link = ARENA_ZEROED(&self->memory, gpu_link, 1);
    (void)gpu_allocate_loss(self);
    (void)gpu_allocate_walk(self);
    gpu_allocate_growth(self);
    return self->memory.failed ? OUT_OF_MEMORY() : self->device.allocation;
}

/* The trial's device has run out of memory already. A failure on the host is left for `load`. */
static footprint measure_backend(backend *base) {
    gpu_state *self = gpu_of(base);
    gpu_state trial = {.job = self->job,
                       .device = {.multiprocessors = self->device.multiprocessors,
                                  .tuning = self->device.tuning,
                                  .allocation = GBT_ERROR_MEMORY}};
    (void)allocate_all(&trial);
    const footprint need = {trial.memory.asked + trial.device.asked_pinned, trial.device.asked};
    self->memory.failed |= trial.memory.failed;
    arena_free(&trial.memory);
    return need;
}

static gbt_status load_backend(backend *base) {
    gpu_state *self = gpu_of(base);
    const training_job *job = self->job;
    TRY(allocate_all(self));
    TRY(gpu_open_streams(self));
    TRY(gpu_load_bins(self));
    device_link link;
    TRY(gpu_link_open(self->link, &self->device, &link));
    /* NCCL refuses two ranks on one GPU, so those meet in host memory. */
    return comm_attach_device(job->comm, &link, job->place.sharers == 1, job->place.nccl_path);
}

static gbt_status close_backend(backend *base, gbt_status outcome) {
    gpu_state *self = gpu_of(base);
    outcome = comm_detach_device(self->job->comm, outcome);
    gpu_pages_close(&self->pages, &self->device);
    gpu_close_streams(self);
    if (self->link)
        gpu_link_close(self->link);
    gpu_close(&self->device);
    arena_free(&self->memory);
    memory_free(self);
    return outcome;
}

/* A copy of pageable memory blocks inside the driver, where it could hold up the ranks that a
 * pending collective waits for. So these first wait for that. */

static gbt_status read_back(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm));
    return gpu_copy(&self->device, to, from, bytes, false);
}

gbt_status gpu_send(gpu_state *self, void *to, const void *from, size_t bytes) {
    if (mailbox_takes(&self->mail, bytes))
        return mailbox_send(&self->mail, &self->device, to, from, bytes);
    TRY(comm_wait_device(self->job->comm));
    return gpu_copy(&self->device, to, from, bytes, true);
}

/* It may change margins. */
static gbt_status write_to(backend *base, void *to, const void *from, size_t bytes) {
    gpu_state *self = gpu_of(base);
    if (self->exponents == EXPONENTS_OF_MARGINS)
        self->exponents = EXPONENTS_STALE;
    return gpu_send(self, to, from, bytes);
}

static gbt_status post_tree(backend *base, tree_part part) {
    return mailbox_post(&gpu_of(base)->mail, &gpu_of(base)->device, &base->tree, part);
}

static gbt_status receive_tree(backend *base, const growing_tree *copy, tree_part *arrived) {
    PHASE("waiting for a tree");
    gpu_state *self = gpu_of(base);
    TRY(mailbox_receive(&self->mail, &self->device, copy, arrived));
    return comm_check_device(self->job->comm);
}

static const queue_ops gpu_queue_ops = {post_tree,        receive_tree,  gpu_fork_streams,
                                        gpu_join_streams, gpu_take_sums, gpu_go_aside,
                                        gpu_come_back,    gpu_rejoin};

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
