/* A table's own rows, divided among GPUs in order. */
#ifndef GBT_DATA_ROW_SHARDS_H
#define GBT_DATA_ROW_SHARDS_H

#include "data/strided.h"

typedef struct row_shard {
    int64_t first; /* among the table's own rows */
    strided cells; /* packed, on a GPU; there may be no rows */
} row_shard;

typedef struct row_shards {
    row_shard *items; /* [count] */
    int32_t count;
} row_shards;

#endif
