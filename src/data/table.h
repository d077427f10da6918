/* Rows with their labels, weights and schema: what readers and workers supply. */
#ifndef GBT_DATA_TABLE_H
#define GBT_DATA_TABLE_H

#include "data/row_source.h"
#include "data/schema.h"

/* Every array is owned and comes from memory_allocate. Start from {0}. */
typedef struct table {
    int64_t rows;
    float *values;      /* as in feature_rows, of width schema.features; never infinite */
    int64_t *row_start; /* NULL if dense */
    int32_t *index;
    row_source *source; /* owned; if not NULL, it gives the features in place of those three */
    /* In a table that is joined with other workers', the rows at either end whose features are
     * theirs. The others are its own rows, which is all that the four above count. */
    int64_t rows_before, rows_after;
    /* [label_columns][rows], classes as their codes; NULL if there are none. Each target has a
     * column, and an interval has two, of which only the upper may be infinite. */
    float *labels;
    int32_t label_columns;
    float *weights;      /* [rows], finite and not negative; NULL if all are 1 */
    float *base_margins; /* [rows][margin_columns], finite; NULL if there are none */
    int32_t margin_columns;
    int64_t queries;      /* 0 if the rows aren't grouped */
    int64_t *query_start; /* [queries + 1], strictly ascending; a query's rows have equal weights */
    schema schema;
} table;

static inline int64_t table_own_rows(const table *self) {
    return self->rows - self->rows_before - self->rows_after;
}

static inline bool table_is_sparse(const table *self) {
    return self->source ? self->source->sparse : self->row_start != NULL;
}

/* Of a table without a source; data/windows.h serves any. */
static inline feature_rows table_rows(const table *self) {
    return (feature_rows){table_own_rows(self), self->schema.features, self->values,
                          self->row_start, self->index};
}

/* As a source's `cells`, for any table. */
static inline strided table_cells(const table *self) {
    if (self->source)
        return self->source->cells;
    return packed_cells(self->row_start ? NULL : self->values, table_own_rows(self),
                        self->schema.features, (residence){0});
}

bool table_has_weightless_rows(const table *self);

/* Gives `part` the schema of `whole`, and room for the annotations of part->rows of its rows. */
gbt_status table_allocate_like(const table *whole, table *part);

/* Copies all but the features of rows `first` to `end`, which are whole queries, into a table that
 * has at most a source. The caller frees `part`, even after a failure. */
gbt_status table_copy_annotations(const table *self, int64_t first, int64_t end, table *part);

void table_free(table *self);

#endif
