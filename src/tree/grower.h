/* What one rank's growth loop keeps on the host from tree to tree. */
#ifndef GBT_TREE_GROWER_H
#define GBT_TREE_GROWER_H

#include "tree/best_first.h"
#include "tree/grow.h"

typedef struct grower {
    uint64_t seed;
    double subsample;
    bool by_gradient;
    column_sampler columns;
    bin_layout features; /* the current tree's, if it doesn't have all */

    bool limits_leaves;
    best_first order;

    tree_state state;
    growing_tree copy; /* of the backend's, as far as it has been read */
    int32_t *splits;   /* [capacity / 2] */
} grower;

/* Decides the tree's rows and features, and hands the plan to the backend. */
gbt_status plan_tree(const training_job *job, backend *device, tree_request request);

#endif
