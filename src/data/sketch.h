/* The sketches of a table's columns: feeding them rows, and pooling those of all workers. */
#ifndef GBT_DATA_SKETCH_H
#define GBT_DATA_SKETCH_H

#include "data/column_sketch.h"

/* Set the first two, and leave the rest zero. */
typedef struct table_sketch {
    const table *data;
    cut_request request;
    column_sketch *columns; /* [count], by ascending id */
    int32_t count;
} table_sketch;

/* Starts on those of the ascending `ids` that are new. Sparse rows add their own. */
gbt_status sketch_add_columns(table_sketch *self, const int32_t *ids, int32_t count);

/* Notes the table's own rows. A dense table's columns must be neighbours. */
gbt_status sketch_rows(table_sketch *self);

/* Leaves every host with what all have noted. */
gbt_status sketch_pool(table_sketch *self);

/* Forgets the columns. */
void sketch_clear(table_sketch *self);

#endif
