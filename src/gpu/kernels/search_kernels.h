/* The kernels that search histograms, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_KERNELS_SEARCH_KERNELS_H
#define GBT_GPU_KERNELS_SEARCH_KERNELS_H

#include "gpu/kernels/gain_bound.h"
#include "gpu/kernels/kernel.h"
#include "tree/feature_scatter.h"

/* A warp's shared memory. All but the sums are here to spare registers. */
typedef struct search_stage {
    union {
        gradient_sum
            sums[NARROW_CODES + NARROW_CODES / 8]; /* a feature's, with a gap after each 8 */
        split_search alone[WARP];                  /* of the lanes that have a feature each */
    };
    split_search search; /* of the whole warp */
    gain_bound bounding;
    split best[WARP];
} search_stage;

/* The features that have shortlists, and the memory of those; see gpu/kernels/shortlist.h. */
typedef struct shortlists {
    int32_t count;
    int32_t groups, most_bins;
    int64_t segments;        /* of all of their bins */
    const int32_t *features; /* [count]: their indices in the whole layout, ascending */
    uint64_t *words;         /* [slots][count][2][shortlist_words] */
} shortlists;

enum {
    SEGMENT_KEYS = 8, /* of each lane, in the bins that a warp takes at once */
    SEGMENT_BINS = SEGMENT_KEYS * WARP,
    LANES_PER_KEY = 8 /* in sorting a list */
};

/* Keys in a random order overflow this once in ten million times for each group. */
PORTABLE int32_t shortlist_room(int32_t groups) {
    return 16 * groups;
}

PORTABLE int64_t shortlist_words(int32_t groups) {
    return 2L * groups + shortlist_room(groups) * 3L / 2 + 1;
}

typedef struct search_args {
    growing_tree grown;
    histogram_batch batch;
    bin_layout layout; /* the tree's */
    const binned_feature *all_features;
    histogram_pool pool;
    feature_scatter shares;
    int32_t max_depth;
    int32_t warps;     /* that a batch's search is spread over */
    split *candidates; /* [max(warps, nodes of the batch)] */
    shortlists lists;
} search_args;

/* The batch's nodes that exist. */
PORTABLE int32_t nodes_in_level(const search_args *args) {
    return jobs_in_level(args->grown.state, &args->batch) << args->batch.subtract;
}

/* shortlist.cu: these go first, in this order, if there are shortlists. */
DECLARE_KERNEL(bound_categories_kernel, search_args);
DECLARE_KERNEL(gather_categories_kernel, search_args);
DECLARE_KERNEL(order_categories_kernel, search_args);

/* search.cu */
DECLARE_KERNEL(search_kernel, search_args); /* shared: a search_stage for each warp */
DECLARE_KERNEL(settle_kernel, search_args);

#endif
