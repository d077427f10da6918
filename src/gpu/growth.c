/* Queues the kernels that grow a tree. Only a new sample of features, or a pass over pages, waits
 * for the device. */
#include "gpu/state.h"

static int64_t row_blocks(const gpu_state *self) {
    return gpu_row_blocks(&self->device, training_rows(self->job));
}

static bin_matrix matrix_of(const gpu_state *self, const bin_block *rows, uint8_t *start) {
    return block_matrix(self->job->layout, rows, start, self->tiles);
}

/* Does the work on all rows at once, or on each page. So many launches could fill CUDA's queue
 * behind a collective that never ends, and block the host, so a pass over pages first waits. */
static gbt_status for_bins(const gpu_state *self, page_work *work, void *context) {
    if (!self->job->page_rows)
        return work(context, &self->bins, self->bins.start);
    TRY(comm_wait_device(self->job->comm, "waiting for the GPUs"));
    return gpu_for_pages(&self->pages, &self->device, work, context);
}

static gradient_args gradient_arguments(const gpu_state *self) {
    return (gradient_args){.rows = self->base.loss.sets[0],
                           .first_row = self->job->loss.sets[0].first_row,
                           .plan = self->plan,
                           .census = self->base.census,
                           .grown = self->base.tree,
                           .pairs = self->job->page_rows ? NULL : self->pairs,
                           .places = self->places};
}

static histogram_args histogram_arguments(const gpu_state *self, bin_matrix matrix) {
    const bool paged = self->job->page_rows;
    return (histogram_args){.grown = self->base.tree,
                            .layout = self->layout,
                            .matrix = matrix,
                            .pairs = self->pairs,
                            .places = self->places,
                            .sampled = self->plan.rows.active,
                            .rows_before = self->rows_before,
                            .job_rows = paged ? self->list_start : NULL,
                            .list_start = paged ? self->rows_before : self->list_start,
                            .pool = self->base.pool};
}

/* Rows are numbered from the block's first. */
static routing_args routing_arguments(const gpu_state *self, const bin_block *block,
                                      uint8_t *start) {
    const scored_rows *rows = &self->base.loss.sets[0];
    routing_args args = {.grown = self->base.tree,
                         .features = self->all_features,
                         .matrix = matrix_of(self, block, start),
                         .places = self->places,
                         .margins = rows->margins + self->plan.output * rows->count + block->first,
                         .job_rows = self->list_start};
    args.places.node_of_row += block->first;
    return args;
}

gbt_status gpu_fill_tiles(const gpu_state *self, const bin_block *rows, uint8_t *start) {
    const histogram_args args = histogram_arguments(self, matrix_of(self, rows, start));
    return LAUNCH(&self->device, tiles_kernel, gpu_row_blocks(&self->device, rows->rows),
                  ROW_THREADS, 0, &args);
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
    return self->job->page_rows ? GBT_OK : gpu_fill_tiles(self, &self->bins, self->bins.start);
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

typedef struct building {
    const gpu_state *self;
    const histogram_batch *batch;
} building;

/* Does for a page what is otherwise done for all rows, in earlier steps. */
static gbt_status prepare_page(const building *pass, const bin_block *page, uint8_t *start,
                               const histogram_args *args) {
    const gpu_state *self = pass->self;
    const gpu *device = &self->device;
    const int64_t blocks = gpu_row_blocks(device, page->rows);
    const size_t counts = ROUTE_SHARED_NODES * sizeof(int32_t);
    routing_args routing = routing_arguments(self, page, start);
    routing.batch = *pass->batch;
    TRY(gpu_clear(device, routing.job_rows, (size_t)routing.batch.jobs * sizeof(int32_t)));
    TRY(LAUNCH(device, count_page_kernel, blocks, ROW_THREADS, counts, &routing));
    TRY(LAUNCH(device, schedule_kernel, 1, SCAN_THREADS, sizeof(scan_space), args));
    TRY(LAUNCH(device, list_page_kernel, blocks, ROW_THREADS, counts, &routing));
    gradient_args gradients = gradient_arguments(self);
    gradients.pairs = self->pairs;
    gradients.page_start = page->first;
    gradients.page_rows = page->rows;
    TRY(LAUNCH(device, page_pairs_kernel, blocks, ROW_THREADS, 0, &gradients));
    return gpu_fill_tiles(self, page, start);
}

static gbt_status build_rows(void *context, const bin_block *rows, uint8_t *start) {
    const building *pass = context;
    const gpu *device = &pass->self->device;
    histogram_args args = histogram_arguments(pass->self, matrix_of(pass->self, rows, start));
    args.batch = *pass->batch;
    TRY(pass->self->job->page_rows
            ? prepare_page(pass, rows, start, &args)
            : LAUNCH(device, schedule_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args));
    TRY(build_plane(device, &args));
    args.pairs = NULL;
    return args.pool.planes > 1 ? build_plane(device, &args) : GBT_OK;
}

gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch) {
    const gpu_state *self = gpu_of(base);
    TRY(gpu_clear(&self->device, pool_plane(&base->pool, batch->first_slot, 0),
                  (size_t)(batch->jobs * histogram_bytes(self->job, base->pool.bins))));
    return for_bins(self, build_rows, &(building){self, batch});
}

static search_args search_arguments(const gpu_state *self, const histogram_batch *batch) {
    return (search_args){.grown = self->base.tree,
                         .batch = *batch,
                         .layout = self->layout,
                         .all_features = self->all_features,
                         .feature_count = self->job->layout->feature_count,
                         .pool = self->base.pool,
                         .shares = self->base.shares,
                         .candidates = self->candidates};
}

gbt_status gpu_find_splits(backend *base, const histogram_batch *batch) {
    gpu_state *self = gpu_of(base);
    const int64_t nodes = nodes_in_batch(batch);
    search_args args = search_arguments(self, batch);
    args.parts =
        (int32_t)max_i64(1, min_i64(self->search_warps / nodes, self->layout.feature_count));
    TRY(LAUNCH(&self->device, search_kernel, divide_up(nodes * args.parts * WARP, SEARCH_THREADS),
               SEARCH_THREADS, 0, &args));
    return LAUNCH(&self->device, settle_kernel, divide_up(nodes * WARP, SEARCH_THREADS),
                  SEARCH_THREADS, 0, &args);
}

gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward) {
    gpu_state *self = gpu_of(base);
    search_args args = search_arguments(self, batch);
    args.outward = outward;
    args.parts = (int32_t)gpu_row_blocks(&self->device, base->shares.width);
    return LAUNCH(&self->device, windows_kernel,
                  windows_to_move(&base->shares, &base->pool, batch, outward) * args.parts,
                  ROW_THREADS, 0, &args);
}

gbt_status gpu_accept_offers(backend *base, const histogram_batch *batch) {
    const search_args args = search_arguments(gpu_of(base), batch);
    return LAUNCH(&gpu_of(base)->device, accept_kernel,
                  divide_up(nodes_in_batch(batch), SEARCH_THREADS), SEARCH_THREADS, 0, &args);
}

gbt_status gpu_expand_nodes(backend *base, expansion which) {
    gpu_state *self = gpu_of(base);
    const routing_args args = {.grown = base->tree, .places = self->places, .which = which};
    return LAUNCH(&self->device, expand_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args);
}

/* The rows of a page move when it next comes by. */
gbt_status gpu_route_rows(backend *base, bool subtract) {
    gpu_state *self = gpu_of(base);
    if (self->job->page_rows)
        return GBT_OK;
    routing_args args = routing_arguments(self, &self->bins, self->bins.start);
    args.subtract = subtract;
    return LAUNCH(&self->device, route_kernel, row_blocks(self), ROW_THREADS,
                  ROUTE_SHARED_NODES * sizeof(int32_t), &args);
}

static gbt_status add_to_rows(void *context, const bin_block *rows, uint8_t *start) {
    const gpu_state *self = context;
    const routing_args args = routing_arguments(self, rows, start);
    return LAUNCH(&self->device, add_leaves_kernel, gpu_row_blocks(&self->device, rows->rows),
                  ROW_THREADS, 0, &args);
}

gbt_status gpu_add_leaves(backend *base) {
    return for_bins(gpu_of(base), add_to_rows, base);
}
