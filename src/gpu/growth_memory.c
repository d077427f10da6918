/* What a GPU holds to grow trees. With pages, only a margin, a label and a node are kept for every
 * row: gradients, lists and tiles are made again for each page. */
#include "data/binned.h"
#include "gpu/state.h"

static int64_t rows_at_once(const training_job *job) {
    return job->page_rows ? job->page_rows : training_rows(job);
}

static void allocate_bins(gpu_state *self) {
    const training_job *job = self->job;
    const bin_layout *layout = job->layout;
    gpu *device = &self->device;
    self->all_features = GPU_COPY(device, layout->features, layout->feature_count);
    gpu_pages_allocate(&self->pages, job, device);
    self->job_rows = job->page_rows ? GPU_ARRAY(device, int32_t, job->slots) : NULL;
    self->planned_lanes.features =
        ARENA_ARRAY(&device->host, binned_feature, layout->tiled_features + 1);
    self->planned_lanes.tiles = ARENA_ARRAY(&device->host, bin_tile, layout->tile_count);
}

/* Streams share these unless each tree samples its features. */
static void allocate_tiles(gpu_state *stream, gpu *device) {
    const training_job *job = stream->job;
    const bin_layout *layout = job->layout;
    stream->layout.features = job->samples_features
                                  ? GPU_ARRAY(device, binned_feature, layout->feature_count)
                                  : stream->all_features;
    stream->lanes.features = GPU_ARRAY(device, binned_feature, layout->tiled_features + 1);
    stream->lanes.tiles = GPU_ARRAY(device, bin_tile, layout->tile_count);
    stream->tiles = GPU_ARRAY(device, uint8_t, padded(rows_at_once(job)) * job->tree_tile_bytes);
}

/* Whether a tree is likely to take steps that move few of its rows. */
static bool takes_small_steps(const training_job *job) {
    enum { DEEP = 12 };
    return job->max_depth == 0 || job->max_depth > DEEP || job->limits_leaves;
}

static void allocate_tree(gpu_state *stream, gpu *device, constraints limits) {
    const training_job *job = stream->job;
    const int32_t nodes = job->most_nodes;
    const int32_t id_bytes = nodes <= INT8_MAX ? 1 : nodes <= INT16_MAX ? 2 : 4;
    const bool lists_leaves =
        takes_small_steps(job) && !job->page_rows && training_rows(job) <= INT32_MAX / 2;
    backend_allocate(job, gpu_memory(device), &stream->base);
    stream->base.tree.limits = limits;
    /* Nodes are copied whole, with their padding, and posted before they are all made. */
    if (device->allocation == GBT_OK)
        device->allocation = gpu_clear(device, stream->base.tree.nodes,
                                       (size_t)stream->base.tree.capacity * sizeof(growing_node));
    stream->reached = gpu_add_event(device);
    mailbox_allocate(&stream->mail, job, device);
    stream->pairs = GPU_ARRAY(device, gradient_pair, rows_at_once(job));
    stream->places =
        (row_places){.node_ids = GPU_ARRAY(device, uint8_t, training_rows(job) * id_bytes),
                     .id_bytes = id_bytes,
                     .root_listed = job->samples_rows || job->page_rows,
                     .regions = GPU_ARRAY(device, node_rows, nodes),
                     .routes = GPU_ARRAY(device, node_route, nodes),
                     .lists = GPU_ARRAY(device, int32_t, rows_at_once(job) << lists_leaves),
                     .moved = lists_leaves ? GPU_ARRAY(device, int32_t, nodes / 2 + 1) : NULL,
                     .half = (int32_t)rows_at_once(job)};
    gpu_allocate_search(stream, device);
}

static void add_stream(gpu_state *self) {
    gpu *device = &self->device;
    gpu_state *stream = ARENA_ARRAY(&device->host, gpu_state, 1);
    if (!stream)
        return;
    *stream = *self;
    stream->device = (gpu){.ordinal = device->ordinal,
                           .stream = gpu_add_stream(device, 0),
                           .multiprocessors = device->multiprocessors,
                           .tuning = device->tuning};
    self->base.next_stream = &stream->base;
    if (self->job->samples_features)
        allocate_tiles(stream, device);
    allocate_tree(stream, device, self->base.tree.limits);
}

void gpu_allocate_growth(gpu_state *self) {
    enum { HIGHEST_PRIORITY = -100 }; /* CUDA clamps it to the range of the device */
    const training_job *job = self->job;
    const int64_t features = job->layout->feature_count;
    gpu *device = &self->device;
    const constraints limits = {
        GPU_COPY(device, job->limits.monotone, features),
        GPU_COPY(device, job->limits.groups, features * job->limits.group_words),
        job->limits.group_words};
    self->streams = min_i32(job->streams, device->tuning.trees_at_once);
    allocate_bins(self);
    allocate_tiles(self, device);
    allocate_tree(self, device, limits);
    for (int32_t t = 1; t < self->streams; t++)
        add_stream(self);
    /* NCCL's few blocks must not wait until all of a histogram's have begun. */
    if (self->streams == 1 && comm_size(job->comm) > 1)
        self->other_stream = gpu_add_stream(device, HIGHEST_PRIORITY);
}

gbt_status gpu_load_bins(gpu_state *self) {
    const training_job *job = self->job;
    TRY(gpu_pages_fill(&self->pages, job, &self->device));
    if (job->samples_features)
        return GBT_OK;
    TRY(gpu_adopt_features(self, job->layout));
    for (backend *next = self->base.next_stream; next; next = next->next_stream) {
        gpu_of(next)->layout = self->layout;
        gpu_of(next)->lanes = self->lanes;
        gpu_of(next)->narrow_end = self->narrow_end;
    }
    return GBT_OK;
}
