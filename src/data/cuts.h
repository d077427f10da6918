/* Chooses each feature's bins. The result depends on the rows and their order alone. */
#ifndef GBT_DATA_CUTS_H
#define GBT_DATA_CUTS_H

#include "data/table.h"

typedef struct feature_cuts {
    int32_t id;
    bool categorical;
    int64_t present; /* rows that have a value */
    int32_t bins;    /* for present values */
    float *edges;    /* [bins], ascending: each bin's lowest value, or its category's code */
} feature_cuts;

typedef struct table_cuts {
    int32_t count;
    feature_cuts *features; /* by ascending id; a sparse table's unused ids are left out */
} table_cuts;

/* A numeric feature gets at most `max_bin` bins, one fewer if it has missing values. Every distinct
 * value gets its own if they fit, and every category always. The caller frees `cuts` even after a
 * failure. */
gbt_status cuts_build(const table *data, int32_t max_bin, int threads, table_cuts *cuts);
void cuts_free(table_cuts *cuts);

#endif
