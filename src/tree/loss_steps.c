/* The buffers of a loss job, which are the same on both backends. */
#include "tree/backend.h"

#define SHARE(memory, items, count)                                                                \
    (memory).share((memory).context, items, count, sizeof(__typeof__(*(items))))

gbt_status write_starting_margins(backend *device, const loss_job *job, const shard *set,
                                  float *margins) {
    enum { RUN_ROWS = 1 << 18 };
    const int64_t rows = set->rows.count;
    float *run = ALLOCATE(float, min_i64(rows, RUN_ROWS));
    gbt_status status = run ? GBT_OK : OUT_OF_MEMORY();
    for (int32_t k = 0; k < job->outputs; k++)
        for (int64_t first = 0; status == GBT_OK && first < rows; first += RUN_ROWS) {
            const int64_t count = min_i64(rows - first, RUN_ROWS), global = set->first_row + first;
            for (int64_t i = 0; i < count; i++)
                run[i] = set->margins ? set->margins[(global + i) * job->outputs + k]
                                      : job->base_margins[k];
            status = device->ops->write(device, margins + k * rows + first, run,
                                        (size_t)count * sizeof *run);
        }
    memory_free(run);
    return status;
}

static scored_rows place_rows(const loss_job *job, const shard *set, backend_memory memory) {
    /* A curve looks up the labels of other ranks' rows too. */
    const bool whole = set->ranked || set->label_columns > 1;
    const int64_t first = whole ? 0 : set->first_row, own = set->first_row - first;
    const int64_t count = whole ? set->total_rows : set->rows.count;
    const float *labels = SHARE(memory, set->labels + first, count * set->label_columns);
    const float *weights = set->weights ? SHARE(memory, set->weights + first, count) : NULL;
    return (scored_rows){.objective = job->objective,
                         .outputs = job->outputs,
                         .count = set->rows.count,
                         .margins = ROOM(memory, float, set->rows.count * job->outputs),
                         .labels = labels ? labels + own : NULL,
                         .label_stride = set->label_columns > 1 ? count : 0,
                         .weights = weights ? weights + own : NULL};
}

static set_order place_order(const shard *set, backend_memory memory) {
    const query_index *from = &set->queries;
    const int64_t rows = set->rows.count;
    set_order order = {.first_row = set->first_row, .total_rows = set->total_rows};
    if (from->count > 0)
        order.queries = (query_index){from->count,
                                      from->longest,
                                      SHARE(memory, from->start, (int64_t)from->count + 1),
                                      SHARE(memory, from->query_of, rows),
                                      SHARE(memory, from->by_label, rows),
                                      SHARE(memory, from->betters, rows),
                                      SHARE(memory, from->gains, rows),
                                      SHARE(memory, from->discounts, from->longest)};
    if (set->times) {
        order.times = SHARE(memory, set->times + set->first_row, rows);
        order.event_ends = SHARE(memory, set->event_ends, set->total_rows);
    }
    return order;
}

/* The most rows that any set needs room for. */
typedef struct room_needed {
    int64_t own, ordered, in_queries;
} room_needed;

static room_needed room_of(const loss_job *job) {
    room_needed most = {0};
    for (const shard *set = job->sets; set < job->sets + job->set_count; set++) {
        most.own = max_i64(most.own, set->rows.count);
        most.ordered = max_i64(most.ordered, set->ranked || set->times ? set->total_rows : 0);
        most.in_queries = max_i64(most.in_queries, set->queries.count ? set->rows.count : 0);
    }
    return most;
}

int64_t most_entries(const loss_job *job) {
    const room_needed most = room_of(job);
    return max_i64(most.ordered, most.in_queries);
}

static loss_scratch allocate_scratch(const loss_job *job, backend_memory memory) {
    const room_needed most = room_of(job);
    const objective *task = &objectives[job->objective];
    const bool linked = objective_alphas(task, &job->settings) && job->outputs > 1;
    const int64_t listed = task->labels == LABELS_RELEVANCE ? job->sets[0].rows.count : 0;
    return (loss_scratch){
        .values = linked ? ROOM(memory, float, most.own * job->outputs) : NULL,
        .entries = ROOM(memory, uint64_t, most_entries(job)),
        .spare = ROOM(memory, uint64_t, most_entries(job)),
        .running = ROOM(memory, sum_pair, most.ordered),
        .events = ROOM(memory, sum_pair, task->id == OBJECTIVE_COX ? job->sets[0].total_rows : 0),
        .columns = ROOM(memory, float, listed *RANKED_COLUMNS)};
}

void loss_buffers_build(const loss_job *job, backend_memory memory, arena *host,
                        loss_buffers *result) {
    *result = (loss_buffers){.sets = ARENA_ZEROED(host, scored_rows, job->set_count),
                             .orders = ARENA_ZEROED(host, set_order, job->set_count),
                             .scratch = allocate_scratch(job, memory),
                             .sum = ROOM(memory, exact_sum, 1)};
    softmax *softmaxes =
        has_classes(job->objective) ? ROOM(memory, softmax, room_of(job).own) : NULL;
    for (int32_t s = 0; s < job->set_count; s++) {
        scored_rows rows = place_rows(job, &job->sets[s], memory);
        const set_order order = place_order(&job->sets[s], memory);
        rows.softmaxes = softmaxes;
        if (s == 0 && job->stored_gradients)
            rows.gradients = ROOM(memory, gradient, rows.count * job->outputs);
        if (result->sets && result->orders) {
            result->sets[s] = rows;
            result->orders[s] = order;
        }
    }
}
