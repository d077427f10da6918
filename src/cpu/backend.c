/* The CPU backend's memory and its table. */
#include "cpu/backend.h"

#include "cpu/state.h"
#include "data/bin_matrix.h"

/* Pages of the pool are only touched as trees need them. */
static const int64_t pool_budget = (int64_t)2 << 30;

typedef struct row_runs {
    cpu_state *self;
    int64_t first, end;
    row_loop *run;
    const void *context;
} row_runs;

enum { TASK_ROWS = 4 * LOOP_ROWS };

static void run_rows(void *context, int64_t task, int thread) {
    const row_runs *runs = context;
    int64_t first = runs->first + task * TASK_ROWS, end = min_i64(first + TASK_ROWS, runs->end);
    for (; first < end; first += LOOP_ROWS)
        runs->run(runs->self, runs->context, first, (int32_t)min_i64(LOOP_ROWS, end - first),
                  &runs->self->scratch[thread]);
}

void for_row_runs(cpu_state *self, int64_t first, int64_t end, row_loop *run, const void *context) {
    row_runs runs = {self, first, end, run, context};
    parallel_for(self->threads, divide_up(end - first, TASK_ROWS), run_rows, &runs);
}

static void allocate_growth(cpu_state *self) {
    const training_job *job = self->job;
    arena *memory = &self->memory;
    backend *base = &self->base;
    base->tree = (growing_tree){.state = ARENA_ARRAY(memory, tree_state, 1),
                                .nodes = ARENA_ARRAY(memory, growing_node, job->most_nodes),
                                .lists = ARENA_ARRAY(memory, int32_t, job->list_room),
                                .capacity = job->most_nodes,
                                .list_room = job->list_room,
                                .limits = job->limits};
    base->census = ARENA_ARRAY(memory, int64_t, MAGNITUDE_CLASSES);
    base->chosen = ARENA_ARRAY(memory, int32_t, job->most_nodes / 2);
    base->slots = slots_within(job, pool_budget / job->place.sharers);
    base->pool.planes = histogram_planes_of(job);
    base->pool.sums = ARENA_ARRAY(
        memory, gradient_sum, (int64_t)base->slots * base->pool.planes * job->layout->total_bins);
    self->ones =
        base->pool.planes > 1 ? ARENA_ARRAY(memory, gradient_pair, job->matrix->rows) : NULL;
    for (int64_t row = 0; self->ones && row < job->matrix->rows; row++)
        self->ones[row] = ONE_ROW;
    self->matrix = *job->matrix;
    if (job->samples_features)
        self->matrix.tiles =
            ARENA_ARRAY(memory, uint8_t, job->matrix->padded_rows * job->layout->tile_bytes);
    self->first_task = ARENA_ARRAY(memory, int32_t, (int64_t)base->slots + 1);
    self->pairs = ARENA_ARRAY(memory, gradient_pair, job->matrix->rows);
    int64_t listed_rows = min_i64(job->matrix->rows, NARROW_ROWS);
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        own->narrow = ARENA_ZEROED(memory, gradient_pair, (int64_t)TILE_BYTES * LANE_SLOTS);
        own->rows = ARENA_ARRAY(memory, uint32_t, listed_rows + PREFETCH_ROWS);
        own->large_rows = ARENA_ARRAY(memory, uint32_t, listed_rows);
    }
    cpu_allocate_partition(self);
    cpu_allocate_search(self);
    cpu_allocate_categories(self);
}

static gbt_status cpu_open(const training_job *job, backend **result) {
    cpu_state *self = ALLOCATE_ZEROED(cpu_state, 1);
    *result = (backend *)self;
    if (!self)
        return OUT_OF_MEMORY();
    self->base.ops = &cpu_backend;
    self->job = job;
    self->loops = cpu_loops_for(job->place.cpu_level);
    self->loss_loops = cpu_loss_loops_for(job->place.cpu_level);
    self->threads = job->place.threads;
    for (int i = 0; i < LOCKS; i++)
        pthread_mutex_init(&self->locks[i], NULL);
    self->scratch = ARENA_ZEROED(&self->memory, thread_scratch, self->threads);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    cpu_allocate_loss(self);
    allocate_growth(self);
    return self->memory.failed ? OUT_OF_MEMORY() : GBT_OK;
}

static gbt_status cpu_close(backend *base, gbt_status outcome) {
    cpu_state *self = cpu_of(base);
    for (int i = 0; i < LOCKS; i++)
        pthread_mutex_destroy(&self->locks[i]);
    arena_free(&self->memory);
    memory_free(self);
    return outcome;
}

static gbt_status cpu_copy(backend *base, void *to, const void *from, size_t bytes) {
    (void)base;
    memcpy(to, from, bytes);
    return GBT_OK;
}

static void fill_tiles(cpu_state *self, const void *context, int64_t first, int32_t count,
                       thread_scratch *scratch) {
    (void)context, (void)scratch;
    bin_matrix_fill_tiles(self->features, &self->matrix, &self->matrix, first, first + count);
}

static gbt_status cpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features) {
    cpu_state *self = cpu_of(base);
    self->plan = *plan;
    self->features = features;
    cpu_group_features(self);
    if (self->job->samples_features)
        for_row_runs(self, 0, self->matrix.rows, fill_tiles, NULL);
    return GBT_OK;
}

const backend_ops cpu_backend = {
    .asynchronous = false,
    .open = cpu_open,
    .close = cpu_close,
    .read = cpu_copy,
    .write = cpu_copy,
    .count_magnitudes = cpu_count_magnitudes,
    .adopt_plan = cpu_adopt_plan,
    .count_exponents = cpu_count_exponents,
    .start_tree = cpu_start_tree,
    .build_histograms = cpu_build_histograms,
    .find_splits = cpu_find_splits,
    .expand_nodes = cpu_expand_nodes,
    .route_rows = cpu_route_rows,
    .add_leaves = cpu_add_leaves,
    .loss = &cpu_loss_ops,
    .prediction = &cpu_prediction_ops,
};
