/* Finds where the rows of each shard begin and end. */
#ifndef GBT_IO_SOURCE_SHARD_ROWS_H
#define GBT_IO_SOURCE_SHARD_ROWS_H

#include "io/source/chunker.h"

typedef struct shard_rows {
    text_position start;
    int64_t end;
} shard_rows;

/* For each shard of the rank's part. One that isn't like the head gets a fault, and no rows. */
gbt_status find_shard_rows(reading *self, const cut_rules *rules, shard_rows *found);

#endif
