/* The kernels that grow a tree, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_GROWTH_KERNELS_H
#define GBT_GPU_GROWTH_KERNELS_H

#include "gpu/kernel_sizes.h"
#include "tree/feature_shares.h"

/* Where a node's sampled rows are listed, if its histogram is to be built. Siblings share a region
 * as large as their parent: the left one fills it from the front, the right one from the back. */
typedef struct node_rows {
    int32_t region_start, region_rows;
    int32_t listed;
    int32_t count; /* listed or not; known once its histogram is scheduled */
} node_rows;

typedef struct row_places {
    int32_t *node_of_row; /* [rows]; complemented for a row outside the sample */
    node_rows *regions;   /* [nodes] */
    int32_t *lists;       /* [rows]; the root's rows are listed only if they are a sample */
} row_places;

/* gradients.cu */

typedef struct gradient_args {
    scored_rows rows;
    int64_t first_row; /* global */
    tree_plan plan;
    int64_t *census;
    growing_tree grown;
    gradient_pair *pairs; /* [rows], or those of the page; NULL to keep none, and list no rows */
    row_places places;
    int64_t page_start, page_rows;
} gradient_args;

DECLARE_KERNEL(magnitudes_kernel, gradient_args); /* shared: uint32_t[MAGNITUDE_CLASSES] */
DECLARE_KERNEL(census_kernel, gradient_args);     /* shared: uint32_t[CENSUS_WORDS] */
DECLARE_KERNEL(plant_kernel, gradient_args);      /* one thread */
DECLARE_KERNEL(round_kernel, gradient_args);      /* shared: scan_space */
DECLARE_KERNEL(page_pairs_kernel, gradient_args);

/* routing.cu */

typedef struct routing_args {
    growing_tree grown;
    const binned_feature *features;
    bin_matrix matrix;
    row_places places;
    expansion which;
    bool subtract;         /* of the level that the rows are moving to */
    float *margins;        /* [rows], of the tree's output */
    histogram_batch batch; /* that a page's rows are listed for */
    int32_t *job_rows;     /* [jobs]: their counts, and later the next free place in each list */
} routing_args;

DECLARE_KERNEL(expand_kernel, routing_args); /* one block; shared: scan_space */
DECLARE_KERNEL(route_kernel, routing_args);  /* shared: int32_t[ROUTE_SHARED_NODES] */
DECLARE_KERNEL(add_leaves_kernel, routing_args);
/* With pages, these take route_kernel's place, and have its shared memory. */
DECLARE_KERNEL(count_page_kernel, routing_args);
DECLARE_KERNEL(list_page_kernel, routing_args);

/* histogram.cu */

/* The word of a code in a lane is code * 32 + lane, so each lane has a bank of its own. */
typedef struct histogram_planes {
    int32_t g[NARROW_CODES * TILE_BYTES], h[NARROW_CODES * TILE_BYTES];
} histogram_planes;

typedef struct histogram_args {
    growing_tree grown;
    histogram_batch batch;
    bin_layout layout;
    bin_matrix matrix;
    const gradient_pair *pairs; /* NULL to count the rows, in the second plane */
    row_places places;
    bool sampled;
    int32_t *job_rows;    /* NULL, or a page's, which schedule_kernel turns from counts to places */
    int32_t *rows_before; /* [jobs + 1]: in the jobs before each one */
    int32_t *list_start;  /* [jobs]: in the lists; -1 for a root that has every row */
    histogram_pool pool;
} histogram_args;

DECLARE_KERNEL(tiles_kernel, histogram_args);    /* fills the tiles of `layout` from the columns */
DECLARE_KERNEL(schedule_kernel, histogram_args); /* one block; shared: scan_space */
/* Blocks take even shares of the batch's rows; the first two have `blocks / tiles` to a tile. */
DECLARE_KERNEL(narrow_histogram_kernel, histogram_args); /* shared: histogram_planes */
DECLARE_KERNEL(wide_histogram_kernel, histogram_args);
DECLARE_KERNEL(sparse_histogram_kernel, histogram_args);

/* search.cu */

typedef struct search_args {
    growing_tree grown;
    histogram_batch batch;
    bin_layout layout; /* the tree's */
    const binned_feature *all_features;
    int32_t feature_count; /* of those */
    histogram_pool pool;
    feature_shares shares;
    bool outward;
    int32_t parts;     /* warps that share a node's features, or blocks that share a window */
    split *candidates; /* [nodes of the batch][parts] */
} search_args;

DECLARE_KERNEL(search_kernel, search_args); /* a warp for each candidate */
DECLARE_KERNEL(settle_kernel, search_args); /* a warp for each node */

/* shares.cu */

DECLARE_KERNEL(windows_kernel, search_args);
DECLARE_KERNEL(accept_kernel, search_args); /* a thread for each node */

/* clang-format off */
#define FOR_EACH_GROWTH_KERNEL(X) \
    X(magnitudes_kernel) X(tiles_kernel) \
    X(census_kernel) X(plant_kernel) X(round_kernel) \
    X(expand_kernel) X(route_kernel) X(add_leaves_kernel) \
    X(schedule_kernel) X(narrow_histogram_kernel) X(wide_histogram_kernel) \
    X(sparse_histogram_kernel) X(search_kernel) X(settle_kernel) \
    X(page_pairs_kernel) X(count_page_kernel) X(list_page_kernel) \
    X(windows_kernel) X(accept_kernel)
/* clang-format on */

#endif
