/* Indexes a rank's queries. */
#include "loss/queries.h"

static const double ln_2 = 0.6931471805599453;

/* The number of queries that start before `row`. */
static int64_t queries_before(const table *data, int64_t row) {
    int64_t low = 0;
    for (int64_t high = data->queries; low < high;) {
        int64_t middle = (low + high) / 2;
        if (data->query_start[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t nearest_query_start(const table *data, int64_t row) {
    if (data->queries == 0 || row == 0)
        return row;
    const int64_t *next = data->query_start + queries_before(data, row);
    return next[0] - row <= row - next[-1] ? next[0] : next[-1];
}

int64_t first_uneven_row(const table *data) {
    for (int64_t q = 0; data->weights && q < data->queries; q++)
        for (int64_t row = data->query_start[q] + 1; row < data->query_start[q + 1]; row++)
            if (data->weights[row] != data->weights[row - 1])
                return row;
    return 0;
}

/* 2^label - 1, exact for whole labels. */
static float exponential_gain_of(float label) {
    float bounded = at_most(at_least(label, 0), 100), whole = (float)(int32_t)bounded;
    double rest = bounded == whole ? 1 : portable_exp_double((bounded - whole) * ln_2);
    return (float)(double_power_of_two((int32_t)whole) * rest - 1);
}

static gbt_status order_by_label(const query_index *index, const float *labels, int32_t *by_label,
                                 int32_t *betters) {
    uint64_t *entries = ALLOCATE(uint64_t, 2 * (int64_t)index->longest);
    if (!entries)
        return OUT_OF_MEMORY();
    for (int32_t q = 0; q < index->count; q++) {
        int32_t start = index->start[q], count = index->start[q + 1] - start;
        for (int32_t i = 0; i < count; i++)
            entries[i] = score_entry(labels[start + i], start + i);
        sort_by_high_half(entries, entries + index->longest, count);
        for (int32_t i = 0; i < count; i++) {
            by_label[start + i] = entry_row(entries[i]);
            const bool equal = i > 0 && entries_tie(entries[i - 1], entries[i]);
            betters[entry_row(entries[i])] = equal ? betters[entry_row(entries[i - 1])] : i;
        }
    }
    memory_free(entries);
    return GBT_OK;
}

gbt_status query_index_build(const table *data, int64_t first, int64_t end, bool exponential_gain,
                             arena *memory, query_index *result) {
    int64_t skipped = queries_before(data, first), rows = end - first;
    int32_t count = (int32_t)(queries_before(data, end) - skipped), longest = 0;
    const int64_t *starts = data->query_start + skipped;
    for (int32_t q = 0; q < count; q++)
        longest = max_i32(longest, (int32_t)(starts[q + 1] - starts[q]));
    int32_t *start = ARENA_ARRAY(memory, int32_t, (int64_t)count + 1);
    int32_t *query_of = ARENA_ARRAY(memory, int32_t, rows);
    int32_t *by_label = ARENA_ARRAY(memory, int32_t, rows);
    int32_t *betters = ARENA_ARRAY(memory, int32_t, rows);
    float *gains = ARENA_ARRAY(memory, float, rows);
    double *discounts = ARENA_ARRAY(memory, double, longest);
    if (memory->failed)
        return OUT_OF_MEMORY();
    const float *labels = data->labels + first;
    start[0] = 0;
    for (int32_t q = 0; q < count; q++) {
        start[q + 1] = (int32_t)(starts[q + 1] - first);
        for (int32_t row = start[q]; row < start[q + 1]; row++) {
            query_of[row] = q;
            gains[row] = exponential_gain ? exponential_gain_of(labels[row]) : labels[row];
        }
    }
    for (int32_t rank = 0; rank < longest; rank++)
        discounts[rank] = ln_2 / portable_log(2.0 + rank);
    *result = (query_index){count, longest, start, query_of, by_label, betters, gains, discounts};
    return order_by_label(result, labels, by_label, betters);
}
