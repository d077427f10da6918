/* Works on the margins of the data sets on the CPU: adds trees to them, and runs the passes of
 * objectives and metrics over them. */
#include "cpu/state.h"

/* The items of one task, so that it covers a few thousand of the `rows` behind all `items`. */
static int64_t task_items(int64_t items, int64_t rows) {
    enum { TASK_ROWS = 4096 };
    return rows > items ? max_i64(1, TASK_ROWS * items / rows) : TASK_ROWS;
}

typedef struct passing {
    const cpu_state *self;
    const loss_pass *pass;
    int64_t step;
} passing;

static void run_task(void *context, int64_t task, int thread) {
    const passing *job = context;
    const int64_t first = task * job->step;
    job->self->loops->run_pass(job->pass, first, min_i64(first + job->step, job->pass->items),
                               &job->self->scratch[thread].terms);
}

static gbt_status run_pass(backend *base, const loss_pass *pass) {
    const cpu_state *self = cpu_of(base);
    passing job = {self, pass, task_items(pass->items, pass->rows.count)};
    parallel_for(self->threads, divide_up(pass->items, job.step), run_task, &job);
    if (!pass_has_terms(pass->kind))
        return GBT_OK;
    *base->loss.sum = (exact_sum){0};
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        exact_merge(base->loss.sum, &own->terms);
        own->terms = (exact_sum){0};
    }
    return GBT_OK;
}

static gbt_status clear_entries(backend *base, int64_t count) {
    memset(base->loss.scratch.entries, 0, (size_t)count * sizeof(uint64_t));
    return GBT_OK;
}

static gbt_status sort_entries(backend *base, int64_t count) {
    sort_by_high_half(base->loss.scratch.entries, base->loss.scratch.spare, count);
    return GBT_OK;
}

typedef struct sorting {
    const cpu_state *self;
    const query_index *queries;
    int64_t step;
} sorting;

static void sort_task(void *context, int64_t task, int thread) {
    (void)thread;
    const sorting *job = context;
    const loss_scratch *room = &job->self->base.loss.scratch;
    const int32_t *start = job->queries->start;
    for (int64_t q = task * job->step; q < min_i64((task + 1) * job->step, job->queries->count);
         q++)
        job->self->loops->sort_query(room->entries + start[q], room->spare + start[q],
                                     start[q + 1] - start[q]);
}

static gbt_status sort_queries(backend *base, int32_t set) {
    const cpu_state *self = cpu_of(base);
    const query_index *queries = &base->loss.orders[set].queries;
    sorting job = {self, queries, task_items(queries->count, base->loss.sets[set].count)};
    parallel_for(self->threads, divide_up(queries->count, job.step), sort_task, &job);
    return GBT_OK;
}

const loss_ops cpu_loss_ops = {run_pass, clear_entries, sort_entries, sort_queries};

typedef struct validating {
    const flat_trees *flat;
    int32_t set;
} validating;

static void add_to_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                       thread_scratch *scratch) {
    (void)scratch;
    const validating *pass = context;
    const scored_rows *rows = &self->base.loss.sets[pass->set];
    input_source from = {.rows = &self->job->loss.sets[pass->set].rows, .first = first};
    walk_block(pass->flat, from, count, (leaf_sink){rows->margins + first, rows->count, false});
}

static gbt_status add_trees(backend *base, const forest *trees, int32_t first_set,
                            int32_t end_set) {
    cpu_state *self = cpu_of(base);
    for (int32_t set = first_set; set < end_set; set++)
        for_row_runs(self, 0, self->base.loss.sets[set].count, add_to_run,
                     &(validating){&trees->flat, set});
    return GBT_OK;
}

const prediction_ops cpu_prediction_ops = {add_trees, predict_on_cpu};
