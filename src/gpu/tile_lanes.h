/* The lanes of a GPU's tiles. Neighbouring features with few codes share a byte, as the digits of
 * one number, the first feature's lowest: five one-hot columns cost a histogram what one feature
 * does. That follows from the layout alone, so it also serves pages and samples of features. */
#ifndef GBT_GPU_TILE_LANES_H
#define GBT_GPU_TILE_LANES_H

#include "data/bins.h"

/* Makes `lanes` a layout whose features are the lanes of `tree`'s tiled features. A lane has the
 * bins of all its members, and they run from its `index` in `tree` to that of the next entry.
 * `lanes` has room for the tree's tiles, and for one more than its tiled features. */
void plan_tile_lanes(const bin_layout *tree, bin_layout *lanes);

#endif
