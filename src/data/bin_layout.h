/* Decides how each feature is stored. */
#ifndef GBT_DATA_BIN_LAYOUT_H
#define GBT_DATA_BIN_LAYOUT_H

#include "data/bins.h"
#include "data/cuts.h"

/* The caller frees `layout` even after a failure. */
gbt_status bin_layout_build(const table_cuts *cuts, bin_layout *layout);
void bin_layout_free(bin_layout *layout);

static inline bool has_sparse_features(const bin_layout *layout) {
    return layout->tiled_features < layout->feature_count;
}

/* The index of the feature with this id, or -1 if it was left out. */
int32_t bin_layout_find(const bin_layout *layout, int32_t id);

/* Gives new tiles and bins to `count` features of `whole`, which `part` holds in their order.
 * `part` has room for as many tiles as `whole`, and borrows nothing from it. */
void bin_layout_of_part(const bin_layout *whole, int32_t count, bin_layout *part);

#endif
