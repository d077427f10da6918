/* The CPU backend's memory and its table. */
#include "cpu/backend.h"

#include "cpu/state.h"

typedef struct runs {
    cpu_state *self;
    int64_t first, end, task_items;
    run_loop *run;
    const void *context;
} runs;

static void run_task(void *context, int64_t task, int thread) {
    const runs *all = context;
    int64_t first = all->first + task * all->task_items;
    for (const int64_t end = min_i64(first + all->task_items, all->end); first < end;
         first += LOOP_ROWS)
        all->run(all->self, all->context, first, (int32_t)min_i64(LOOP_ROWS, end - first),
                 &all->self->scratch[thread]);
}

void for_runs(cpu_state *self, int64_t first, int64_t end, int64_t task_items, run_loop *run,
              const void *context) {
    parallel_for(self->threads, divide_up(end - first, task_items), run_task,
                 &(runs){self, first, end, task_items, run, context});
}

static void *allocate_in(void *memory, int64_t count, size_t size) {
    return arena_allocate(memory, count, size, false);
}

static const void *share_as_is(void *memory, const void *items, int64_t count, size_t size) {
    (void)memory, (void)count, (void)size;
    return items;
}

static void allocate_scratch(cpu_state *self) {
    const bin_layout *layout = self->job->layout;
    const int64_t listed_rows = min_i64(training_rows(self->job), LISTED_ROWS);
    const int64_t categories = layout->most_categories;
    arena *memory = &self->memory;
    int64_t most_bins = 0;
    for (int32_t f = 0; f < layout->feature_count; f++)
        most_bins = max_i64(most_bins, layout->features[f].bins);
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        own->trial_sums = ARENA_ZEROED(
            memory, int64_t, min_i64(most_refitted_leaves(self->job), OWN_LEAVES) * TRIALS);
        own->narrow = ARENA_ZEROED(memory, gradient_pair, (int64_t)TILE_BYTES * LANE_SLOTS);
        own->wide = ARENA_ZEROED(memory, gradient_sum, (int64_t)TILE_BYTES * LANE_SLOTS);
        own->rows = ARENA_ARRAY(memory, uint32_t, listed_rows + PREFETCH_ROWS);
        own->large_rows = ARENA_ARRAY(memory, uint32_t, listed_rows);
        own->search = ARENA_ARRAY(memory, int64_t, 4 * most_bins);
        own->present = ARENA_ARRAY(memory, uint32_t, 2 * categories + 1);
        own->listed = ARENA_ZEROED(memory, uint8_t, categories + 1);
        own->categories.sums = ARENA_ZEROED(memory, gradient_sum, categories);
        if (self->base.pool.planes > 1)
            own->categories.counts = ARENA_ZEROED(memory, gradient_sum, categories);
    }
}

static void allocate_all(cpu_state *self) {
    const training_job *job = self->job;
    const int64_t rows = training_rows(job);
    arena *memory = &self->memory;
    const backend_memory own_memory = {memory, allocate_in, share_as_is};
    loss_buffers_build(&job->loss, own_memory, memory, &self->base.loss);
    backend_allocate(job, own_memory, &self->base);
    self->base.tree.limits = job->limits;
    self->ones = self->base.pool.planes > 1 ? ARENA_ARRAY(memory, gradient_pair, rows) : NULL;
    for (int64_t row = 0; self->ones && row < rows; row++)
        self->ones[row] = ONE_ROW;
    self->packed = ARENA_ARRAY(memory, bool, job->most_nodes);
    self->loads = ARENA_ARRAY(memory, float, job->most_nodes);
    self->window_start = ARENA_ARRAY(memory, int64_t, job->slots);
    self->first_task = ARENA_ARRAY(memory, int32_t, (int64_t)job->slots + 1);
    self->pairs = ARENA_ARRAY(memory, gradient_pair, rows);
    self->group_start = ARENA_ARRAY(memory, int32_t, (int64_t)job->layout->feature_count + 1);
    allocate_scratch(self);
    cpu_allocate_partition(self);
    cpu_allocate_pages(self);
    cpu_expect_bypasses(self);
    if (unpooled_bins(job) > 0)
        cpu_allocate_columns(self);
}

static gbt_status cpu_open(const training_job *job, backend **result, int64_t *unused) {
    static const cpu_loops *const loops[] = {
        [CPU_BASELINE] = &baseline_loops, [CPU_AVX2] = &avx2_loops, [CPU_AVX512] = &avx512_loops};
    *unused = 0;
    cpu_state *self = ALLOCATE_ZEROED(cpu_state, 1);
    *result = (backend *)self;
    if (!self)
        return OUT_OF_MEMORY();
    self->base.ops = &cpu_backend;
    self->job = job;
    self->loops = loops[path_cpu_level(PATH_VECTOR_TRAINING, job->place.cpu_level)];
    self->alone = comm_size(job->comm) == 1;
    self->threads = job->place.threads;
    for (int i = 0; i < LOCKS; i++)
        pthread_mutex_init(&self->locks[i], NULL);
    self->scratch = ARENA_ZEROED(&self->memory, thread_scratch, self->threads);
    return self->memory.failed ? OUT_OF_MEMORY() : GBT_OK;
}

static footprint cpu_measure(backend *base) {
    const cpu_state *self = cpu_of(base);
    cpu_state trial = {.job = self->job,
                       .threads = self->threads,
                       .memory = {.failed = true, .asked = self->memory.asked},
                       .scratch = self->scratch};
    allocate_all(&trial);
    return (footprint){trial.memory.asked, 0};
}

static gbt_status cpu_load(backend *base) {
    cpu_state *self = cpu_of(base);
    const training_job *job = self->job;
    if (!job->samples_features && !job->page_rows)
        TRY(bundle_tiles(job->layout, job->matrix, self->threads, &self->bundled));
    allocate_all(self);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    if (self->columns)
        cpu_fill_columns(self);
    return GBT_OK;
}

static gbt_status cpu_close(backend *base, gbt_status outcome) {
    cpu_state *self = cpu_of(base);
    for (int i = 0; i < LOCKS; i++)
        pthread_mutex_destroy(&self->locks[i]);
    arena_free(&self->bundled.memory);
    arena_free(&self->memory);
    memory_free(self);
    return outcome;
}

static gbt_status cpu_copy(backend *base, void *to, const void *from, size_t bytes) {
    (void)base;
    memcpy(to, from, bytes);
    return GBT_OK;
}

static gbt_status cpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features) {
    cpu_state *self = cpu_of(base);
    self->plan = *plan;
    self->features = features;
    cpu_group_features(self);
    if (self->job->samples_features && !self->job->page_rows)
        cpu_fill_tiles(self, (block_run){0, self->partition.blocks});
    return GBT_OK;
}

const backend_ops cpu_backend = {
    .open = cpu_open,
    .measure = cpu_measure,
    .load = cpu_load,
    .close = cpu_close,
    .read = cpu_copy,
    .write = cpu_copy,
    .count_magnitudes = cpu_count_magnitudes,
    .adopt_plan = cpu_adopt_plan,
    .count_exponents = cpu_count_exponents,
    .start_tree = cpu_start_tree,
    .build_histograms = cpu_build_histograms,
    .find_splits = cpu_find_splits,
    .move_windows = cpu_move_windows,
    .accept_candidates = cpu_accept_candidates,
    .expand_nodes = cpu_expand_nodes,
    .route_rows = cpu_route_rows,
    .add_leaves = cpu_add_leaves,
    .loss = &cpu_loss_ops,
    .prediction = &cpu_prediction_ops,
};
