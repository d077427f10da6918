/* Selecting rows of a table, and freeing it. */
#include "data/table.h"

#include "base/memory.h"

static gbt_status allocate_like(const table *self, int64_t rows, int64_t entries, table *part) {
    part->rows = rows;
    part->values = ALLOCATE(float, entries);
    part->row_start = self->row_start ? ALLOCATE(int64_t, rows + 1) : NULL;
    part->index = self->row_start ? ALLOCATE(int32_t, entries) : NULL;
    part->labels = self->labels ? ALLOCATE(float, rows) : NULL;
    part->weights = self->weights ? ALLOCATE(float, rows) : NULL;
    if (!part->values || (self->row_start && (!part->row_start || !part->index)) ||
        (self->labels && !part->labels) || (self->weights && !part->weights))
        return OUT_OF_MEMORY();
    return schema_copy(&self->schema, &part->schema);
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
        if (part->labels)
            part->labels[rows] = self->labels[row];
        if (part->weights)
            part->weights[rows] = self->weights[row];
        rows++;
        entries += count;
    }
    if (part->row_start)
        part->row_start[rows] = entries;
    return GBT_OK;
}

void table_free(table *self) {
    memory_free(self->values);
    memory_free(self->row_start);
    memory_free(self->index);
    memory_free(self->labels);
    memory_free(self->weights);
    schema_free(&self->schema);
    *self = (table){0};
}
