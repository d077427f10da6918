/* Rows held as floats, with their labels, weights and schema: what readers and hosts supply. */
#ifndef GBT_DATA_TABLE_H
#define GBT_DATA_TABLE_H

#include "data/rows.h"
#include "data/schema.h"

/* Every array is owned and comes from memory_allocate. Start from {0}. */
typedef struct table {
    int64_t rows;
    float *values;      /* as in feature_rows, of width schema.features; never infinite */
    int64_t *row_start; /* NULL if dense */
    int32_t *index;
    float *labels;  /* [rows], finite, classes as their codes; NULL if there are none */
    float *weights; /* [rows], finite and not negative; NULL if all are 1 */
    schema schema;
} table;

static inline feature_rows table_rows(const table *self) {
    return (feature_rows){self->rows, self->schema.features, self->values, self->row_start,
                          self->index};
}

/* Copies the rows whose mark equals `wanted`. The caller frees `part`, even after a failure. */
gbt_status table_select(const table *self, const uint8_t *marks, uint8_t wanted, table *part);

void table_free(table *self);

#endif
