/* A copy of the sparse features by column, for jobs with `sparse_by_columns`. */
#ifndef GBT_CPU_SPLIT_SPARSE_COLUMNS_H
#define GBT_CPU_SPLIT_SPARSE_COLUMNS_H

#include "cpu/state.h"

enum { CODE_BITS = 8 };

/* Each is a row above CODE_BITS of code. They ascend. */
typedef struct column_entries {
    const uint32_t *first, *end;
} column_entries;

static inline int64_t sparse_feature_count(const bin_layout *layout) {
    return layout->feature_count - layout->tiled_features;
}

void sparse_columns_allocate(cpu_state *self);
void sparse_columns_fill(cpu_state *self);

column_entries sparse_column(const cpu_state *self, const binned_feature *feature);

/* Sets `right` for some rows of a node that splits on a sparse feature. They must ascend. */
void sparse_columns_sides(const cpu_state *self, int32_t node, const binned_feature *feature,
                          const uint32_t *rows, int32_t count, uint8_t *right);

#endif
