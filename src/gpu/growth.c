/* Queues the kernels that grow a tree. Only a new sample of features waits for the device. */
#include "gpu/state.h"

static void upload_matrix(gpu_state *self) {
    gpu *device = &self->device;
    const bin_layout *layout = self->job->layout;
    const bin_matrix *matrix = self->job->matrix;
    self->layout = *layout;
    self->layout.features = GPU_COPY(device, layout->features, layout->feature_count);
    self->layout.tiles = GPU_COPY(device, layout->tiles, layout->tile_count);
    self->all_features = self->job->samples_features
                             ? GPU_COPY(device, layout->features, layout->feature_count)
                             : self->layout.features;
    const constraints *limits = &self->job->limits;
    self->base.tree.limits = (constraints){
        GPU_COPY(device, limits->monotone, layout->feature_count),
        GPU_COPY(device, limits->groups, (int64_t)layout->feature_count * limits->group_words),
        limits->group_words};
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
    self->base.pool.planes = histogram_planes_of(self->job);
    self->base.pool.sums =
        GPU_ARRAY(device, gradient_sum, slots * self->base.pool.planes * self->layout.total_bins);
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
    self->base.tree.lists = GPU_ARRAY(device, int32_t, job->list_room);
    self->base.tree.list_room = job->list_room;
    self->base.tree.capacity = job->most_nodes;
    self->base.census = GPU_ARRAY(device, int64_t, MAGNITUDE_CLASSES);
    self->base.chosen = GPU_ARRAY(device, int32_t, job->most_nodes / 2);
    self->pairs = GPU_ARRAY(device, gradient_pair, self->matrix.rows);
    self->places.regions = GPU_ARRAY(device, node_rows, job->most_nodes);
    self->places.node_of_row = GPU_ARRAY(device, int32_t, self->matrix.rows);
    self->places.lists = GPU_ARRAY(device, int32_t, self->matrix.rows);
    allocate_pool(self);
}

static int64_t row_blocks(const gpu_state *self) {
    return gpu_row_blocks(&self->device, self->matrix.rows);
}

static gradient_args gradient_arguments(const gpu_state *self) {
    return (gradient_args){.rows = self->base.loss.sets[0],
                           .first_row = self->job->loss.sets[0].first_row,
                           .plan = self->plan,
                           .census = self->base.census,
                           .grown = self->base.tree,
                           .pairs = self->pairs,
                           .places = self->places};
}

static histogram_args histogram_arguments(const gpu_state *self) {
    return (histogram_args){.grown = self->base.tree,
                            .layout = self->layout,
                            .matrix = self->matrix,
                            .pairs = self->pairs,
                            .places = self->places,
                            .sampled = self->plan.rows.active,
                            .rows_before = self->rows_before,
                            .list_start = self->list_start,
                            .pool = self->base.pool};
}

gbt_status gpu_count_magnitudes(backend *base, int32_t output) {
    gpu_state *self = gpu_of(base);
    gradient_args args = gradient_arguments(self);
    args.plan.output = output;
    TRY(gpu_clear(&self->device, base->census, MAGNITUDE_CLASSES * sizeof(int64_t)));
    return LAUNCH(&self->device, magnitudes_kernel, row_blocks(self), ROW_THREADS,
                  MAGNITUDE_CLASSES * sizeof(uint32_t), &args);
}

gbt_status gpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features) {
    gpu_state *self = gpu_of(base);
    self->plan = *plan;
    if (!self->job->samples_features)
        return GBT_OK;
    const bin_layout room = self->layout;
    self->layout = *features;
    self->layout.features = room.features;
    self->layout.tiles = room.tiles;
    TRY(base->ops->write(base, room.features, features->features,
                         (size_t)features->feature_count * sizeof(binned_feature)));
    TRY(base->ops->write(base, room.tiles, features->tiles,
                         (size_t)features->tile_count * sizeof(bin_tile)));
    const histogram_args args = histogram_arguments(self);
    return LAUNCH(&self->device, tiles_kernel, row_blocks(self), ROW_THREADS, 0, &args);
}

gbt_status gpu_count_exponents(backend *base) {
    gpu_state *self = gpu_of(base);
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

static gbt_status build_plane(const gpu *device, const histogram_args *args) {
    const bin_layout *layout = &args->layout;
    int32_t wide_tiles = layout->tile_count - layout->narrow_tiles;
    if (layout->narrow_tiles > 0)
        TRY(LAUNCH(device, narrow_histogram_kernel, histogram_blocks(device, layout->narrow_tiles),
                   HISTOGRAM_THREADS, sizeof(histogram_planes), args));
    if (wide_tiles > 0)
        TRY(LAUNCH(device, wide_histogram_kernel, histogram_blocks(device, wide_tiles),
                   HISTOGRAM_THREADS, 0, args));
    if (layout->tiled_features < layout->feature_count)
        TRY(LAUNCH(device, sparse_histogram_kernel, histogram_blocks(device, 1), HISTOGRAM_THREADS,
                   0, args));
    return GBT_OK;
}

gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch) {
    const gpu *device = &gpu_of(base)->device;
    histogram_args args = histogram_arguments(gpu_of(base));
    args.batch = *batch;
    TRY(gpu_clear(device, pool_plane(&base->pool, batch->first_slot, 0),
                  (size_t)((int64_t)batch->jobs * base->pool.planes * base->pool.bins) *
                      sizeof(gradient_sum)));
    TRY(LAUNCH(device, schedule_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args));
    TRY(build_plane(device, &args));
    args.pairs = NULL;
    return base->pool.planes > 1 ? build_plane(device, &args) : GBT_OK;
}

gbt_status gpu_find_splits(backend *base, const histogram_batch *batch) {
    gpu_state *self = gpu_of(base);
    int64_t nodes = (int64_t)batch->jobs * (batch->subtract ? 2 : 1);
    int64_t parts = max_i64(1, min_i64(self->search_warps / nodes, self->layout.feature_count));
    const search_args args = {base->tree, *batch,         self->layout,    self->all_features,
                              base->pool, (int32_t)parts, self->candidates};
    TRY(LAUNCH(&self->device, search_kernel, divide_up(nodes * parts * WARP, SEARCH_THREADS),
               SEARCH_THREADS, 0, &args));
    return LAUNCH(&self->device, settle_kernel, divide_up(nodes * WARP, SEARCH_THREADS),
                  SEARCH_THREADS, 0, &args);
}

static routing_args routing_arguments(const gpu_state *self) {
    const scored_rows *rows = &self->base.loss.sets[0];
    return (routing_args){.grown = self->base.tree,
                          .features = self->all_features,
                          .matrix = self->matrix,
                          .places = self->places,
                          .margins = rows->margins + self->plan.output * rows->count};
}

gbt_status gpu_expand_nodes(backend *base, expansion which) {
    gpu_state *self = gpu_of(base);
    routing_args args = routing_arguments(self);
    args.which = which;
    return LAUNCH(&self->device, expand_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args);
}

gbt_status gpu_route_rows(backend *base, bool subtract) {
    gpu_state *self = gpu_of(base);
    routing_args args = routing_arguments(self);
    args.subtract = subtract;
    return LAUNCH(&self->device, route_kernel, row_blocks(self), ROW_THREADS,
                  ROUTE_SHARED_NODES * sizeof(int32_t), &args);
}

gbt_status gpu_add_leaves(backend *base) {
    gpu_state *self = gpu_of(base);
    const routing_args args = routing_arguments(self);
    return LAUNCH(&self->device, add_leaves_kernel, row_blocks(self), ROW_THREADS, 0, &args);
}
