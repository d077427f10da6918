/* Base margins from side files. */
#ifndef GBT_IO_LIBSVM_SIDE_MARGINS_H
#define GBT_IO_LIBSVM_SIDE_MARGINS_H

#include "io/libsvm/side_file.h"

/* Fails if the schema needs base margins, and neither columns nor side files have them. */
gbt_status margins_check_sources(const reading *self, bool in_columns);

/* Checks any such files against the rows, and sets side_margins. Collective. */
gbt_status side_margins_scan(reading *self);

/* Says where they come from, or that they are lacking. */
gbt_status side_margins_describe(reading *self);

/* How far a rank's rows have been given theirs. Start from {0}. */
typedef struct margin_cursor {
    int64_t rows;
    int32_t shard;
    side_file side;
    span line; /* what is left of it */
} margin_cursor;

/* Gives the result's rows, which are the rank's next, the margins that were scanned, if any. */
gbt_status side_margins_take(reading *self, margin_cursor *cursor);

static inline void margin_cursor_free(margin_cursor *cursor) {
    side_close(&cursor->side);
}

#endif
