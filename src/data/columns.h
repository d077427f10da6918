/* Finding the features that are in use, and turning their rows into columns. */
#ifndef GBT_DATA_COLUMNS_H
#define GBT_DATA_COLUMNS_H

#include "base/base.h"
#include "data/rows.h"

/* columns.c: turns rows into columns. */

enum { TURNED_COLUMNS = 16 };

/* Fills columns, which are `stride` apart, with the values of the first TURNED_COLUMNS of `count`
 * features. */
void rows_to_columns(feature_rows rows, const int32_t *features, int32_t count, float *columns,
                     int64_t stride);

/* For turning sparse rows into columns, a chunk of rows to a thread: replaces each count in
 * [chunks][columns] by the place of that chunk's first entry in that column. */
void column_starts(int64_t *counts, int64_t chunks, int64_t columns);

/* feature_index.c: numbers the features that are in use, in memory that follows their count and not
 * their ids. */

typedef struct feature_index {
    int32_t count;
    int32_t *ids;       /* [count], ascending */
    int32_t *positions; /* [last id + 1], -1 for an unused id; NULL if the ids are too scattered */
} feature_index;

/* Indexes the distinct ids among `mentions`. The caller frees `self` even after a failure. */
gbt_status feature_index_build(feature_index *self, const int32_t *mentions, int64_t count);
void feature_index_free(feature_index *self);

/* The position of `id` in self->ids, or -1. */
static inline int32_t feature_position(const feature_index *self, int32_t id) {
    if (!self->positions)
        return find_i32(self->ids, self->count, id);
    return id <= self->ids[self->count - 1] ? self->positions[id] : -1;
}

#endif
