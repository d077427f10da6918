/* The kernels that search histograms, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_SEARCH_KERNELS_H
#define GBT_GPU_SEARCH_KERNELS_H

#include "gpu/kernel_sizes.h"
#include "gpu/screen.h"
#include "tree/feature_shares.h"

/* A warp's shared memory. All but the sums are here to spare registers. */
typedef struct search_stage {
    union {
        gradient_sum
            sums[NARROW_CODES + NARROW_CODES / 8]; /* a feature's, with a gap after each 8 */
        split_search alone[WARP];                  /* of the lanes that have a feature each */
    };
    split_search search; /* of the whole warp */
    split_screen screen;
    split best[WARP];
} search_stage;

typedef struct search_args {
    growing_tree grown;
    histogram_batch batch;
    bin_layout layout; /* the tree's */
    const binned_feature *all_features;
    histogram_pool pool;
    feature_shares shares;
    int32_t max_depth;
    int32_t warps;     /* that a batch's search is spread over */
    split *candidates; /* [max(warps, nodes of the batch)] */
} search_args;

DECLARE_KERNEL(search_kernel, search_args); /* shared: a search_stage for each warp */
DECLARE_KERNEL(settle_kernel, search_args);

#define FOR_EACH_SEARCH_KERNEL(X) X(search_kernel) X(settle_kernel)

#endif
