/* Builds the index of the features in use. */
#include "data/columns.h"

#include "base/fast_paths.h"

static gbt_status index_by_table(feature_index *self, const int32_t *mentions, int64_t count,
                                 int32_t span) {
    self->positions = ALLOCATE_ZEROED(int32_t, span);
    self->ids = ALLOCATE(int32_t, min_i64(span, count));
    if (!self->positions || !self->ids)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++)
        self->positions[mentions[i]] = 1;
    for (int32_t id = 0; id < span; id++) {
        bool used = self->positions[id];
        self->positions[id] = used ? self->count : -1;
        if (used)
            self->ids[self->count++] = id;
    }
    return GBT_OK;
}

static gbt_status index_by_sorting(feature_index *self, const int32_t *mentions, int64_t count) {
    uint32_t *sorted = ALLOCATE(uint32_t, 2 * count);
    if (!sorted)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++)
        sorted[i] = (uint32_t)mentions[i];
    self->count = (int32_t)sort_distinct(sorted, sorted + count, count);
    self->ids = memory_copy(sorted, self->count, sizeof(int32_t));
    memory_free(sorted);
    return self->ids ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status feature_index_build(feature_index *self, const int32_t *mentions, int64_t count) {
    *self = (feature_index){0};
    int32_t span = 0;
    for (int64_t i = 0; i < count; i++)
        span = max_i32(span, mentions[i] + 1);
    bool compact = count > 0 && span <= 2 * count + 16384 && takes_path(PATH_FEATURE_TABLE);
    return compact ? index_by_table(self, mentions, count, span)
                   : index_by_sorting(self, mentions, count);
}

void feature_index_free(feature_index *self) {
    memory_free(self->ids);
    memory_free(self->positions);
    *self = (feature_index){0};
}
