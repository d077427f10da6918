/* Numbers the features that are in use, in memory that follows their count and not their ids. */
#ifndef GBT_DATA_FEATURE_INDEX_H
#define GBT_DATA_FEATURE_INDEX_H

#include "base/search.h"
#include "base/status.h"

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
