/* Chooses each feature's bins. The result depends on the values and their rows' order alone: not on
 * threads, workers, or whether the rows are dense, sparse or made by a source. */
#ifndef GBT_DATA_CUTS_H
#define GBT_DATA_CUTS_H

#include "collective/collective.h"
#include "data/row_shards.h"
#include "data/table.h"

typedef struct feature_cuts {
    int32_t id;
    bool categorical;
    int64_t present; /* rows that have a value */
    int32_t bins;    /* for present values */
    float *edges;    /* [bins], ascending: each bin's lowest value, or its category's code */
} feature_cuts;

typedef struct table_cuts {
    int64_t rows; /* that they were made from */
    bool sparse;  /* as those rows were */
    int32_t max_bin;
    int32_t count;
    feature_cuts *features; /* by ascending id; a sparse table's unused ids are left out */
} table_cuts;

struct table_sketch;

typedef struct cut_request {
    int32_t max_bin;
    int threads;
    int64_t max_memory;    /* bytes, or 0; wide rows may be read several times to stay within it */
    communicator *cluster; /* that `data` is joined with, or NULL */
    /* NULL, or what takes sketch_rows' place by reading the same rows in `resident`. */
    gbt_status (*note_rows)(struct table_sketch *sketch);
    row_shards resident;
} cut_request;

/* A numeric feature gets at most `max_bin` bins, one fewer if it has missing values. Every distinct
 * value gets its own if they fit, and every category always. Rows of weight zero don't count. The
 * caller frees `cuts` even after a failure. */
gbt_status cuts_build(const table *data, cut_request request, table_cuts *cuts);
void cuts_free(table_cuts *cuts);

#endif
