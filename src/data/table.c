/* Selecting rows of a table, and freeing it. */
#include "data/table.h"

#include "base/memory.h"

static gbt_status allocate_like(const table *self, int64_t rows, int64_t entries, table *part) {
    part->rows = rows;
    part->label_columns = self->label_columns;
    part->margin_columns = self->margin_columns;
    part->values = ALLOCATE(float, entries);
    part->row_start = self->row_start ? ALLOCATE(int64_t, rows + 1) : NULL;
    part->index = self->row_start ? ALLOCATE(int32_t, entries) : NULL;
    part->labels = self->labels ? ALLOCATE(float, rows * self->label_columns) : NULL;
    part->weights = self->weights ? ALLOCATE(float, rows) : NULL;
    part->base_margins = self->base_margins ? ALLOCATE(float, rows * self->margin_columns) : NULL;
    part->query_start = self->queries ? ALLOCATE(int64_t, self->queries + 1) : NULL;
    if (!part->values || (self->row_start && (!part->row_start || !part->index)) ||
        (self->labels && !part->labels) || (self->weights && !part->weights) ||
        (self->base_margins && !part->base_margins) || (self->queries && !part->query_start))
        return OUT_OF_MEMORY();
    return schema_copy(&self->schema, &part->schema);
}

/* All that a row has besides its features. */
static void copy_annotations(const table *self, int64_t from, table *part, int64_t to) {
    for (int32_t c = 0; part->labels && c < part->label_columns; c++)
        part->labels[c * part->rows + to] = self->labels[c * self->rows + from];
    if (part->weights)
        part->weights[to] = self->weights[from];
    for (int32_t c = 0; part->base_margins && c < part->margin_columns; c++)
        part->base_margins[to * part->margin_columns + c] =
            self->base_margins[from * self->margin_columns + c];
}

static void select_queries(const table *self, const uint8_t *marks, uint8_t wanted, table *part) {
    int64_t rows = part->query_start[0] = 0;
    for (int64_t query = 0; query < self->queries; query++) {
        for (int64_t row = self->query_start[query]; row < self->query_start[query + 1]; row++)
            rows += marks[row] == wanted;
        if (rows > part->query_start[part->queries])
            part->query_start[++part->queries] = rows;
    }
}

gbt_status table_select(const table *self, const uint8_t *marks, uint8_t wanted, table *part) {
    *part = (table){0};
    const feature_rows all = table_rows(self);
    int64_t rows = 0, entries = 0;
    for (int64_t row = 0; row < self->rows; row++) {
        rows += marks[row] == wanted;
        entries += marks[row] == wanted ? row_offset(&all, row + 1) - row_offset(&all, row) : 0;
    }
    TRY(allocate_like(self, rows, entries, part));
    rows = entries = 0;
    for (int64_t row = 0; row < self->rows; row++) {
        if (marks[row] != wanted)
            continue;
        int64_t first = row_offset(&all, row), count = row_offset(&all, row + 1) - first;
        memcpy(part->values + entries, self->values + first, (size_t)count * sizeof(float));
        if (part->row_start) {
            part->row_start[rows] = entries;
            memcpy(part->index + entries, self->index + first, (size_t)count * sizeof(int32_t));
        }
        copy_annotations(self, row, part, rows++);
        entries += count;
    }
    if (part->row_start)
        part->row_start[rows] = entries;
    if (part->query_start)
        select_queries(self, marks, wanted, part);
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
