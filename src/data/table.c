/* A table's annotations: weights, copies and freeing; and the buffers of its source. */
#include "data/table.h"

bool table_has_weightless_rows(const table *self) {
    for (int64_t row = 0; self->weights && row < self->rows; row++)
        if (self->weights[row] == 0)
            return true;
    return false;
}

gbt_status table_allocate_like(const table *whole, table *part) {
    const int64_t rows = part->rows;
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

static void copy_queries(const table *self, int64_t first, int64_t end, table *part) {
    const int64_t *start = self->query_start;
    while (*start < first)
        start++;
    while (start[part->queries] < end)
        part->queries++;
    for (int64_t q = 0; q <= part->queries; q++)
        part->query_start[q] = start[q] - first;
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
    if (self->queries > 0)
        copy_queries(self, first, end, part);
    return GBT_OK;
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

void row_buffer_free(row_buffer *self) {
    if (self->state)
        self->free_state(self->state);
    memory_free(self->values);
    memory_free(self->row_start);
    memory_free(self->index);
    *self = (row_buffer){0};
}
