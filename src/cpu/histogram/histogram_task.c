/* Takes a node's rows to the bins of one strip. */
#include "cpu/histogram/histogram_task.h"

#include "cpu/histogram/accumulate.h"
#include "cpu/histogram/packed.h"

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

void clear_features(const bin_layout *layout, int32_t first, int32_t end, gradient_sum *bins) {
    const binned_feature *last = &layout->features[end - 1];
    int32_t first_bin = layout->features[first].first_bin;
    memset(bins + first_bin, 0, (size_t)(last->first_bin + last->bins - first_bin) * sizeof *bins);
}

static gradient_pair *lane_sums(const histogram_task *work, int32_t at) {
    return work->scratch->narrow + (ptrdiff_t)(at - work->first_lane) * LANE_SLOTS;
}

/* Moves a lane's narrow sums, and the rows that were too large for them, to its `count` sums. */
static void flush_lane(const histogram_task *work, int32_t at, int32_t count, int32_t large_rows,
                       bool add, gradient_sum *sums) {
    work->self->loops->widen(lane_sums(work, at), count, add, sums);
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
    return accumulate_narrow(tile_cells(work->cells, work->tile) + work->first_lane,
                             work->tile->stride, work->end_lane - work->first_lane, list,
                             work->scratch->narrow, work->scratch->large_rows);
}

void build_by_lanes(histogram_task *work, const histogram_job *job) {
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

void build_by_rows(histogram_task *work, pthread_mutex_t *lock) {
    work->end_lane = work->tile->features;
    const int32_t first = work->blocks.first, blocks = work->blocks.end - first;
    work->block = first + (int32_t)share_start(blocks, work->parts, work->part);
    work->end_block = first + (int32_t)share_start(blocks, work->parts, work->part + 1);
    bool shared = work->parts > 1, add = shared || work->cleared;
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
    if (!work->cleared)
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

void build_by_features(histogram_task *work, const histogram_job *job) {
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
