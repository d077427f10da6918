/* Finds where the rows of each shard begin and end. */
#ifndef GBT_IO_SHARD_ROWS_H
#define GBT_IO_SHARD_ROWS_H

#include "io/cut.h"

typedef struct shard_rows {
    text_position start;
    int64_t end;
} shard_rows;

/* For each shard of the rank's part. One that isn't like the head gets a fault, and no rows. */
gbt_status find_shard_rows(reading *self, const cut_rules *rules, shard_rows *found);

#endif
