/* The part of the backend table that walks rows through finished trees. */
#ifndef GBT_TREE_PREDICTION_STEPS_H
#define GBT_TREE_PREDICTION_STEPS_H

#include "tree/forest.h"
#include "tree/placement.h"

struct backend;

typedef struct prediction_job {
    placement place;
    const forest *forest;
    objective_id objective;
    int32_t outputs;
    const float *base_margins; /* [outputs] */
    bool margins;              /* leave them untransformed */
    feature_rows rows;
    float *result; /* [rows.count][outputs] */
} prediction_job;

/* The most that one call of add_trees may bring, which a backend makes room for when it opens. */
typedef struct walk_limits {
    int32_t first_set; /* 0 if trees are walked on the training set too; else 1 */
    int64_t trees, nodes, words, features;
} walk_limits;

typedef struct prediction_ops {
    /* Adds trees to the margins of the sets from `first_set` up to `end_set`. */
    gbt_status (*add_trees)(struct backend *self, const forest *trees, int32_t first_set,
                            int32_t end_set);

    /* Stands alone: needs no open backend. */
    gbt_status (*predict)(const prediction_job *job);
} prediction_ops;

#endif
