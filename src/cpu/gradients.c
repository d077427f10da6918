/* Gradients on the CPU. They are computed twice, to count and to round, which is cheaper than
 * writing them to memory in between. */
#include "cpu/state.h"

/* The gradients of some rows, after sampling. */
typedef struct gradient_run {
    float g[LOOP_ROWS], h[LOOP_ROWS];
    uint8_t dropped[LOOP_ROWS]; /* filled only if rows are sampled */
} gradient_run;

static void compute_run(const cpu_state *self, int64_t first, int32_t count, gradient_run *run) {
    self->loops->gradients(self->base.loss.sets, self->plan.output, first, count, run->g, run->h);
    if (self->plan.rows.active)
        self->loops->sample_rows(&self->plan.rows, self->job->loss.sets[0].first_row + first, count,
                                 run->g, run->h, run->dropped);
}

/* Runs `count` over all rows, and sums the first `words` of the threads' counts. */
static void take_exponents(cpu_state *self, run_loop *count, const void *context, int words) {
    for_runs(self, 0, self->job->matrix->rows, TASK_ROWS, count, context);
    memset(self->base.exponents, 0, (size_t)words * sizeof(int64_t));
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        for (int i = 0; i < words; i++)
            self->base.exponents[i] += own->exponents[i];
        memset(own->exponents, 0, (size_t)words * sizeof(int64_t));
    }
}

static void count_magnitudes(cpu_state *self, const void *output, int64_t first, int32_t count,
                             thread_scratch *scratch) {
    gradient_run run;
    self->loops->gradients(self->base.loss.sets, *(const int32_t *)output, first, count, run.g,
                           run.h);
    self->loops->count_magnitudes(run.g, run.h, count, scratch->exponents);
}

gbt_status cpu_count_magnitudes(backend *base, int32_t output) {
    take_exponents(cpu_of(base), count_magnitudes, &output, MAGNITUDE_CLASSES);
    return GBT_OK;
}

static void count_exponents(cpu_state *self, const void *context, int64_t first, int32_t count,
                            thread_scratch *scratch) {
    (void)context;
    gradient_run run;
    compute_run(self, first, count, &run);
    self->loops->count_exponents(run.g, count, scratch->exponents);
    self->loops->count_exponents(run.h, count, scratch->exponents + EXPONENTS);
}

gbt_status cpu_count_exponents(backend *base) {
    take_exponents(cpu_of(base), count_exponents, NULL, EXPONENT_WORDS);
    return GBT_OK;
}

/* Rounds a block's gradients and lists its rows in the root, those of the sample first. */
static void start_block(void *context, int64_t block, int thread) {
    cpu_state *self = context;
    const partition *rows = &self->partition;
    gradient_sum sum = {0, 0};
    pair_excess excess = {0, 0};
    int64_t start = block_first_row(self, block);
    int64_t end = block_first_row(self, block + 1);
    uint32_t *spare = spare_rows(self, block, thread);
    row_ends ends = {rows->rows + start, spare};
    for (int64_t first = start; first < end; first += LOOP_ROWS) {
        int32_t count = (int32_t)min_i64(LOOP_ROWS, end - first);
        gradient_run run;
        compute_run(self, first, count, &run);
        sum = sum_plus(sum, self->loops->round_gradients(run.g, run.h, count, self->base.tree.state,
                                                         self->pairs + first, &excess));
        for (int32_t i = 0; i < count; i++)
            ends.left[i] = (uint32_t)first + (uint32_t)i;
        if (self->plan.rows.active)
            ends = self->loops->place_rows(ends.left, run.dropped, count, ends);
        else
            ends.left += count;
    }
    const int64_t middle = ends.left - rows->rows;
    memcpy(ends.left, spare, (size_t)(end - middle) * sizeof *spare);
    *node_segment(rows, (int32_t)block, 0) = (segment){(uint32_t)start, (uint32_t)(middle - start)};
    if (self->plan.rows.active)
        *node_segment(rows, rows->blocks + (int32_t)block, 0) =
            (segment){(uint32_t)middle, (uint32_t)(end - middle)};
    gradient_stats *total = &self->base.tree.nodes->total;
    pthread_mutex_lock(self->locks);
    *total = stats_plus(*total, (gradient_stats){sum, middle - start});
    self->excess = excess_plus(self->excess, excess);
    pthread_mutex_unlock(self->locks);
}

gbt_status cpu_start_tree(backend *base) {
    cpu_state *self = cpu_of(base);
    plant_tree(&base->tree, &self->plan, base->exponents,
               scale_of_plan(&self->plan, base->exponents, false),
               scale_of_plan(&self->plan, base->exponents, true));
    self->excess = (pair_excess){0, 0};
    parallel_for(self->threads, self->partition.blocks, start_block, self);
    self->partition.sampled_rows[0] = (int32_t)base->tree.nodes->total.rows;
    return GBT_OK;
}
