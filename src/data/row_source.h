/* Feature values that aren't held as floats, but made a block of rows at a time when they are
 * needed: from a file, from the host's arrays, or from bins. */
#ifndef GBT_DATA_ROW_SOURCE_H
#define GBT_DATA_ROW_SOURCE_H

#include "base/status.h"
#include "data/strided.h"

/* One thread's reusable room for the blocks of one source. Start from {0}. */
typedef struct row_buffer {
    float *values;
    int64_t *row_start;
    int32_t *index;
    int64_t value_room, start_room, index_room; /* their capacities, for RESERVE */
    void *state;                                /* NULL, or what else the source keeps here */
    void (*free_state)(void *state);
} row_buffer;

/* Makes room for that many rows and values, with offsets and indices if `sparse`. */
gbt_status row_buffer_reserve(row_buffer *self, int64_t rows, int64_t values, bool sparse);
void row_buffer_free(row_buffer *self);

/* A block should have about this many values, unless one row has more. */
enum { BLOCK_VALUES = 1 << 16 };

/* The first member of each kind of source. */
typedef struct row_source {
    /* Gives a block's rows as a table would hold them, in `buffer` or in place. Thread-safe, in any
     * order and any number of times. */
    gbt_status (*load)(const struct row_source *self, int64_t block, row_buffer *buffer,
                       feature_rows *rows);
    void (*free)(struct row_source *self);
    bool sparse;
    int64_t blocks;
    const int64_t *block_start; /* [blocks + 1] rows, ascending from 0; a block may be empty */
    strided cells; /* {0}, or all the rows where they lie packed, perhaps with infinities */
} row_source;

#endif
