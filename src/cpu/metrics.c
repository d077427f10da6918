/* Runs the passes of objectives and metrics on the CPU. */
#include "base/sort.h"
#include "cpu/state.h"

struct cpu_loss {
    exact_sum *sums; /* [threads], zero between passes */
};

static void *allocate_in(void *memory, int64_t count, size_t size) {
    return arena_allocate(memory, count, size, false);
}

static const void *share_as_is(void *memory, const void *items, int64_t count, size_t size) {
    (void)memory, (void)count, (void)size;
    return items;
}

static void *copy_into(void *memory, const void *items, int64_t count, size_t size) {
    void *copy = allocate_in(memory, count, size);
    return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

void cpu_allocate_loss(cpu_state *self) {
    const backend_memory memory = {&self->memory, allocate_in, share_as_is, copy_into};
    self->loss = ARENA_ZEROED(&self->memory, struct cpu_loss, 1);
    if (self->loss)
        self->loss->sums = ARENA_ZEROED(&self->memory, exact_sum, self->threads);
    if (!loss_buffers_build(&self->job->loss, memory, &self->memory, &self->base.loss))
        self->memory.failed = true;
}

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
    job->self->loss_loops->run_pass(job->pass, first, min_i64(first + job->step, job->pass->items),
                                    &job->self->loss->sums[thread]);
}

static gbt_status run_pass(backend *base, const loss_pass *pass) {
    const cpu_state *self = cpu_of(base);
    passing job = {self, pass, task_items(pass->items, pass->rows.count)};
    parallel_for(self->threads, divide_up(pass->items, job.step), run_task, &job);
    if (!pass_has_terms(pass->kind))
        return GBT_OK;
    *base->loss.sum = (exact_sum){0};
    for (exact_sum *own = self->loss->sums; own < self->loss->sums + self->threads; own++) {
        exact_merge(base->loss.sum, own);
        *own = (exact_sum){0};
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
        job->self->loss_loops->sort_query(room->entries + start[q], room->spare + start[q],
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
