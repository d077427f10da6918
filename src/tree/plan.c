/* Turns parameters into a job's limits, and into the plan of each tree. */
#include "data/binned.h"
#include "tree/grower.h"

void grow_update_rules(training_job *job, const params *settings) {
    split_rules *rules = &job->rules;
    job->grower->ran_ahead = false;
    rules->eta = settings->eta;
    rules->gamma = settings->gamma;
    rules->lambda = settings->lambda;
    rules->alpha = settings->alpha;
    rules->min_child_weight = settings->min_child_weight;
    rules->max_delta_step = settings->max_delta_step;
    rules->bounded = rules->max_delta_step > 0 || job->limits.monotone;
}

/* Rounded down as in XGBoost, but 0.29 of 100 is 29. */
static int32_t share_of(int32_t features, double share) {
    return min_i32(features, max_i32(1, (int32_t)(share * features * (1 + 1e-12))));
}

/* The bytes of a row in the tiles of `count` features, at most: as if all were of each cell size.
 */
static int32_t most_tile_bytes(const bin_layout *layout, int32_t count) {
    int32_t bytes = 0, taken[sizeof(int32_t) + 1] = {0};
    for (const bin_tile *tile = layout->tiles; tile < layout->tiles + layout->tile_count; tile++) {
        const int32_t features = min_i32(tile->features, count - taken[tile->cell_bytes]);
        int32_t stride = tile->stride;
        while (stride > 4 && stride / 2 >= features * tile->cell_bytes)
            stride /= 2;
        bytes += features ? stride : 0;
        taken[tile->cell_bytes] += features;
    }
    return bytes;
}

static void configure_sampling(training_job *job, const params *settings, arena *memory) {
    grower *self = job->grower;
    const bin_layout *layout = job->layout;
    self->seed = (uint64_t)settings->seed;
    self->subsample = settings->subsample;
    self->by_gradient = settings->sampling_method == SAMPLE_GRADIENT_BASED;
    self->columns.in_tree = share_of(layout->feature_count, settings->colsample_bytree);
    self->columns.in_level = share_of(self->columns.in_tree, settings->colsample_bylevel);
    self->columns.in_node = share_of(self->columns.in_level, settings->colsample_bynode);
    job->samples_rows = self->subsample < 1;
    job->samples_features = self->columns.in_tree < layout->feature_count;
    job->tree_tile_bytes = most_tile_bytes(layout, self->columns.in_tree);
    if (job->samples_features) {
        self->features.features = ARENA_ARRAY(memory, binned_feature, self->columns.in_tree);
        self->features.tiles = ARENA_ARRAY(memory, bin_tile, layout->tile_count);
    }
}

static void configure_shape(training_job *job, const params *settings) {
    grower *self = job->grower;
    job->max_depth = settings->max_depth;
    int64_t full_leaves = (int64_t)1 << (job->max_depth ? min_i32(job->max_depth, 30) : 30);
    int64_t splits =
        min_i64(full_leaves, job->loss.sets[0].total_rows) - 1; /* each leaf has a row */
    int64_t searched = min_i64(full_leaves / 2, splits + 1);    /* leaves, which each need a slot */
    job->limits_leaves = settings->max_leaves > 0 && settings->max_leaves <= splits;
    if (job->limits_leaves) {
        self->order = (best_first){.most_splits = settings->max_leaves - 1,
                                   .max_depth = job->max_depth,
                                   .by_gain = settings->grow_policy == GROW_LOSSGUIDE};
        splits = min_i64(splits, (int64_t)EXPANSIONS_PER_SPLIT * self->order.most_splits);
        searched = min_i64(searched, splits + 1);
    }
    job->streams = 1;
    job->most_nodes = (int32_t)(2 * splits + 1);
    job->most_slots = (int32_t)min_i64(searched, settings->max_cached_hist_node);
    job->list_size = min_i32(job->layout->most_categories, settings->max_cat_threshold);
}

/* Columns cost a pass over all entries at each level, and the pool one over all bins for each slot.
 * An entry of a column has 24 bits for its row, whose gradient is slower to fetch among many. */
static bool prefers_columns(const training_job *job) {
    const bin_layout *layout = job->layout;
    const int64_t rows = training_rows(job);
    const double entries = layout->row_entries * (double)rows;
    if (job->queued || comm_size(job->comm) > 1 || rows > 1 << 24)
        return false;
    double bins = layout->sparse_bins;
    for (int32_t f = layout->tiled_features; f < layout->feature_count; f++) {
        if (layout->features[f].categorical || layout->features[f].bins > NARROW_CODES)
            return false;
        bins += 16; /* what it takes to begin a feature */
    }
    const double levels = job->max_depth > 0 ? min_i32(job->max_depth, 32) : 32;
    return bins * job->most_slots > levels * entries * (rows > 1 << 20 ? 1 : 0.25);
}

int32_t grow_tree_features(const training_job *job) {
    return job->grower->columns.in_tree;
}

/* A slot is kept to spare building a sibling. That saves little once a node has fewer cells than
 * its histogram has bins, and less than fetching the slot from memory costs. But where workers send
 * each built histogram to each other, or each batch is a pass over all rows, every slot helps. */
int32_t grow_useful_slots(const training_job *job) {
    enum { LEAST_SLOTS = 16, LEAST_BYTES = 64 << 20, COLUMN_SLOTS = 1024 };
    const bin_layout *layout = job->layout;
    if (job->queued || job->page_rows || comm_size(job->comm) > comm_local_size(job->comm))
        return job->most_slots;
    const int32_t bins = max_i32(layout->total_bins - unpooled_bins(job), 1);
    const double cells =
        (double)training_rows(job) * (layout->tiled_features + layout->row_entries);
    /* A pass over columns serves many nodes. */
    const int64_t least = job->sparse_by_columns ? COLUMN_SLOTS : LEAST_SLOTS;
    const int64_t slots =
        max_i64((int64_t)(cells / bins), LEAST_BYTES / histogram_bytes(job, bins));
    return (int32_t)min_i64(job->most_slots, max_i64(slots, least));
}

void grow_allocate(const training_job *job, arena *memory) {
    grower *self = job->grower;
    self->splits = ARENA_ARRAY(memory, int32_t, job->most_nodes / 2);
    self->numbers = ARENA_ARRAY(memory, int32_t, job->most_nodes);
    refit_allocate(job, memory, &self->refit);
    for (tree_stream *stream = self->streams; stream < self->streams + job->streams; stream++) {
        stream->order = self->order;
        if (job->limits_leaves)
            best_first_allocate(&stream->order, memory);
        stream->copy = (growing_tree){.state = &stream->state,
                                      .nodes = ARENA_ARRAY(memory, growing_node, job->most_nodes),
                                      .lists = ARENA_ARRAY(memory, int32_t, list_room_of(job))};
    }
}

gbt_status grow_configure(training_job *job, const params *settings, const schema *columns,
                          arena *memory) {
    job->grower = ARENA_ZEROED(memory, grower, 1);
    if (!job->grower)
        return OUT_OF_MEMORY();
    TRY(constraints_read(settings, columns, job->origins, job->layout, memory, &job->limits));
    /* A child has a row anyway, so a limit of one needs no counting. */
    job->rules = (split_rules){.min_data_in_leaf =
                                   settings->min_data_in_leaf > 1 ? settings->min_data_in_leaf : 0,
                               .max_cat_to_onehot = settings->max_cat_to_onehot,
                               .max_cat_threshold = settings->max_cat_threshold};
    job->sums = settings->histogram_sums;
    grow_update_rules(job, settings);
    configure_sampling(job, settings, memory);
    configure_shape(job, settings);
    job->sparse_by_columns = path_is_on(PATH_COLUMN_SEARCH) && prefers_columns(job);
    return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
}

/* The factor that makes the rows' chances add up to `wanted`. Rows from some magnitude up are
 * certain, and the others share what is left. Each class stands for the magnitude in its middle. */
static double chance_per_magnitude(const int64_t *counts, double wanted) {
    double magnitudes[MAGNITUDE_CLASSES], up_to[MAGNITUDE_CLASSES];
    for (uint32_t c = 0; c < MAGNITUDE_CLASSES; c++) {
        magnitudes[c] = c && counts[c] ? float_from_bits((2 * c + 1) << (MAGNITUDE_SHIFT - 1)) : 0;
        up_to[c] = (c ? up_to[c - 1] : 0) + (double)counts[c] * magnitudes[c];
    }
    for (int32_t c = MAGNITUDE_CLASSES - 1; c > 0; c--) {
        if (counts[c] && magnitudes[c] * wanted < up_to[c])
            return wanted / up_to[c];
        wanted -= (double)counts[c];
    }
    return 0x1p200; /* there is room for every row that has a gradient */
}

static gbt_status weigh_rows(const training_job *job, backend *device, tree_plan *plan) {
    int64_t counts[MAGNITUDE_CLASSES];
    TRY(device->ops->count_magnitudes(device, plan->output));
    TRY(comm_allreduce(job->comm, device->exponents, MAGNITUDE_CLASSES, "sampling rows"));
    TRY(device->ops->read(device, counts, device->exponents, sizeof counts));
    plan->rows.chance_per_magnitude =
        chance_per_magnitude(counts, job->grower->subsample * (double)job->loss.sets[0].total_rows);
    return GBT_OK;
}

static void choose_features(const bin_layout *whole, uint64_t key, int32_t count,
                            bin_layout *part) {
    int32_t chosen = 0;
    for (int32_t f = 0; f < whole->feature_count; f++) {
        binned_feature feature = whole->features[f];
        feature.place = shuffled(key, feature.place, whole->feature_count);
        if (feature.place < count)
            part->features[chosen++] = feature;
    }
    bin_layout_of_part(whole, chosen, part);
}

gbt_status plan_tree(const training_job *job, backend *device, round_request request,
                     int64_t index) {
    grower *self = job->grower;
    const int32_t output = (int32_t)(index / request.parallel_trees);
    uint64_t which = (uint64_t)output << 32 | (uint32_t)(index % request.parallel_trees);
    tree_plan plan = {.output = output, .rules = job->rules, .columns = self->columns};
    plan.rules.eta *= request.leaf_scale;
    if (request.refits) {
        plan.rules.lambda *= rows_per_lambda(job->loss.corners[output]);
        plan.rules.max_delta_step = 0; /* which is for the refitted weights */
        plan.rules.bounded = job->limits.monotone;
    }
    plan.rows = (row_sampler){
        job->samples_rows,
        (uint32_t)random_bits(self->seed, (uint32_t)request.round, RANDOM_ROWS, which),
        (float)self->subsample, 0};
    if (job->samples_rows && self->by_gradient)
        TRY(weigh_rows(job, device, &plan));
    uint64_t key = random_bits(self->seed, (uint32_t)request.round, RANDOM_COLUMNS, which);
    plan.columns.key = random_bits(key, 0, RANDOM_COLUMNS, 3);
    if (job->samples_features)
        choose_features(job->layout, key, self->columns.in_tree, &self->features);
    const bin_layout *features = job->samples_features ? &self->features : job->layout;
    device->pool.bins = features->total_bins - unpooled_bins(job);
    summing_plan(job, features, &device->shares);
    return device->ops->adopt_plan(device, &plan, features);
}
