/* Builds a batch of histograms. A task is one part of one strip of a job, and a strip is a tile, or
 * all sparse features. With pages, there are tasks for one page after another, and the later ones
 * add to the first one's sums. */
#include "cpu/histogram/packed.h"

typedef struct row_list {
    const uint32_t *rows; /* [count + PREFETCH_ROWS], the last for fetching ahead only */
    int32_t count;
    const gradient_pair *pairs; /* by row */
} row_list;

/* `lanes` is a constant where this is inlined: a cell then costs a load and one 64-bit add. */
PORTABLE int32_t add_lanes(const uint8_t *cells, int64_t stride, row_list list,
                           gradient_pair *restrict narrow, uint32_t *restrict large_rows,
                           int lanes) {
    int32_t large = 0;
    int64_t spare = ((int64_t)(NARROW_ROWS - list.count) << NARROW_BITS) - 1;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i], ahead = list.rows[i + PREFETCH_ROWS];
        __builtin_prefetch(cells + ahead * stride);
        __builtin_prefetch(list.pairs + ahead);
        gradient_pair pair = list.pairs[row];
        if (__builtin_expect(pair_is_large(pair), 0)) {
            const gradient_sum sum = pair_sum(pair);
            const int64_t excess = excess_of(sum);
            if (excess > spare) {
                large_rows[large++] = row;
                continue;
            }
            spare -= excess;
            pair = narrow_pair(sum);
        }
        const uint8_t *codes = cells + row * stride;
#pragma GCC unroll 32
        for (int lane = 0; lane < lanes; lane++)
            (narrow + (ptrdiff_t)lane * LANE_SLOTS)[codes[lane]] += pair;
    }
    return large;
}

/* Adds the rows to narrow[lane][LANE_SLOTS], as far as no sum can overflow. Lists the others in
 * `large_rows` and returns their number. Its loops need every register for themselves. */
__attribute__((noinline)) static int32_t accumulate_narrow(const uint8_t *cells, int64_t stride,
                                                           int32_t lanes, row_list list,
                                                           gradient_pair *narrow,
                                                           uint32_t *large_rows) {
#define ONE(count)                                                                                 \
    case count:                                                                                    \
        return add_lanes(cells, stride, list, narrow, large_rows, count);
#define FOUR(after) ONE((after) + 1) ONE((after) + 2) ONE((after) + 3) ONE((after) + 4)
    switch (lanes) {
        FOUR(0)
        FOUR(4)
        FOUR(8) FOUR(12) FOUR(16) FOUR(20) FOUR(24) FOUR(28) default : __builtin_unreachable();
    }
}

/* Adds the rows that were too large for that to wide[lane][LANE_SLOTS]. */
__attribute__((noinline)) static void accumulate_wide(const uint8_t *cells, int64_t stride,
                                                      int32_t lanes, row_list list,
                                                      gradient_sum *restrict wide) {
    for (int32_t i = 0; i < list.count; i++) {
        const gradient_sum sum = pair_sum(list.pairs[list.rows[i]]);
        const uint8_t *codes = cells + list.rows[i] * stride;
#pragma GCC unroll 4
        for (int64_t lane = 0; lane < lanes; lane++) {
            gradient_sum *bin = wide + lane * LANE_SLOTS + codes[lane];
            *bin = sum_plus(*bin, sum);
        }
    }
}

/* These two add straight to `bins`, a whole histogram, for the features from `first` to `end`:
 * those of one tile, or sparse ones. */
__attribute__((noinline)) static void
accumulate_cells(const bin_matrix *matrix, const bin_layout *layout, const bin_tile *tile,
                 int32_t first, int32_t end, row_list list, gradient_sum *restrict bins) {
    const uint8_t *cells = tile_cells(matrix, tile);
    const int64_t stride = tile->stride;
    const binned_feature *features = layout->features + tile->first_feature;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i], ahead = list.rows[min_i32(i + PREFETCH_ROWS, list.count - 1)];
        __builtin_prefetch(cells + ahead * stride);
        __builtin_prefetch(list.pairs + ahead);
        gradient_sum sum = pair_sum(list.pairs[row]);
        for (int32_t lane = first - tile->first_feature; lane < end - tile->first_feature; lane++) {
            int32_t code = code_in_cells(cells + row * stride, tile->cell_bytes, lane);
            gradient_sum *bin = bins + features[lane].first_bin + code;
            if (code < features[lane].bins)
                *bin = sum_plus(*bin, sum);
        }
    }
}

__attribute__((noinline)) static void accumulate_entries(const bin_matrix *matrix,
                                                         const bin_layout *layout, int32_t first,
                                                         int32_t end, row_list list,
                                                         gradient_sum *restrict bins) {
    const int32_t first_bin = layout->features[first].first_bin;
    const int32_t end_bin = layout->features[end - 1].first_bin + layout->features[end - 1].bins;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i];
        __builtin_prefetch(matrix->row_start + list.rows[i + PREFETCH_ROWS]);
        __builtin_prefetch(list.pairs + list.rows[i + PREFETCH_ROWS]);
        __builtin_prefetch(matrix->entries + matrix->row_start[list.rows[i + PREFETCH_ROWS / 2]]);
        gradient_sum sum = pair_sum(list.pairs[row]);
        const int32_t *entry = matrix->entries + matrix->row_start[row];
        const int32_t *past = matrix->entries + matrix->row_start[row + 1];
        if (entry < past && *entry < first_bin)
            entry += last_at_most_i32(entry, (int32_t)(past - entry), first_bin - 1) + 1;
        for (; entry < past && *entry < end_bin; entry++)
            bins[*entry] = sum_plus(bins[*entry], sum);
    }
}

typedef struct histogram_task {
    cpu_state *self;
    thread_scratch *scratch;
    int32_t node, part, parts;
    block_run blocks;
    const gradient_pair *pairs;
    gradient_sum *bins;
    const bin_tile *tile;    /* NULL for the sparse features */
    const bin_matrix *cells; /* that has the tile */
    const tile_lane *lanes;  /* the tile's, if it is a bundled one */
    int32_t plane;

    /* The rest starts at zero. */
    int32_t first_lane, end_lane;
    job_search *packing; /* NULL unless the job packs */
    /* The rows still to come: */
    int32_t block, end_block;
    uint32_t taken; /* from `block` */
} histogram_task;

/* Lists up to LISTED_ROWS more of the task's rows. */
static row_list next_rows(histogram_task *work) {
    const partition *rows = &work->self->partition;
    uint32_t *list = work->scratch->rows, count = 0;
    while (work->block < work->end_block && count < LISTED_ROWS) {
        const segment own = *node_segment(rows, work->block, work->node);
        uint32_t first = own.start + work->taken;
        uint32_t more = (uint32_t)min_i64(own.count - work->taken, LISTED_ROWS - count);
        memcpy(list + count, rows->rows + first, more * sizeof(uint32_t));
        count += more;
        work->taken += more;
        if (work->taken == own.count) {
            work->block++;
            work->taken = 0;
        }
    }
    memset(list + count, 0, PREFETCH_ROWS * sizeof(uint32_t));
    return (row_list){list, (int32_t)count, work->pairs};
}

static void clear_features(const bin_layout *layout, int32_t first, int32_t end,
                           gradient_sum *bins) {
    const binned_feature *last = &layout->features[end - 1];
    int32_t first_bin = layout->features[first].first_bin;
    memset(bins + first_bin, 0, (size_t)(last->first_bin + last->bins - first_bin) * sizeof *bins);
}

/* Many large rows are worth accumulators of their own. A few are added lane by lane. */
static bool go_wide(int32_t large_rows) {
    return large_rows >= NARROW_CODES && takes_path(PATH_WIDE_ROWS);
}

static gradient_pair *lane_sums(const histogram_task *work, int32_t at) {
    return work->scratch->narrow + (ptrdiff_t)(at - work->first_lane) * LANE_SLOTS;
}

/* Moves a lane's narrow sums, and the rows that were too large for them, to its `count` sums. */
static void flush_lane(const histogram_task *work, int32_t at, int32_t count, int32_t large_rows,
                       bool add, gradient_sum *sums) {
    work->self->loops->widen(lane_sums(work, at), count, add, sums);
    if (go_wide(large_rows)) {
        gradient_sum *wide = work->scratch->wide + (ptrdiff_t)(at - work->first_lane) * LANE_SLOTS;
        for (int32_t code = 0; code < count; code++)
            sums[code] = sum_plus(sums[code], wide[code]);
        memset(wide, 0, (size_t)min_i32(count + 1, NARROW_CODES) * sizeof *wide);
        return;
    }
    const uint8_t *cells = tile_cells(work->cells, work->tile) + at;
    for (const uint32_t *row = work->scratch->large_rows; large_rows-- > 0; row++) {
        const int32_t code = cells[(int64_t)*row * work->tile->stride];
        if (code < count)
            sums[code] = sum_plus(sums[code], pair_sum(work->pairs[*row]));
    }
}

static void flush_narrow(const histogram_task *work, int32_t large_rows, bool add) {
    const bin_layout *layout = work->self->features;
    for (int32_t at = work->first_lane; at < work->end_lane; at++) {
        const tile_lane own =
            work->lanes ? work->lanes[at] : (tile_lane){.feature = work->tile->first_feature + at};
        if (!own.bundle) {
            const binned_feature *feature = &layout->features[own.feature];
            if (work->packing && is_packable(work->self, feature))
                packed_take(work->packing, feature, work->plane, lane_sums(work, at));
            else
                flush_lane(work, at, feature->bins, large_rows, add,
                           work->bins + feature->first_bin);
            continue;
        }
        gradient_sum sums[NARROW_CODES];
        flush_lane(work, at, own.bundle->codes, large_rows, false, sums);
        for (int32_t m = 0; !add && m < own.bundle->members; m++)
            clear_features(layout, own.bundle->features[m], own.bundle->features[m] + 1,
                           work->bins);
        spread_bundle(own.bundle, sums, work->bins);
    }
}

static int32_t accumulate_lanes(const histogram_task *work, row_list list) {
    const thread_scratch *own = work->scratch;
    const uint8_t *cells = tile_cells(work->cells, work->tile) + work->first_lane;
    const int32_t stride = work->tile->stride, lanes = work->end_lane - work->first_lane;
    const int32_t large =
        accumulate_narrow(cells, stride, lanes, list, own->narrow, own->large_rows);
    if (go_wide(large))
        accumulate_wide(cells, stride, lanes, (row_list){own->large_rows, large, list.pairs},
                        own->wide);
    return large;
}

/* In a job that packs, the parts of a narrow tile take different lanes. */
static void build_by_lanes(histogram_task *work, const histogram_job *job) {
    work->first_lane = (int32_t)share_start(work->tile->features, work->parts, work->part);
    work->end_lane = (int32_t)share_start(work->tile->features, work->parts, work->part + 1);
    if (work->first_lane == work->end_lane)
        return;
    job_search packing = cpu_begin_search(work->self, job, work->scratch);
    work->packing = &packing;
    work->end_block = work->blocks.end;
    flush_narrow(work, accumulate_lanes(work, next_rows(work)), false);
    cpu_share_splits(&packing);
    work->packing = NULL;
}

/* In other jobs they take different rows, add them in the thread's narrow accumulators, and widen
 * those into the pool under the lock. If there are several, the bins must have been cleared. */
static void build_by_rows(histogram_task *work, pthread_mutex_t *lock) {
    work->end_lane = work->tile->features;
    const int32_t first = work->blocks.first, blocks = work->blocks.end - first;
    work->block = first + (int32_t)share_start(blocks, work->parts, work->part);
    work->end_block = first + (int32_t)share_start(blocks, work->parts, work->part + 1);
    bool shared = work->parts > 1, add = shared || first > 0;
    for (; work->block < work->end_block; add = true) {
        const row_list list = next_rows(work);
        if (add && list.count == 0)
            continue;
        int32_t large_rows = accumulate_lanes(work, list);
        if (shared)
            pthread_mutex_lock(lock);
        flush_narrow(work, large_rows, add);
        if (shared)
            pthread_mutex_unlock(lock);
    }
}

static void build_features(histogram_task *work, int32_t first, int32_t end) {
    const cpu_state *self = work->self;
    if (work->blocks.first == 0)
        clear_features(self->features, first, end, work->bins);
    for (work->block = work->blocks.first, work->end_block = work->blocks.end;
         work->block < work->end_block;) {
        if (work->tile)
            accumulate_cells(&self->matrix, self->features, work->tile, first, end, next_rows(work),
                             work->bins);
        else
            accumulate_entries(&self->matrix, self->features, first, end, next_rows(work),
                               work->bins);
    }
}

/* Parts of other strips take different features. */
static void build_by_features(histogram_task *work, const histogram_job *job) {
    const bin_layout *layout = work->self->features;
    int32_t start = work->tile ? work->tile->first_feature : layout->tiled_features;
    int32_t features = work->tile ? work->tile->features : layout->feature_count - start;
    /* Each part walks all the rows, so more parts than threads would only add work. */
    int32_t parts = min_i32(work->parts, min_i32(features, work->self->threads));
    if (work->part >= parts)
        return;
    int32_t first = start + (int32_t)share_start(features, parts, work->part);
    int32_t end = start + (int32_t)share_start(features, parts, work->part + 1);
    for (int32_t stop = first; first < end; first = ++stop) {
        while (stop < end && !cpu_bypasses_pool(work->self, job, &layout->features[stop]))
            stop++;
        if (stop > first)
            build_features(work, first, stop);
    }
}

enum { TASKS_PER_THREAD = 16, LEAST_PART_ROWS = 2048, MOST_LANE_PARTS = 8 };

typedef struct building {
    cpu_state *self;
    const histogram_batch *batch;
    int32_t strips, narrow_strips;
    int32_t plane;
    block_run blocks; /* the page */
} building;

static void run_task(void *context, int64_t index, int thread) {
    const building *pass = context;
    cpu_state *self = pass->self;
    const bin_layout *layout = self->features;
    int32_t part = (int32_t)(index / pass->strips), strip = (int32_t)(index % pass->strips);
    int32_t j = last_at_most_i32(self->first_task, pass->batch->jobs, part);
    histogram_job job = job_in_batch(&self->base.tree, pass->batch, j);
    histogram_task work = {.self = self,
                           .scratch = &self->scratch[thread],
                           .node = job.built,
                           .part = part - self->first_task[j],
                           .parts = self->first_task[j + 1] - self->first_task[j],
                           .blocks = pass->blocks,
                           .plane = pass->plane,
                           .pairs = pass->plane ? self->ones : self->pairs,
                           .bins = pool_plane(&self->base.pool, job.built_slot, pass->plane),
                           .cells = &self->matrix};
    const int32_t place =
        strip < pass->narrow_strips ? strip : strip - pass->narrow_strips + layout->narrow_tiles;
    work.tile = place < layout->tile_count ? &layout->tiles[place] : NULL;
    if (strip < self->bundled.tile_count) {
        work.tile = &self->bundled.tiles[strip];
        work.cells = &self->bundled.matrix;
        work.lanes = self->bundled.lanes + work.tile->first_feature;
    }
    if (!work.tile || strip >= pass->narrow_strips)
        build_by_features(&work, &job);
    else if (self->packed[job.built])
        build_by_lanes(&work, &job);
    else
        build_by_rows(&work, &self->locks[((int64_t)j * pass->strips + strip) % LOCKS]);
}

/* Cuts each job into parts, so that no task is a large share of the batch. */
static void plan_parts(const building *pass) {
    cpu_state *self = pass->self;
    const bin_layout *layout = self->features;
    int32_t *rows = self->first_task + 1; /* each job's, until its parts replace them */
    int64_t all_rows = 0;
    for (int32_t j = 0; j < pass->batch->jobs; j++) {
        const int32_t node = job_in_batch(&self->base.tree, pass->batch, j).built;
        rows[j] = self->job->page_rows ? 0 : self->partition.sampled_rows[node];
        for (int32_t b = pass->blocks.first; self->job->page_rows && b < pass->blocks.end; b++)
            rows[j] += (int32_t)node_segment(&self->partition, b, node)->count;
        all_rows += rows[j];
    }
    int64_t part_rows =
        all_rows * max_i32(pass->narrow_strips, 1) / TASKS_PER_THREAD / self->threads;
    if (pass->strips > pass->narrow_strips)
        part_rows = min_i64(part_rows, all_rows / 2 / self->threads);
    part_rows = self->threads == 1 ? INT32_MAX : max_i64(part_rows, LEAST_PART_ROWS);
    const int64_t all_work =
        (all_rows + (int64_t)NARROW_CODES * pass->batch->jobs) * max_i32(pass->narrow_strips, 1);
    self->first_task[0] = 0;
    for (int32_t j = 0; j < pass->batch->jobs; j++) {
        const histogram_job job = job_in_batch(&self->base.tree, pass->batch, j);
        if (packed_plan_job(self, &job)) {
            const int64_t share =
                divide_up(self->threads * (rows[j] + (int64_t)NARROW_CODES), all_work);
            self->first_task[j + 1] =
                self->first_task[j] + (int32_t)min_i64(share, MOST_LANE_PARTS);
            continue;
        }
        int32_t parts = (int32_t)max_i64(
            1, min_i64(rows[j] / part_rows, pass->blocks.end - pass->blocks.first));
        self->first_task[j + 1] = self->first_task[j] + parts;
        if (parts == 1 || layout->narrow_tiles == 0 || pass->blocks.first > 0)
            continue;
        const bin_tile *last = &layout->tiles[layout->narrow_tiles - 1];
        clear_features(layout, 0, last->first_feature + last->features,
                       pool_plane(&self->base.pool, pass->batch->first_slot + j, pass->plane));
    }
}

static void build_page(cpu_state *self, void *context, block_run blocks) {
    building *pass = context;
    pass->blocks = blocks;
    if (self->job->samples_features && self->job->page_rows)
        cpu_fill_tiles(self, blocks);
    for (pass->plane = self->base.pool.planes - 1; pass->plane >= 0; pass->plane--) {
        plan_parts(pass);
        parallel_for(self->threads, (int64_t)self->first_task[pass->batch->jobs] * pass->strips,
                     run_task, pass);
    }
}

gbt_status cpu_build_histograms(backend *base, const histogram_batch *batch) {
    cpu_state *self = cpu_of(base);
    const bin_layout *layout = self->features;
    const bool sampled = self->job->samples_features;
    const int32_t narrow =
        self->bundled.tile_count ? self->bundled.tile_count : layout->narrow_tiles;
    const int32_t others = layout->tile_count - layout->narrow_tiles +
                           (layout->tiled_features < pooled_features(self));
    building pass = {
        .self = self, .batch = batch, .strips = narrow + others, .narrow_strips = narrow};
    for (int32_t f = sampled ? 0 : layout->tiled_features;
         self->job->page_rows && f < layout->feature_count; f++)
        self->features_read[layout->features[f].index] = true;
    cpu_for_pages(self, self->partition.pages, !sampled, build_page, &pass);
    return GBT_OK;
}
