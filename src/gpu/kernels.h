/* Every kernel's arguments and block size: what the host code and the .cu files agree on.
 * All pointers are in device memory. */
#ifndef GBT_GPU_KERNELS_H
#define GBT_GPU_KERNELS_H

#include "base/exact_sum.h"
#include "gpu/kernel.h"
#include "loss/auc.h"
#include "tree/flat_trees.h"
#include "tree/growing_tree.h"

enum {
    WARP = 32,
    ROW_THREADS = 256,        /* kernels that take a row a thread, in a grid-stride loop */
    SCAN_THREADS = 256,       /* kernels in which one block scans a list */
    HISTOGRAM_THREADS = 1024, /* one block to a multiprocessor: most cards fit one set of planes */
    SEARCH_THREADS = 128,
    ROUTE_ROWS_PER_THREAD = 8,
    ROUTE_SHARED_NODES = 4096, /* a level with more counts its rows in global memory */
    RADIX = 256,
};

/* Shared memory of the kernels that scan or reduce over a block. */
typedef struct scan_space {
    int64_t warp_sums[WARP];
} scan_space;

/* gradients.cu */

typedef struct gradient_args {
    scored_rows rows;
    int32_t output;
    int64_t *census;
    growing_tree grown;
    split_rules rules;
    gradient_pair *pairs; /* [rows] */
    int32_t *node_of_row; /* [rows] */
} gradient_args;

DECLARE_KERNEL(softmax_kernel, gradient_args);
DECLARE_KERNEL(census_kernel, gradient_args); /* shared: uint32_t[CENSUS_WORDS] */
DECLARE_KERNEL(plant_kernel, gradient_args);  /* one thread */
DECLARE_KERNEL(round_kernel, gradient_args);  /* shared: scan_space */

/* routing.cu */

/* Where a node's rows are listed, if its histogram is to be built. Siblings share a region as large
 * as their parent: the left one fills it from the front, the right one from the back. */
typedef struct node_rows {
    int32_t region_start, region_rows;
    int32_t listed;
} node_rows;

typedef struct routing_args {
    growing_tree grown;
    const binned_feature *features;
    bin_matrix matrix;
    int32_t *node_of_row; /* [rows] */
    node_rows *regions;   /* [nodes] */
    int32_t *row_lists;   /* [rows] */
    bool subtract;        /* of the level that the rows are in, or are moving to */
    float *margins;       /* [rows], of the tree's output */
} routing_args;

DECLARE_KERNEL(expand_kernel, routing_args); /* one block; shared: scan_space */
DECLARE_KERNEL(route_kernel, routing_args);  /* shared: int32_t[ROUTE_SHARED_NODES] */
DECLARE_KERNEL(add_leaves_kernel, routing_args);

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
    const gradient_pair *pairs;
    const node_rows *regions;
    const int32_t *row_lists;
    int32_t *rows_before; /* [jobs + 1]: in the jobs before each one */
    int32_t *list_start;  /* [jobs]: in row_lists; -1 for the root, which has every row */
    gradient_sum *pool;
} histogram_args;

DECLARE_KERNEL(schedule_kernel, histogram_args); /* one block; shared: scan_space */
/* Blocks take even shares of the batch's rows; the first two have `blocks / tiles` to a tile. */
DECLARE_KERNEL(narrow_histogram_kernel, histogram_args); /* shared: histogram_planes */
DECLARE_KERNEL(wide_histogram_kernel, histogram_args);
DECLARE_KERNEL(sparse_histogram_kernel, histogram_args);

/* search.cu */

typedef struct search_args {
    growing_tree grown;
    histogram_batch batch;
    bin_layout layout;
    gradient_sum *pool;
    int32_t parts;     /* warps that share a node's features */
    split *candidates; /* [nodes of the batch][parts] */
} search_args;

DECLARE_KERNEL(search_kernel, search_args); /* a warp for each candidate */
DECLARE_KERNEL(settle_kernel, search_args); /* a warp for each node */

/* predict.cu */

typedef struct predict_args {
    flat_trees flat;
    feature_rows features;
    scored_rows rows;
    const float *base_margins; /* [outputs] to start from; NULL to add to the rows' margins */
    bool margins;
    float *result; /* [rows][outputs], or NULL to leave it at the margins */
} predict_args;

DECLARE_KERNEL(predict_kernel, predict_args);

/* metrics.cu */

typedef struct metric_args {
    scored_rows rows;
    metric_id which;
    auc_curve curve;
    ranked_rows ranked;
    int64_t first_row;
    exact_sum *sum;
} metric_args;

DECLARE_KERNEL(metric_kernel, metric_args);
DECLARE_KERNEL(list_scores_kernel, metric_args);
DECLARE_KERNEL(area_kernel, metric_args);

/* ranking.cu: each block is one warp, with an even share of the entries. */

typedef struct ranking_args {
    auc_curve curve;
    ranked_rows ranked;
    uint64_t *sorted; /* [count]: where a pass of the sort writes */
    int32_t shift;    /* of its digit */
    int32_t shares;
    int64_t *tallies; /* [RADIX][shares + 1] */
} ranking_args;

DECLARE_KERNEL(count_digits_kernel, ranking_args); /* shared: int32_t[RADIX] */
/* A block for each list of tallies, which become running sums. */
DECLARE_KERNEL(scan_tallies_kernel, ranking_args);
DECLARE_KERNEL(move_entries_kernel, ranking_args); /* shared: int32_t[RADIX] */
DECLARE_KERNEL(count_negatives_kernel, ranking_args);
DECLARE_KERNEL(sum_negatives_kernel, ranking_args);

/* clang-format off */
#define FOR_EACH_KERNEL(X) \
    X(softmax_kernel) X(census_kernel) X(plant_kernel) \
    X(round_kernel) X(expand_kernel) X(route_kernel) \
    X(add_leaves_kernel) X(schedule_kernel) X(narrow_histogram_kernel) \
    X(wide_histogram_kernel) X(sparse_histogram_kernel) X(search_kernel) \
    X(settle_kernel) X(predict_kernel) X(metric_kernel) \
    X(list_scores_kernel) X(area_kernel) X(count_digits_kernel) \
    X(scan_tallies_kernel) X(move_entries_kernel) X(count_negatives_kernel) \
    X(sum_negatives_kernel)
/* clang-format on */

#endif
