/* Loads a source's blocks in parallel, and joins them. */
#include "data/table.h"

enum { LEAST_WINDOW_BLOCKS = 128, BLOCKS_PER_THREAD = 8 };

typedef struct loader {
    const row_source *source;
    int32_t width;
    int threads;
    int64_t window_blocks;
    /* Dense blocks go straight to their place, so each thread needs one buffer. A sparse block's
     * place depends on those before it, so each block of a window has its own. */
    row_buffer *buffers; /* [window_blocks] */
    feature_rows *parts; /* [window_blocks]: sparse ones, as loaded */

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

static gbt_status append_sparse(feature_rows part, row_buffer *room, int64_t row) {
    const int64_t at = room->row_start[row], from = part.row_start[0];
    const int64_t count = part.row_start[part.count] - from;
    TRY(row_buffer_reserve(room, row + part.count, at + count, true));
    for (int64_t i = 1; i <= part.count; i++)
        room->row_start[row + i] = part.row_start[i] - from + at;
    if (count > 0) {
        memcpy(room->values + at, part.values + from, (size_t)count * sizeof(float));
        memcpy(room->index + at, part.index + from, (size_t)count * sizeof(int32_t));
    }
    return GBT_OK;
}

static int64_t block_of_row(const row_source *source, int64_t row) {
    return last_at_most_u64((const uint64_t *)source->block_start, (int32_t)source->blocks,
                            (uint64_t)row);
}

/* Where the window that begins at row `first` ends, at `end` or before. */
static int64_t window_end(const loader *self, int64_t first, int64_t end) {
    const row_source *source = self->source;
    int64_t block = min_i64(block_of_row(source, first) + self->window_blocks, source->blocks);
    return min_i64(source->block_start[block], end);
}

/* Puts one window's rows into `room`, from its row `row` on. */
static gbt_status load_window(loader *self, int64_t first, int64_t end, row_buffer *room,
                              int64_t row) {
    self->first_block = block_of_row(self->source, first);
    self->first = first;
    self->end = end;
    self->dense = self->source->sparse ? NULL : room->values + row * self->width;
    const int64_t blocks = block_of_row(self->source, end - 1) + 1 - self->first_block;
    TRY(parallel_try(self->threads, blocks, load_block, self));
    for (int64_t b = 0; self->source->sparse && b < blocks; row += self->parts[b++].count)
        if (self->parts[b].count > 0)
            TRY(append_sparse(self->parts[b], room, row));
    return GBT_OK;
}

static gbt_status load_rows(loader *self, int64_t first, int64_t end, row_buffer *room,
                            feature_rows *rows) {
    const bool sparse = self->source->sparse;
    TRY(row_buffer_reserve(room, end - first, sparse ? 0 : (end - first) * self->width, sparse));
    if (sparse)
        room->row_start[0] = 0;
    for (int64_t from = first, to; from < end; from = to) {
        to = window_end(self, from, end);
        TRY(load_window(self, from, to, room, from - first));
    }
    *rows = (feature_rows){end - first, self->width, room->values, sparse ? room->row_start : NULL,
                           sparse ? room->index : NULL};
    return GBT_OK;
}

static int64_t window_blocks(int threads) {
    return max_i64(LEAST_WINDOW_BLOCKS, (int64_t)BLOCKS_PER_THREAD * threads);
}

int64_t window_bytes(int threads) {
    return window_blocks(threads) * BLOCK_VALUES * (int64_t)sizeof(float);
}

static gbt_status loader_open(loader *self, const table *data, int threads) {
    const int64_t blocks = window_blocks(threads);
    *self = (loader){.source = data->source,
                     .width = data->schema.features,
                     .threads = threads,
                     .window_blocks = blocks,
                     .buffers = ALLOCATE_ZEROED(row_buffer, blocks),
                     .parts = ALLOCATE(feature_rows, blocks)};
    return self->buffers && self->parts ? GBT_OK : OUT_OF_MEMORY();
}

static void loader_close(loader *self) {
    for (int64_t b = 0; self->buffers && b < self->window_blocks; b++)
        row_buffer_free(&self->buffers[b]);
    memory_free(self->buffers);
    memory_free(self->parts);
}

gbt_status table_hold(const table *self, int64_t first, int64_t end, int threads, row_buffer *room,
                      feature_rows *rows) {
    if (!self->source) {
        *rows = rows_slice(table_rows(self), first, end - first);
        return GBT_OK;
    }
    loader blocks;
    gbt_status status = loader_open(&blocks, self, threads);
    if (status == GBT_OK)
        status = load_rows(&blocks, first, end, room, rows);
    loader_close(&blocks);
    return status;
}

gbt_status table_windows(const table *self, int64_t first, int64_t end, int threads,
                         window_visitor *visit, void *context) {
    if (first == end)
        return GBT_OK;
    if (!self->source)
        return visit(context, first, rows_slice(table_rows(self), first, end - first));
    loader blocks;
    row_buffer room = {0};
    gbt_status status = loader_open(&blocks, self, threads);
    for (feature_rows rows = {0}; status == GBT_OK && first < end; first += rows.count) {
        status = load_rows(&blocks, first, window_end(&blocks, first, end), &room, &rows);
        if (status == GBT_OK)
            status = visit(context, first, rows);
    }
    row_buffer_free(&room);
    loader_close(&blocks);
    return status;
}
