/* Joins features into lanes. */
#include "gpu/tile_lanes.h"

#include "data/bin_layout.h"

void plan_tile_lanes(const bin_layout *tree, bin_layout *lanes) {
    int32_t count = 0;
    int64_t codes = NARROW_CODES; /* of the last lane */
    for (int32_t f = 0; f < tree->tiled_features; f++) {
        const binned_feature *feature = &tree->features[f];
        codes *= feature->bins + 1;
        if (codes <= NARROW_CODES) {
            lanes->features[count - 1].bins += feature->bins;
            continue;
        }
        codes = feature->bins + 1;
        lanes->features[count] = *feature;
        lanes->features[count++].index = f;
    }
    lanes->features[count] = (binned_feature){.index = tree->tiled_features};
    bin_layout_of_part(tree, count, lanes);
}
