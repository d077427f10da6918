/* A table's annotations: weights, copies and freeing; and the buffers of its source. */
#include "data/table.h"

const int64_t *even_blocks(int64_t rows, int64_t values, arena *memory, int64_t *blocks) {
    *blocks = min_i64(rows, divide_up(values, BLOCK_VALUES));
    int64_t *start = ARENA_ARRAY(memory, int64_t, *blocks + 1);
    for (int64_t b = 0; start && b <= *blocks; b++)
        start[b] = share_start(rows, max_i64(*blocks, 1), b);
    return start;
}

gbt_status table_allocate_like(const table *whole, table *part) {
    const int64_t rows = part->rows;
    part->window_limit = whole->window_limit;
    part->label_columns = whole->label_columns;
    part->margin_columns = whole->margin_columns;
    part->labels = whole->labels ? ALLOCATE(float, rows * whole->label_columns) : NULL;
    part->weights = whole->weights ? ALLOCATE(float, rows) : NULL;
    part->base_margins = whole->base_margins ? ALLOCATE(float, rows * whole->margin_columns) : NULL;
    part->query_start = whole->queries ? ALLOCATE(int64_t, whole->queries + 1) : NULL;
    if ((whole->labels && !part->labels) || (whole->weights && !part->weights) ||
        (whole->base_margins && !part->base_margins) || (whole->queries && !part->query_start))
        return OUT_OF_MEMORY();
    return schema_copy(&whole->schema, &part->schema);
}

gbt_status table_copy_annotations(const table *self, int64_t first, int64_t end, table *part) {
    const int64_t rows = end - first, margins = self->margin_columns;
    const size_t bytes = (size_t)rows * sizeof(float);
    *part = (table){.rows = rows, .source = part->source};
    TRY(table_allocate_like(self, part));
    for (int32_t c = 0; self->labels && c < self->label_columns; c++)
        memcpy(part->labels + c * rows, self->labels + c * self->rows + first, bytes);
    if (self->weights)
        memcpy(part->weights, self->weights + first, bytes);
    if (self->base_margins)
        memcpy(part->base_margins, self->base_margins + first * margins, bytes * (size_t)margins);
    for (int64_t q = 0; q < self->queries && self->query_start[q] < end; q++)
        if (self->query_start[q] >= first)
            part->query_start[part->queries++] = self->query_start[q] - first;
    if (self->queries)
        part->query_start[part->queries] = rows;
    return GBT_OK;
}

const int64_t *table_blocks(const table *self, arena *memory, int64_t *blocks) {
    if (self->source) {
        *blocks = self->source->blocks;
        return self->source->block_start;
    }
    const feature_rows held = table_rows(self);
    const int64_t values = row_offset(&held, held.count) - row_offset(&held, 0);
    return even_blocks(held.count, max_i64(values, held.count), memory, blocks);
}

gbt_status table_load_block(const table *self, const int64_t *starts, int64_t block,
                            row_buffer *buffer, feature_rows *rows) {
    if (self->source)
        return self->source->load(self->source, block, buffer, rows);
    *rows = rows_slice(table_rows(self), starts[block], starts[block + 1] - starts[block]);
    return GBT_OK;
}

static void free_inner_buffer(void *buffer) {
    row_buffer_free(buffer);
    memory_free(buffer);
}

gbt_status table_load_aside(const table *self, const int64_t *starts, int64_t block,
                            row_buffer *buffer, feature_rows *rows) {
    if (self->source && !buffer->state) {
        buffer->free_state = free_inner_buffer;
        if (!(buffer->state = ALLOCATE_ZEROED(row_buffer, 1)))
            return OUT_OF_MEMORY();
    }
    return table_load_block(self, starts, block, buffer->state, rows);
}

void table_free(table *self) {
    if (self->source)
        self->source->free(self->source);
    memory_free(self->values);
    memory_free(self->row_start);
    memory_free(self->index);
    memory_free(self->labels);
    memory_free(self->weights);
    memory_free(self->base_margins);
    memory_free(self->query_start);
    schema_free(&self->schema);
    *self = (table){0};
}

gbt_status row_buffer_reserve(row_buffer *self, int64_t rows, int64_t values, bool sparse) {
    TRY(RESERVE(self->values, self->value_room, max_i64(values, 1)));
    if (!sparse)
        return GBT_OK;
    TRY(RESERVE(self->row_start, self->start_room, rows + 1));
    return RESERVE(self->index, self->index_room, max_i64(values, 1));
}

gbt_status row_buffer_begin(row_buffer *self, int64_t count, int32_t width, bool sparse,
                            feature_rows *rows) {
    TRY(row_buffer_reserve(self, count, sparse ? 0 : count * width, sparse));
    if (sparse)
        self->row_start[0] = 0;
    *rows = (feature_rows){0, width, self->values, self->row_start, self->index};
    return GBT_OK;
}

gbt_status row_buffer_append(row_buffer *self, feature_rows *rows, feature_rows more) {
    const int64_t held = rows->count, at = held ? row_offset(rows, held) : 0;
    const int64_t from = row_offset(&more, 0), length = row_offset(&more, more.count) - from;
    TRY(row_buffer_reserve(self, held + more.count, at + length, more.row_start));
    if (length > 0)
        memcpy(self->values + at, more.values + from, (size_t)length * sizeof(float));
    if (length > 0 && more.row_start)
        memcpy(self->index + at, more.index + from, (size_t)length * sizeof(int32_t));
    for (int64_t i = 0; more.row_start && i <= more.count; i++)
        self->row_start[held + i] = more.row_start[i] - from + at;
    *rows =
        (feature_rows){held + more.count, more.width, self->values, self->row_start, self->index};
    return GBT_OK;
}

void row_buffer_free(row_buffer *self) {
    if (self->state)
        self->free_state(self->state);
    memory_free(self->values);
    memory_free(self->row_start);
    memory_free(self->index);
    *self = (row_buffer){0};
}
