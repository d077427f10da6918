/* Turns rows into columns. */
#ifndef GBT_DATA_COLUMNS_H
#define GBT_DATA_COLUMNS_H

#include "data/rows.h"

enum { TURNED_COLUMNS = 16 };

/* Fills columns, which are `stride` apart, with the values of the first TURNED_COLUMNS of `count`
 * features. */
void rows_to_columns(feature_rows rows, const int32_t *features, int32_t count, float *columns,
                     int64_t stride);

/* For turning sparse rows into columns, a chunk of rows to a thread: replaces each count in
 * [chunks][columns] by the place of that chunk's first entry in that column. */
void column_starts(int64_t *counts, int64_t chunks, int64_t columns);

#endif
