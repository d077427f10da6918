/* Shares a batch of histograms among threads, as parts of the strips of its jobs. With pages, there
 * are such tasks for one page after another, and all add to cleared slots. */
#include "cpu/histogram/histogram_task.h"
#include "cpu/histogram/packed.h"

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
                           .cleared = self->job->page_rows > 0,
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
        rows[j] = self->job->page_rows ? rows_in_blocks(&self->partition, pass->blocks, node)
                                       : self->partition.sampled_rows[node];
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
        if (parts == 1 || layout->narrow_tiles == 0 || self->job->page_rows)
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

static void clear_slot(void *context, int64_t job, int thread) {
    (void)thread;
    const building *pass = context;
    const histogram_pool *pool = &pass->self->base.pool;
    memset(pool_plane(pool, pass->batch->first_slot + (int32_t)job, 0), 0,
           (size_t)histogram_bytes(pass->self->job, pool->bins));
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
    if (self->job->page_rows) {
        parallel_for(self->threads, batch->jobs, clear_slot, &pass);
        for (int32_t f = sampled ? 0 : layout->tiled_features; f < layout->feature_count; f++)
            self->features_read[layout->features[f].index] = true;
    }
    cpu_for_pages(self, self->partition.pages, !sampled, build_page, &pass);
    return GBT_OK;
}
