/* Queues the kernels that grow a tree. Nothing here waits for the device. */
#include "gpu/state.h"

static void upload_matrix(gpu_state *self) {
    gpu *device = &self->device;
    const bin_layout *layout = self->job->layout;
    const bin_matrix *matrix = self->job->matrix;
    self->layout = *layout;
    self->layout.features = GPU_COPY(device, layout->features, layout->feature_count);
    self->layout.tiles = GPU_COPY(device, layout->tiles, layout->tile_count);
    self->layout.edges = NULL;
    self->matrix = *matrix;
    self->matrix.tiles = GPU_COPY(device, matrix->tiles, matrix->padded_rows * layout->tile_bytes);
    self->matrix.columns =
        GPU_COPY(device, matrix->columns, matrix->padded_rows * layout->column_bytes);
    if (matrix->row_start) {
        self->matrix.row_start = GPU_COPY(device, matrix->row_start, matrix->rows + 1);
        self->matrix.entries = GPU_COPY(device, matrix->entries, matrix->row_start[matrix->rows]);
    }
}

/* The pool takes at most half of what is left, which leaves room for NCCL's buffers. */
static void allocate_pool(gpu_state *self) {
    enum { WARPS_PER_MULTIPROCESSOR = 64 };
    gpu *device = &self->device;
    size_t free_bytes = 0, total_bytes = 0;
    if (device->allocation == GBT_OK)
        device->allocation =
            gpu_check(device, cudaMemGetInfo(&free_bytes, &total_bytes), "allocating");
    int64_t slots = slots_within(self->job, (int64_t)free_bytes / 2 / self->job->place.sharers);
    self->base.slots = (int32_t)slots;
    self->base.pool = GPU_ARRAY(device, gradient_sum, slots * self->layout.total_bins);
    self->rows_before = GPU_ARRAY(device, int32_t, slots + 1);
    self->list_start = GPU_ARRAY(device, int32_t, slots);
    self->search_warps = device->multiprocessors * WARPS_PER_MULTIPROCESSOR;
    self->candidates = GPU_ARRAY(device, split, max_i64(self->search_warps, 2 * slots));
}

void gpu_allocate_growth(gpu_state *self) {
    const training_job *job = self->job;
    gpu *device = &self->device;
    upload_matrix(self);
    self->base.tree.state = GPU_ARRAY(device, tree_state, 1);
    self->base.tree.nodes = GPU_ARRAY(device, growing_node, job->most_nodes);
    self->base.tree.lists = GPU_ARRAY(device, int32_t, (int64_t)job->most_nodes * job->list_size);
    self->base.tree.list_size = job->list_size;
    self->base.census = GPU_ARRAY(device, int64_t, CENSUS_WORDS);
    self->regions = GPU_ARRAY(device, node_rows, job->most_nodes);
    self->pairs = GPU_ARRAY(device, gradient_pair, self->matrix.rows);
    self->node_of_row = GPU_ARRAY(device, int32_t, self->matrix.rows);
    self->row_lists = GPU_ARRAY(device, int32_t, self->matrix.rows);
    allocate_pool(self);
}

static int64_t row_blocks(const gpu_state *self) {
    return gpu_row_blocks(&self->device, self->matrix.rows);
}

static gradient_args gradient_arguments(const gpu_state *self) {
    return (gradient_args){self->base.loss.sets[0], self->output,     self->base.census,
                           self->base.tree,         self->job->rules, self->pairs,
                           self->node_of_row};
}

gbt_status gpu_count_exponents(backend *base, int32_t output) {
    gpu_state *self = gpu_of(base);
    self->output = output;
    const gradient_args args = gradient_arguments(self);
    TRY(gpu_clear(&self->device, base->census, CENSUS_WORDS * sizeof(int64_t)));
    return LAUNCH(&self->device, census_kernel, row_blocks(self), ROW_THREADS,
                  CENSUS_WORDS * sizeof(uint32_t), &args);
}

gbt_status gpu_start_tree(backend *base) {
    gpu_state *self = gpu_of(base);
    const gradient_args args = gradient_arguments(self);
    TRY(LAUNCH(&self->device, plant_kernel, 1, 1, 0, &args));
    return LAUNCH(&self->device, round_kernel, row_blocks(self), ROW_THREADS, sizeof(scan_space),
                  &args);
}

/* The same number for each tile. They run in one wave if that leaves few multiprocessors idle, and
 * else in so many that the last, partial one matters little. */
static int64_t histogram_blocks(const gpu *device, int32_t tiles) {
    enum { WAVES = 8 };
    int64_t at_once = device->multiprocessors;
    bool one_wave = at_once % tiles * WAVES <= at_once;
    return (one_wave ? at_once / tiles : divide_up(WAVES * at_once, tiles)) * tiles;
}

gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch) {
    gpu_state *self = gpu_of(base);
    const gpu *device = &self->device;
    const bin_layout *layout = &self->layout;
    const histogram_args args = {
        base->tree,    *batch,          *layout,           self->matrix,     self->pairs,
        self->regions, self->row_lists, self->rows_before, self->list_start, base->pool};
    TRY(gpu_clear(device, base->pool + (int64_t)batch->first_slot * layout->total_bins,
                  (size_t)batch->jobs * (size_t)layout->total_bins * sizeof(gradient_sum)));
    TRY(LAUNCH(device, schedule_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args));
    int32_t wide_tiles = layout->tile_count - layout->narrow_tiles;
    if (layout->narrow_tiles > 0)
        TRY(LAUNCH(device, narrow_histogram_kernel, histogram_blocks(device, layout->narrow_tiles),
                   HISTOGRAM_THREADS, sizeof(histogram_planes), &args));
    if (wide_tiles > 0)
        TRY(LAUNCH(device, wide_histogram_kernel, histogram_blocks(device, wide_tiles),
                   HISTOGRAM_THREADS, 0, &args));
    if (self->matrix.row_start)
        TRY(LAUNCH(device, sparse_histogram_kernel, histogram_blocks(device, 1), HISTOGRAM_THREADS,
                   0, &args));
    return GBT_OK;
}

gbt_status gpu_find_splits(backend *base, const histogram_batch *batch) {
    gpu_state *self = gpu_of(base);
    int64_t nodes = (int64_t)batch->jobs * (batch->subtract ? 2 : 1);
    int64_t parts = max_i64(1, min_i64(self->search_warps / nodes, self->layout.feature_count));
    const search_args args = {base->tree, *batch,         self->layout,
                              base->pool, (int32_t)parts, self->candidates};
    TRY(LAUNCH(&self->device, search_kernel, divide_up(nodes * parts * WARP, SEARCH_THREADS),
               SEARCH_THREADS, 0, &args));
    return LAUNCH(&self->device, settle_kernel, divide_up(nodes * WARP, SEARCH_THREADS),
                  SEARCH_THREADS, 0, &args);
}

static routing_args routing_arguments(const gpu_state *self) {
    const scored_rows *rows = &self->base.loss.sets[0];
    return (routing_args){self->base.tree, self->layout.features,
                          self->matrix,    self->node_of_row,
                          self->regions,   self->row_lists,
                          self->subtract,  rows->margins + self->output * rows->count};
}

gbt_status gpu_expand_level(backend *base) {
    gpu_state *self = gpu_of(base);
    const routing_args args = routing_arguments(self);
    return LAUNCH(&self->device, expand_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args);
}

gbt_status gpu_route_rows(backend *base, bool subtract) {
    gpu_state *self = gpu_of(base);
    self->subtract = subtract;
    const routing_args args = routing_arguments(self);
    return LAUNCH(&self->device, route_kernel, row_blocks(self), ROW_THREADS,
                  ROUTE_SHARED_NODES * sizeof(int32_t), &args);
}

gbt_status gpu_finish_tree(backend *base) {
    gpu_state *self = gpu_of(base);
    const routing_args args = routing_arguments(self);
    return LAUNCH(&self->device, add_leaves_kernel, row_blocks(self), ROW_THREADS, 0, &args);
}
