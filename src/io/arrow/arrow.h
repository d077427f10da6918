/* Reads Arrow's record batches as the CSV reader's typed columns. */
#ifndef GBT_IO_ARROW_ARROW_H
#define GBT_IO_ARROW_ARROW_H

#include "io/arrow/column.h"
#include "io/csv/csv.h"

typedef struct arrow_block {
    int64_t batch, first; /* the row of that batch at which it begins */
} arrow_block;

/* The batches, and in the end the table's source. Each block is a chunk of the reading. */
typedef struct arrow_rows {
    row_source base;
    arrow_column *columns;
    struct ArrowArray *batches;
    int64_t batch_count, batch_capacity;
    bool owned; /* the batches are ours to release */
    arrow_block *blocks;
    int64_t *block_start;
    int32_t features;
    field *fields;     /* [features] */
    dictionary *known; /* [features]: the codes of named categories */
} arrow_rows;

/* The context of a read_request whose typed steps are arrow_steps. Afterwards, free `rows`, which
 * is NULL if the table has taken them. */
typedef struct arrow_input {
    gbt_arrow given;
    arrow_rows *rows;
} arrow_input;

extern const typed_steps arrow_steps;

void arrow_rows_free(arrow_rows *self);

/* The first and the last of the steps. */
gbt_status arrow_find_shape(csv *file);
gbt_status arrow_attach_source(csv *file);

static inline arrow_input *arrow_input_of(const csv *file) {
    return file->owner->request->context;
}

#endif
