/* The buffers of a loss job, which are the same on both backends. */
#include "tree/loss_steps.h"

#define ROOM(memory, type, count) ((type *)(memory).allocate((memory).context, count, sizeof(type)))
#define SHARE(memory, items, count)                                                                \
    (memory).share((memory).context, items, count, sizeof(__typeof__(*(items))))

float *starting_margins(const loss_job *job, const shard *set) {
    const int64_t rows = set->rows.count;
    float *margins = ALLOCATE(float, rows * job->outputs);
    if (!margins)
        return NULL;
    for (int32_t k = 0; k < job->outputs; k++)
        for (int64_t row = 0; row < rows; row++)
            margins[k * rows + row] = set->margins
                                          ? set->margins[(set->first_row + row) * job->outputs + k]
                                          : job->base_margins[k];
    return margins;
}

static float *initial_margins(const loss_job *job, const shard *set, backend_memory memory) {
    float *margins = starting_margins(job, set);
    if (!margins)
        return NULL;
    float *placed =
        memory.copy(memory.context, margins, set->rows.count * job->outputs, sizeof(float));
    memory_free(margins);
    return placed;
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
                         .margins = initial_margins(job, set, memory),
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
        .columns = ROOM(memory, float, max_i64(most.in_queries, listed * RANKED_COLUMNS))};
}

bool loss_buffers_build(const loss_job *job, backend_memory memory, arena *host,
                        loss_buffers *result) {
    *result = (loss_buffers){.sets = ARENA_ZEROED(host, scored_rows, job->set_count),
                             .orders = ARENA_ZEROED(host, set_order, job->set_count),
                             .scratch = allocate_scratch(job, memory),
                             .sum = ROOM(memory, exact_sum, 1)};
    if (host->failed)
        return false;
    softmax *softmaxes =
        has_classes(job->objective) ? ROOM(memory, softmax, room_of(job).own) : NULL;
    for (int32_t s = 0; s < job->set_count; s++) {
        result->sets[s] = place_rows(job, &job->sets[s], memory);
        result->sets[s].softmaxes = softmaxes;
        result->orders[s] = place_order(&job->sets[s], memory);
        if (!result->sets[s].margins)
            return false;
    }
    if (job->stored_gradients)
        result->sets[0].gradients = ROOM(memory, gradient, result->sets[0].count * job->outputs);
    return true;
}
