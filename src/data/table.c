/* A table's annotations: weights, copies and freeing. */
#include "data/table.h"

#include "base/memory.h"

bool table_has_weightless_rows(const table *self) {
    for (int64_t row = 0; self->weights && row < self->rows; row++)
        if (self->weights[row] == 0)
            return true;
    return false;
}

static gbt_status copy_queries(const table *self, int64_t first, int64_t end, table *part) {
    const int64_t *start = self->query_start;
    while (*start < first)
        start++;
    while (start[part->queries] < end)
        part->queries++;
    part->query_start = ALLOCATE(int64_t, part->queries + 1);
    if (!part->query_start)
        return OUT_OF_MEMORY();
    for (int64_t q = 0; q <= part->queries; q++)
        part->query_start[q] = start[q] - first;
    return GBT_OK;
}

gbt_status table_copy_annotations(const table *self, int64_t first, int64_t end, table *part) {
    const int64_t rows = end - first, margins = self->margin_columns;
    *part = (table){
        .rows = rows,
        .source = part->source,
        .labels = self->labels ? ALLOCATE(float, rows * self->label_columns) : NULL,
        .label_columns = self->label_columns,
        .weights = self->weights ? memory_copy(self->weights + first, rows, sizeof(float)) : NULL,
        .base_margins = self->base_margins ? memory_copy(self->base_margins + first * margins,
                                                         rows * margins, sizeof(float))
                                           : NULL,
        .margin_columns = self->margin_columns};
    if ((self->labels && !part->labels) || (self->weights && !part->weights) ||
        (self->base_margins && !part->base_margins))
        return OUT_OF_MEMORY();
    for (int32_t c = 0; self->labels && c < self->label_columns; c++)
        memcpy(part->labels + c * rows, self->labels + c * self->rows + first,
               (size_t)rows * sizeof(float));
    if (self->queries > 0)
        TRY(copy_queries(self, first, end, part));
    return schema_copy(&self->schema, &part->schema);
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
