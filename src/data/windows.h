/* A table's features as floats, whether it holds them or has a source. Rows are counted among the
 * table's own. */
#ifndef GBT_DATA_WINDOWS_H
#define GBT_DATA_WINDOWS_H

#include "data/table.h"

/* Gives rows `first` to `end`: in place, or in `room`, which the caller frees in any case. */
gbt_status table_hold(const table *self, int64_t first, int64_t end, int threads, row_buffer *room,
                      feature_rows *rows);

/* About the most that a window takes. */
int64_t window_bytes(int threads);

/* `rows` begin at row `first`, are at least one, and last as long as the call. */
typedef gbt_status window_visitor(void *context, int64_t first, feature_rows rows);

/* Visits rows `first` to `end` in order, on the calling thread: all at once if they are held, and
 * else a few million values at a time. */
gbt_status table_windows(const table *self, int64_t first, int64_t end, int threads,
                         window_visitor *visit, void *context);

#endif
