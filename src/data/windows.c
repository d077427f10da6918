/* Loads a source's blocks in parallel, and joins them. */
#include "data/table.h"

enum { LEAST_WINDOW_BLOCKS = 128, BLOCKS_PER_THREAD = 8 };

typedef struct loader {
    const row_source *source;
    int32_t width;
    int64_t blocks; /* the most of a window */
    /* Dense blocks go straight to their place, so each thread needs one buffer. A sparse block's
     * place depends on those before it, so each block of a window has its own. */
    row_buffer *buffers; /* [blocks] */
    feature_rows *parts; /* [blocks]: sparse ones, as loaded */

    int64_t first_block, first, end; /* of the window */
    float *dense;                    /* where its first row goes */
} loader;

static gbt_status load_block(void *context, int64_t task, int thread) {
    const loader *self = context;
    const row_source *source = self->source;
    const int64_t *start = source->block_start + self->first_block + task;
    const int64_t first = max_i64(start[0], self->first), end = min_i64(start[1], self->end);
    feature_rows rows = {0};
    if (first < end) {
        TRY(source->load(source, self->first_block + task,
                         &self->buffers[source->sparse ? task : thread], &rows));
        rows = rows_slice(rows, first - start[0], end - first);
    }
    self->parts[task] = rows;
    if (!source->sparse && rows.count * self->width > 0)
        memcpy(self->dense + (first - self->first) * self->width, rows.values,
               (size_t)(rows.count * self->width) * sizeof(float));
    return GBT_OK;
}

static int64_t block_of_row(const row_source *source, int64_t row) {
    return last_at_most_u64((const uint64_t *)source->block_start, (int32_t)source->blocks,
                            (uint64_t)row);
}

/* A sparse block has indices too, and lies both in its own buffer and in the window. */
static int64_t block_bytes(const table *data) {
    return (table_is_sparse(data) ? 4 : 1) * (int64_t)BLOCK_VALUES * (int64_t)sizeof(float);
}

/* Half of a limit is left for the text behind the blocks, and for what a visitor makes of them. */
static int64_t window_blocks(const table *data, int threads) {
    const int64_t blocks = max_i64(LEAST_WINDOW_BLOCKS, (int64_t)BLOCKS_PER_THREAD * threads);
    const int64_t fitting = max_i64(1, data->window_limit / 2 / block_bytes(data));
    return data->window_limit ? min_i64(blocks, fitting) : blocks;
}

int64_t window_bytes(const table *self, int threads) {
    return window_blocks(self, threads) * block_bytes(self);
}

/* Adds to `rows` the window that begins at self->end, and ends at `end` or before. */
static gbt_status load_window(loader *self, int64_t end, int threads, row_buffer *room,
                              feature_rows *rows) {
    const row_source *source = self->source;
    self->first = self->end;
    self->first_block = block_of_row(source, self->first);
    const int64_t end_block = min_i64(self->first_block + self->blocks, source->blocks);
    self->end = min_i64(source->block_start[end_block], end);
    if (!source->sparse) {
        const int64_t count = rows->count + self->end - self->first;
        TRY(row_buffer_reserve(room, count, count * self->width, false));
        self->dense = room->values + rows->count * self->width;
        *rows = (feature_rows){count, self->width, room->values, NULL, NULL};
    }
    const int64_t blocks = block_of_row(source, self->end - 1) + 1 - self->first_block;
    if (source->advise)
        source->advise(source, self->first_block, self->first_block + blocks, true);
    const gbt_status status = parallel_try(threads, blocks, load_block, self);
    if (source->advise)
        source->advise(source, self->first_block, self->first_block + blocks, false);
    TRY(status);
    for (int64_t b = 0; source->sparse && b < blocks; b++)
        if (self->parts[b].count > 0)
            TRY(row_buffer_append(room, rows, self->parts[b]));
    rows->width = self->width;
    return GBT_OK;
}

/* Each window goes to `visit` and makes way for the next; without a visitor, `rows` gets them all.
 */
static gbt_status load_windows(const table *data, int64_t first, int64_t end, int threads,
                               row_buffer *room, feature_rows *rows, window_visitor *visit,
                               void *context) {
    const int64_t blocks = window_blocks(data, threads);
    threads = (int)min_i64(threads, blocks);
    loader self = {.source = data->source,
                   .width = data->schema.features,
                   .blocks = blocks,
                   .buffers = ALLOCATE_ZEROED(row_buffer, blocks),
                   .parts = ALLOCATE(feature_rows, blocks),
                   .end = first};
    gbt_status status = self.buffers && self.parts ? GBT_OK : OUT_OF_MEMORY();
    while (status == GBT_OK && self.end < end) {
        rows->count = visit ? 0 : rows->count;
        status = load_window(&self, end, threads, room, rows);
        if (status == GBT_OK && visit)
            status = visit(context, self.first, *rows);
    }
    for (int64_t b = 0; self.buffers && b < blocks; b++)
        row_buffer_free(&self.buffers[b]);
    memory_free(self.buffers);
    memory_free(self.parts);
    return status;
}

gbt_status table_hold(const table *self, int64_t first, int64_t end, int threads, row_buffer *room,
                      feature_rows *rows) {
    if (!self->source) {
        *rows = rows_slice(table_rows(self), first, end - first);
        return GBT_OK;
    }
    TRY(row_buffer_begin(room, end - first, self->schema.features, self->source->sparse, rows));
    return load_windows(self, first, end, threads, room, rows, NULL, NULL);
}

/* Where a window of held rows ends. They cost nothing, but what a visitor makes of them does. */
static int64_t held_window_end(const table *self, int64_t first, int64_t end, int threads) {
    if (!self->window_limit)
        return end;
    const int64_t values = window_blocks(self, threads) * BLOCK_VALUES;
    if (!self->row_start)
        return min_i64(end, first + divide_up(values, max_i32(self->schema.features, 1)));
    const int64_t *start = self->row_start + first;
    return first + 1 +
           last_at_most_u64((const uint64_t *)start, (int32_t)min_i64(end - first, values),
                            (uint64_t)(*start + values));
}

gbt_status table_windows(const table *self, int64_t first, int64_t end, int threads,
                         window_visitor *visit, void *context) {
    for (int64_t next; !self->source && first < end; first = next) {
        next = held_window_end(self, first, end, threads);
        TRY(visit(context, first, rows_slice(table_rows(self), first, next - first)));
    }
    if (first >= end)
        return GBT_OK;
    row_buffer room = {0};
    const gbt_status status =
        load_windows(self, first, end, threads, &room, &(feature_rows){0}, visit, context);
    row_buffer_free(&room);
    return status;
}
