/* The kernels that grow a tree, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_KERNELS_GROWTH_KERNELS_H
#define GBT_GPU_KERNELS_GROWTH_KERNELS_H

#include "gpu/kernels/kernel.h"
#include "gpu/kernels/packed_sums.h"
#include "tree/feature_scatter.h"

/* Where a node's sampled rows are listed, if its histogram is to be built. Siblings share a region
 * as large as their parent: the left one fills it from the front, the right one from the back. */
typedef struct node_rows {
    alignas(16) int32_t start;
    int32_t room, listed;
    int32_t smaller; /* of the two siblings; its rows are always listed */
} node_rows;

/* What most rows need to know of their node, in one load. */
typedef struct node_route {
    alignas(16) int32_t smaller; /* of its children; 0 in a leaf */
    int32_t column_offset;       /* of a threshold on one-byte cells; -1 for any other split */
    int32_t first_right;         /* the codes from this one on go right, */
    int32_t missing_left;        /* but for this one; -1 if missing goes right too */
} node_route;

typedef struct row_places {
    uint8_t *node_ids;  /* [rows][id_bytes]; complemented for a row outside the sample */
    int32_t id_bytes;   /* 1, 2 or 4: the fewest that hold every id and its complement */
    bool root_listed;   /* else it has every row, and ids are first written when rows leave it */
    node_rows *regions; /* [nodes] */
    node_route *routes; /* [nodes] */
    int32_t *lists;     /* [rows], or [2][half] with `moved` */
    /* NULL, unless the tree takes steps that move few of the rows. Every leaf's sampled rows are
     * then listed, children's where their parent's are in the other half, and such a step visits
     * only those. Rows outside the sample stay behind until the leaves are added. */
    int32_t
        *moved; /* [nodes / 2 + 1]: for the newest level's siblings, the rows of earlier pairs */
    int32_t half;
} row_places;

/* A batch's slots, and who clears them. A job is `whole` if its parent has at most `whole_rows`:
 * for each narrow tile one block then takes all its rows, and first clears that tile's bins, which
 * are still in the cache when it adds to them. route_kernel clears all other bins. */
typedef struct batch_slots {
    histogram_batch batch;
    histogram_pool pool;
    int32_t whole_rows;
    int32_t narrow_start, narrow_end; /* the bins of the narrow tiles */
} batch_slots;

/* gradients.cu */

typedef struct gradient_args {
    scored_rows rows;
    int64_t first_row; /* global */
    tree_plan plan;
    int64_t *exponents;
    growing_tree grown;
    gradient_pair *pairs; /* [rows], or those of the page; NULL to keep none, and list no rows */
    row_places places;
    histogram_pool pool;
    int64_t page_start, page_rows;
} gradient_args;

typedef struct planting_space {
    int64_t exponents[EXPONENT_WORDS];
    gradient_scale scales[2];
} planting_space;

/* These two add to the exponent histogram, and plant_kernel leaves it zero. */
DECLARE_KERNEL(magnitudes_kernel, gradient_args); /* shared: uint32_t[MAGNITUDE_CLASSES] */
DECLARE_KERNEL(exponents_kernel, gradient_args);  /* shared: uint32_t[EXPONENT_WORDS] */
DECLARE_KERNEL(plant_kernel, gradient_args);      /* one block; shared: planting_space */
DECLARE_KERNEL(round_kernel, gradient_args); /* also clears the root's slot; shared: scan_space */
DECLARE_KERNEL(page_pairs_kernel, gradient_args);

/* routing.cu and paging.cu */

typedef struct routing_args {
    growing_tree grown;
    const binned_feature *features;
    bin_matrix matrix;
    row_places places; /* its ids begin with the matrix's first row */
    batch_slots slots; /* that the rows are listed for */
    int32_t *job_rows; /* [jobs], with pages: their counts, then the next place in each list */
} routing_args;

typedef struct expand_args {
    growing_tree grown;
    const binned_feature *features;
    row_places places;
    expansion which;
    bool paged; /* regions are left empty */
} expand_args;

typedef struct leaves_args {
    routing_args routing;
    scored_rows rows;
    int64_t page_start;
    int32_t output;
    int64_t *exponents; /* NULL, or where to count the exponents of the next gradients */
} leaves_args;

DECLARE_KERNEL(expand_kernel, expand_args);     /* one block; shared: scan_space */
DECLARE_KERNEL(route_kernel, routing_args);     /* shared: int32_t[ROUTE_SHARED_NODES] */
DECLARE_KERNEL(add_leaves_kernel, leaves_args); /* shared: uint32_t[EXPONENT_WORDS] */
/* With pages, these take route_kernel's place. The first and last have its shared memory. */
DECLARE_KERNEL(count_page_kernel, routing_args);
DECLARE_KERNEL(place_page_kernel, routing_args); /* one block; shared: scan_space */
DECLARE_KERNEL(list_page_kernel, routing_args);

/* tiles.cu and histogram.cu */

/* A tree's rows as histograms read them; see plan_tile_lanes in gpu/growth.c. */
typedef struct tiled_rows {
    const binned_feature *features; /* the tree's */
    bin_layout lanes;
    bin_matrix matrix;
} tiled_rows;

/* A plane of gradients and one of hessians. In each, the word of a code in a lane is
 * code * 32 + lane, so that every lane has a bank of its own. */
enum { PLANE_WORDS = NARROW_CODES * TILE_BYTES };

typedef struct histogram_planes {
    alignas(16) int32_t words[2 * PLANE_WORDS];
} histogram_planes;

typedef struct histogram_args {
    const tree_state *state;
    tiled_rows rows;
    const gradient_pair *pairs;
    row_places places;
    batch_slots slots;
    int32_t sparse_columns; /* of the grid; each tile has one, and all repeat for a second plane */
    int32_t least_share, node_cost, few_rows; /* as in gpu/runtime/tuning.h */
} histogram_args;

DECLARE_KERNEL(tiles_kernel, tiled_rows);         /* fills the tiles from the columns */
DECLARE_KERNEL(histogram_kernel, histogram_args); /* shared: histogram_planes */

/* scatter.cu */

typedef struct shares_args {
    growing_tree grown;
    histogram_batch batch;
    const binned_feature *all_features;
    int32_t feature_count; /* of those */
    histogram_pool pool;
    feature_scatter shares;
    sum_packing packing;
    int64_t window_words;
    int32_t parts; /* blocks that share a window */
} shares_args;

DECLARE_KERNEL(pack_sums_kernel, shares_args);   /* for all ranks */
DECLARE_KERNEL(unpack_sums_kernel, shares_args); /* for this one */
DECLARE_KERNEL(accept_kernel, shares_args);      /* a thread for each node */

#endif
