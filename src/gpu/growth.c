/* Queues the kernels that work on a tree's rows. Only a pass over pages waits for the device. */
#include "data/binned.h"
#include "gpu/state.h"

/* Of a kernel whose threads each take ROWS_AT_ONCE. */
static int64_t threads_for(int64_t rows) {
    return divide_up(rows, ROWS_AT_ONCE);
}

static gradient_args gradient_arguments(const gpu_state *self) {
    return (gradient_args){.rows = self->base.loss.sets[0],
                           .first_row = self->job->loss.sets[0].first_row,
                           .plan = self->plan,
                           .exponents = self->base.exponents,
                           .grown = self->base.tree,
                           .pairs = self->job->page_rows ? NULL : self->pairs,
                           .places = self->places,
                           .pool = self->base.pool};
}

static tiled_rows tiled_rows_of(const gpu_state *self, const bin_block *block) {
    return (tiled_rows){self->layout.features, self->lanes,
                        block_matrix(self->job->layout, block, self->tiles)};
}

/* Rows are numbered from the block's first. */
static routing_args routing_arguments(const gpu_state *self, const bin_block *block) {
    routing_args args = {.grown = self->base.tree,
                         .features = self->all_features,
                         .matrix = block_matrix(self->job->layout, block, NULL),
                         .places = self->places,
                         .job_rows = self->job_rows};
    args.places.node_ids += block->first * args.places.id_bytes;
    return args;
}

static gbt_status fill_tiles(const gpu_state *self, const bin_block *block) {
    const tiled_rows args = tiled_rows_of(self, block);
    if (self->lanes.tile_count == 0)
        return GBT_OK;
    return LAUNCH_OVER(&self->device, tiles_kernel, block->rows, 0, &args);
}

/* The lanes of a GPU's tiles. Neighbouring features with few codes share a byte, as the digits of
 * one number, the first feature's lowest: five one-hot columns cost a histogram what one feature
 * does. That follows from the layout alone, so it also serves pages and samples of features.
 *
 * Makes `lanes` a layout whose features are the lanes of `own`'s tiled features. A lane has the
 * bins of all its members, and they run from its `index` in `own` to that of the next entry.
 * `lanes` has room for the tree's tiles, and for one more than its tiled features. */
static void plan_tile_lanes(const bin_layout *own, bin_layout *lanes) {
    int32_t count = 0;
    int64_t codes = NARROW_CODES; /* of the last lane */
    for (int32_t f = 0; f < own->tiled_features; f++) {
        const binned_feature *feature = &own->features[f];
        codes *= feature->bins + 1;
        if (codes <= NARROW_CODES) {
            lanes->features[count - 1].bins += feature->bins;
            continue;
        }
        codes = feature->bins + 1;
        lanes->features[count] = *feature;
        lanes->features[count++].index = f;
    }
    lanes->features[count] = (binned_feature){.index = own->tiled_features};
    bin_layout_of_part(own, count, lanes);
}

gbt_status gpu_adopt_features(gpu_state *self, const bin_layout *features) {
    PHASE("tiles");
    bin_layout *planned = &self->planned_lanes;
    plan_tile_lanes(features, planned);
    self->narrow_end = features->sparse_bins;
    for (int32_t f = 0; f < features->tiled_features && features->features[f].cell_bytes == 1; f++)
        self->narrow_end += features->features[f].bins;
    const bin_layout room = self->lanes;
    binned_feature *feature_room = self->layout.features;
    self->layout = *features;
    self->layout.features = feature_room;
    self->lanes = *planned;
    self->lanes.features = room.features;
    self->lanes.tiles = room.tiles;
    if (self->job->samples_features)
        TRY(gpu_send(self, feature_room, features->features,
                     (size_t)features->feature_count * sizeof(binned_feature)));
    TRY(gpu_send(self, room.features, planned->features,
                 ((size_t)planned->feature_count + 1) * sizeof(binned_feature)));
    TRY(gpu_send(self, room.tiles, planned->tiles, (size_t)planned->tile_count * sizeof(bin_tile)));
    return self->job->page_rows ? GBT_OK : fill_tiles(self, self->pages.blocks);
}

gbt_status gpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features) {
    gpu_state *self = gpu_of(base);
    self->plan = *plan;
    return self->job->samples_features ? gpu_adopt_features(self, features) : GBT_OK;
}

gbt_status gpu_count_magnitudes(backend *base, int32_t output) {
    gpu_state *self = gpu_of(base);
    gradient_args args = gradient_arguments(self);
    args.plan.output = output;
    self->exponents = EXPONENTS_STALE;
    TRY(gpu_clear(&self->device, base->exponents, MAGNITUDE_CLASSES * sizeof(int64_t)));
    return LAUNCH_OVER(&self->device, magnitudes_kernel, threads_for(training_rows(self->job)),
                       MAGNITUDE_CLASSES * sizeof(uint32_t), &args);
}

gbt_status gpu_count_exponents(backend *base) {
    PHASE("exponent histogram");
    const gpu_state *self = gpu_of(base);
    const gradient_args args = gradient_arguments(self);
    if (self->exponents == EXPONENTS_OF_MARGINS)
        return GBT_OK;
    if (self->exponents == EXPONENTS_STALE)
        TRY(gpu_clear(&self->device, base->exponents, EXPONENT_WORDS * sizeof(int64_t)));
    return LAUNCH_OVER(&self->device, exponents_kernel, threads_for(training_rows(self->job)),
                       EXPONENT_WORDS * sizeof(uint32_t), &args);
}

gbt_status gpu_start_tree(backend *base) {
    PHASE("gradients");
    gpu_state *self = gpu_of(base);
    const gradient_args args = gradient_arguments(self);
    const int64_t items = max_i64(training_rows(self->job), base->pool.bins);
    self->exponents = EXPONENTS_ZERO;
    self->in_root = true;
    TRY(LAUNCH(&self->device, plant_kernel, 1, ROW_THREADS, sizeof(planting_space), &args));
    return LAUNCH_OVER(&self->device, round_kernel, threads_for(items), sizeof(scan_space), &args);
}

/* A row's sparse entries get a column of the grid for every so many, which cost about as much as
 * its cells in a tile. */
static int32_t sparse_columns(const gpu_state *self) {
    enum { ENTRIES_PER_COLUMN = 4, MOST_COLUMNS = 64 };
    if (self->layout.tiled_features == self->layout.feature_count)
        return 0;
    const int64_t entries = (int64_t)self->job->layout->row_entries;
    return self->lanes.tile_count ? (int32_t)min_i64(entries / ENTRIES_PER_COLUMN + 1, MOST_COLUMNS)
                                  : 1;
}

static int64_t histogram_columns(const gpu_state *self) {
    return (int64_t)(self->lanes.tile_count + sparse_columns(self)) * self->base.pool.planes;
}

/* The blocks of a column. The stream's part of the device runs all in one wave if that leaves
 * little of it idle and no sum takes some of it, and else in so many that the last, partial one
 * matters little. */
static int64_t histogram_shares(const gpu_state *self) {
    const gpu *device = &self->device;
    const int64_t columns = max_i64(histogram_columns(self), 1);
    const int64_t waves = device->tuning.histogram_waves;
    const int64_t at_once =
        max_i64(gpu_resident_blocks(device, (const void *)histogram_kernel,
                                    device->tuning.histogram_threads, sizeof(histogram_planes)) /
                    self->streams,
                1);
    const bool one_wave =
        !self->has_steps_aside && at_once >= columns && at_once % columns * waves <= at_once;
    return one_wave ? at_once / columns : divide_up(waves * at_once, columns);
}

/* A level builds nearly half of the rows, so a whole job is about an eighth of a block's share. */
static batch_slots slots_of(const gpu_state *self, const histogram_batch *batch) {
    const int64_t rows = training_rows(self->job) / histogram_shares(self) / 8;
    const int32_t whole_rows = (int32_t)max_i64(rows, self->device.tuning.least_share);
    return (batch_slots){*batch, self->base.pool, self->job->page_rows ? -1 : whole_rows,
                         self->layout.sparse_bins, self->narrow_end};
}

/* Few rows get smaller blocks, to reach every multiprocessor. */
static int route_threads(const gpu *device, int64_t items) {
    int threads = device->tuning.route_threads;
    while (threads > 4 * WARP &&
           items < (int64_t)device->multiprocessors * threads * ROUTE_ROWS_PER_THREAD)
        threads /= 2;
    return threads;
}

static gbt_status route_all_rows(const gpu_state *self, const routing_args *args) {
    const gpu *device = &self->device;
    const int64_t bins = (int64_t)args->slots.batch.jobs * args->slots.pool.bins;
    const int threads = route_threads(device, args->matrix.rows);
    const int64_t wanted =
        divide_up(max_i64(args->matrix.rows, bins), (int64_t)threads * ROUTE_ROWS_PER_THREAD);
    const size_t counts = ROUTE_SHARED_NODES * sizeof(int32_t);
    const int64_t most = gpu_resident_blocks(device, (const void *)route_kernel, threads, counts);
    return LAUNCH(device, route_kernel, max_i64(1, min_i64(wanted, most)), threads, counts, args);
}

/* Does for a page what is otherwise done for all rows, in earlier steps. */
static gbt_status prepare_page(const gpu_state *self, const bin_block *page,
                               const routing_args *routing) {
    const gpu *device = &self->device;
    const int64_t threads = threads_for(page->rows);
    const size_t counts = ROUTE_SHARED_NODES * sizeof(int32_t);
    TRY(gpu_clear(device, self->job_rows, (size_t)routing->slots.batch.jobs * sizeof(int32_t)));
    TRY(LAUNCH_OVER(device, count_page_kernel, threads, counts, routing));
    TRY(LAUNCH(device, place_page_kernel, 1, SCAN_THREADS, sizeof(scan_space), routing));
    TRY(LAUNCH_OVER(device, list_page_kernel, threads, counts, routing));
    gradient_args gradients = gradient_arguments(self);
    gradients.pairs = self->pairs;
    gradients.page_start = page->first;
    gradients.page_rows = page->rows;
    TRY(LAUNCH_OVER(device, page_pairs_kernel, threads, 0, &gradients));
    return fill_tiles(self, page);
}

typedef struct building {
    const gpu_state *self;
    batch_slots slots;
} building;

static gbt_status build_rows(void *context, const bin_block *block) {
    const building *pass = context;
    const gpu_state *self = pass->self;
    const gpu_tuning *tuning = &self->device.tuning;
    routing_args routing = routing_arguments(self, block);
    routing.slots = pass->slots;
    if (self->job->page_rows)
        TRY(prepare_page(self, block, &routing));
    else if (!self->in_root)
        TRY(route_all_rows(self, &routing));
    const histogram_args args = {.state = self->base.tree.state,
                                 .rows = tiled_rows_of(self, block),
                                 .pairs = self->pairs,
                                 .places = self->places,
                                 .slots = pass->slots,
                                 .sparse_columns = sparse_columns(self),
                                 .least_share = tuning->least_share,
                                 .node_cost = tuning->node_cost,
                                 .few_rows = tuning->few_rows};
    const int64_t blocks = histogram_shares(self) * histogram_columns(self);
    return blocks == 0 ? GBT_OK
                       : LAUNCH(&self->device, histogram_kernel, blocks, tuning->histogram_threads,
                                sizeof(histogram_planes), &args);
}

gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch) {
    PHASE("histograms");
    const gpu_state *self = gpu_of(base);
    if (self->job->page_rows)
        TRY(gpu_clear(&self->device, pool_plane(&base->pool, batch->first_slot, 0),
                      (size_t)(batch->jobs * histogram_bytes(self->job, base->pool.bins))));
    return gpu_for_pages(&self->pages, &self->device, build_rows,
                         &(building){self, slots_of(self, batch)});
}

gbt_status gpu_expand_nodes(backend *base, expansion which) {
    const gpu_state *self = gpu_of(base);
    const expand_args args = {base->tree, self->all_features, self->places, which,
                              self->job->page_rows > 0};
    return LAUNCH(&self->device, expand_kernel, 1, SCAN_THREADS, sizeof(scan_space), &args);
}

/* The rows move when the level's first batch is built, in the launch that clears its slots. */
gbt_status gpu_route_rows(backend *base) {
    gpu_of(base)->in_root = false;
    return GBT_OK;
}

static gbt_status add_to_rows(void *context, const bin_block *block) {
    const gpu_state *self = context;
    const leaves_args args = {
        routing_arguments(self, block), self->base.loss.sets[0], block->first, self->plan.output,
        self->exponents == EXPONENTS_OF_MARGINS ? self->base.exponents : NULL};
    return LAUNCH_OVER(&self->device, add_leaves_kernel, threads_for(block->rows),
                       EXPONENT_WORDS * sizeof(uint32_t), &args);
}

gbt_status gpu_add_leaves(backend *base) {
    PHASE("leaves");
    gpu_state *self = gpu_of(base);
    if (self->exponents == EXPONENTS_ZERO && gradients_follow_margins(self->job) &&
        !self->job->samples_rows)
        self->exponents = EXPONENTS_OF_MARGINS;
    return gpu_for_pages(&self->pages, &self->device, add_to_rows, self);
}
