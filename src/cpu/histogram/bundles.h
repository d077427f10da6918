/* Features that share a byte of a tile. Where some features take at most 256 combinations of codes
 * between them, as one-hot and other low-cardinality columns do, a row adds to its combination
 * once, and the combinations are spread over the features' bins afterwards. */
#ifndef GBT_CPU_HISTOGRAM_BUNDLES_H
#define GBT_CPU_HISTOGRAM_BUNDLES_H

#include "base/base.h"
#include "data/bins.h"
#include "tree/gradient_units.h"

enum { MOST_MEMBERS = NARROW_CODES, MOST_MEMBER_CODES = NARROW_CODES / 2 };

/* A combination in which a member hasn't its usual code. A bin of -1 is missing. */
typedef struct departure {
    int32_t combination, bin;
} departure;

typedef struct bundle {
    int32_t members, codes;
    int32_t features[MOST_MEMBERS], usual_bins[MOST_MEMBERS];
    int32_t departure_ends[MOST_MEMBERS];
    const departure *departures; /* member after member */
} bundle;

/* One byte of a tile's rows. */
typedef struct tile_lane {
    const bundle *bundle; /* or, if that is NULL: */
    int32_t feature;
} tile_lane;

/* Takes the place of a layout's narrow tiles. Its tiles' features are lanes. Start from {0}. */
typedef struct bundled_tiles {
    int32_t tile_count; /* 0 if nothing is bundled */
    bin_tile *tiles;
    tile_lane *lanes;
    bool *is_member;   /* [feature]: of a bundle */
    bin_matrix matrix; /* has only tiles */
    arena memory;
} bundled_tiles;

/* Leaves `self` without tiles if bundling wouldn't pay. It overwrites the narrow tiles of a matrix
 * that owns them in memory. The caller frees `self->memory` even after a failure. */
gbt_status bundle_tiles(const bin_layout *layout, const bin_matrix *matrix, int threads,
                        bundled_tiles *self);

/* The most that bundle_tiles borrows for each row. */
int32_t bundling_row_bytes(const bin_layout *layout);

/* Adds the sums of a bundle's combinations to a histogram. */
void spread_bundle(const bundle *self, const gradient_sum *sums, gradient_sum *bins);

#endif
