/* Adds up what threads and ranks met in a CSV file's columns. */
#include "base/memory.h"
#include "base/parallel.h"
#include "io/csv/csv.h"

gbt_status column_stats_add(column_stats *self, cell_type type, span text, int64_t line,
                            int64_t count) {
    self->cells[type] += count;
    if (type != CELL_TEXT || (self->text_line && self->text_line <= line))
        return GBT_OK;
    memory_free(self->text);
    self->text = string_copy(text.begin, (size_t)shown_length(text));
    self->text_line = line;
    return self->text ? GBT_OK : OUT_OF_MEMORY();
}

void column_stats_free(column_stats *self) {
    dictionary_free(&self->levels);
    memory_free(self->text);
}

static gbt_status column_stats_absorb(column_stats *self, const column_stats *part) {
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        if (part->cells[type])
            TRY(column_stats_add(self, type, span_of(part->text ? part->text : ""), part->text_line,
                                 part->cells[type]));
    return dictionary_absorb(&self->levels, &part->levels);
}

/* One round of a merge in pairs: each 2 * distance-th part absorbs the one `distance` after it. */
typedef struct merge {
    column_stats **parts; /* [count][features] */
    int64_t count, distance;
    int64_t features, runs; /* a task takes one run of a pair's features */
} merge;

static gbt_status merge_task(void *context, int64_t task, int thread) {
    (void)thread;
    const merge *self = context;
    column_stats *const *pair = self->parts + task / self->runs * 2 * self->distance;
    const int64_t run = task % self->runs, end = (run + 1) * self->features / self->runs;
    for (int64_t f = run * self->features / self->runs; f < end; f++)
        TRY(column_stats_absorb(&pair[0][f], &pair[self->distance][f]));
    return GBT_OK;
}

/* Absorbing only appends levels, so every thread's provisional codes stay good. */
static gbt_status merge_threads(csv *self) {
    enum { MOST_RUNS = 64 };
    const int threads = self->owner->threads;
    merge all = {.parts = ALLOCATE(column_stats *, threads),
                 .features = self->features,
                 .runs = min_i64(self->features, MOST_RUNS)};
    if (!all.parts)
        return OUT_OF_MEMORY();
    for (int t = 0; t < threads; t++)
        if (self->workers[t].thread_stats)
            all.parts[all.count++] = self->workers[t].thread_stats;
    if (all.count == 0)
        all.parts[0] = self->workers[0].thread_stats =
            ALLOCATE_ZEROED(column_stats, self->features);
    self->sums = all.parts[0];
    gbt_status status = self->sums ? GBT_OK : OUT_OF_MEMORY();
    for (all.distance = 1; all.distance < all.count && status == GBT_OK; all.distance *= 2) {
        const int64_t pairs = divide_up(all.count - all.distance, 2 * all.distance);
        status = parallel_try(threads, pairs * all.runs, merge_task, &all);
    }
    memory_free(all.parts);
    return status;
}

static void put_column_stats(const column_stats *self, int32_t feature, byte_buffer *bytes) {
    int64_t cells = self->levels.count;
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        cells += self->cells[type];
    if (cells == 0)
        return;
    put_number(bytes, feature);
    put_number(bytes, self->text_line);
    put_text(bytes, self->text);
    put_items(bytes, self->cells, CELL_TYPES, sizeof(int64_t));
    dictionary_put(&self->levels, bytes);
}

static gbt_status take_column_stats(void *context, byte_reader *bytes) {
    const csv *self = context;
    column_stats *sum = &self->sums[take_number(bytes, 0, self->features - 1)];
    const int64_t line = take_number(bytes, 0, INT64_MAX);
    const span text = span_of(take_text(bytes));
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++) {
        const int64_t count = take_number(bytes, 0, INT64_MAX);
        if (count > 0)
            TRY(column_stats_add(sum, type, text, line, count));
    }
    return dictionary_take(&sum->levels, bytes);
}

gbt_status csv_sum_thread_stats(csv *self) {
    communicator *cluster = self->owner->params->cluster;
    TRY(merge_threads(self));
    byte_buffer mine = {0};
    for (int32_t f = 0; worker_count(cluster) > 1 && f < self->features; f++)
        put_column_stats(&self->sums[f], f, &mine);
    return share_bytes(cluster, &mine, take_column_stats, self);
}
