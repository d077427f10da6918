/* Works on the margins of the data sets on the CPU: adds trees to them, and runs the passes of
 * objectives and metrics over them. */
#include "cpu/state.h"

/* The items of one task, so that it covers a few thousand of the `rows` behind all `items`. */
static int64_t task_items(int64_t items, int64_t rows) {
    enum { PASS_ROWS = TASK_ROWS / 2 };
    return rows > items ? max_i64(1, PASS_ROWS * items / rows) : PASS_ROWS;
}

static void pass_over_run(cpu_state *self, const void *pass, int64_t first, int32_t count,
                          thread_scratch *scratch) {
    self->loops->run_pass(pass, first, first + count, &scratch->terms);
}

static gbt_status run_pass(backend *base, const loss_pass *pass) {
    cpu_state *self = cpu_of(base);
    for_runs(self, 0, pass->items, task_items(pass->items, pass->rows.count), pass_over_run, pass);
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

static void sort_run(cpu_state *self, const void *starts, int64_t first, int32_t count,
                     thread_scratch *scratch) {
    (void)scratch;
    const loss_scratch *room = &self->base.loss.scratch;
    for (const int32_t *start = (const int32_t *)starts + first; count-- > 0; start++)
        self->loops->sort_query(room->entries + *start, room->spare + *start, start[1] - *start);
}

static gbt_status sort_queries(backend *base, int32_t set) {
    const query_index *queries = &base->loss.orders[set].queries;
    for_runs(cpu_of(base), 0, queries->count,
             task_items(queries->count, base->loss.sets[set].count), sort_run, queries->start);
    return GBT_OK;
}

static void try_run(cpu_state *self, const void *pass, int64_t first, int32_t count,
                    thread_scratch *scratch) {
    self->loops->sum_trials(pass, first, count, scratch->trial_sums, self->threads > 1);
}

static gbt_status sum_trials(backend *base, const trial_pass *pass) {
    cpu_state *self = cpu_of(base);
    memset(pass->room.sums, 0, (size_t)pass->leaves * TRIALS * sizeof(int64_t));
    for_runs(self, 0, pass->rows, TASK_ROWS / 2, try_run, pass);
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++)
        for (int32_t i = 0; i < min_i32(pass->leaves, OWN_LEAVES) * TRIALS; i++) {
            pass->room.sums[i] += own->trial_sums[i];
            own->trial_sums[i] = 0;
        }
    return GBT_OK;
}

const loss_ops cpu_loss_ops = {run_pass, clear_entries, sort_entries, sort_queries, sum_trials};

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
    for (int32_t set = first_set; set < end_set; set++)
        for_runs(cpu_of(base), 0, base->loss.sets[set].count, TASK_ROWS, add_to_run,
                 &(validating){&trees->flat, set});
    return GBT_OK;
}

const prediction_ops cpu_prediction_ops = {add_trees, predict_on_cpu};
