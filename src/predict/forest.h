/* Prepares a model's trees for prediction. */
#ifndef GBT_PREDICT_FOREST_H
#define GBT_PREDICT_FOREST_H

#include "base/memory.h"
#include "data/feature_index.h"
#include "model/model.h"
#include "predict/bitmask/plan.h"

typedef struct forest {
    flat_trees flat;
    feature_index used; /* owns flat.features */
    struct kept_bitmask *bitmask;
    arena memory;
} forest;

/* Any trees will do: each adds to its own output, in the order given. `scales` is NULL, or has a
 * factor for each tree's leaves. The caller frees `self` even after a failure. */
gbt_status forest_build(forest *self, const tree *trees, int64_t count, const float *scales);
void forest_free(forest *self);

/* The plan for all trees, which the first call makes and any thread may ask for; NULL if memory ran
 * out. `self` may be a copy whose flat trees are a range of them, and `trees` receives that range.
 */
const bitmask_plan *forest_bitmask(const forest *self, const bitmask_tree **trees);

/* The most that one call of add_trees may bring, which a backend makes room for when it opens. */
typedef struct walk_limits {
    int32_t first_set; /* 0 if trees are walked on the training set too; else 1 */
    int64_t trees, nodes, words, features;
} walk_limits;

/* Room for `trees` trees of a training job, each with up to `most_nodes` nodes that list up to
 * `list_size` categories and test any of `features` features. */
walk_limits walk_limits_for(int32_t first_set, int64_t trees, int64_t most_nodes, int32_t list_size,
                            int32_t features);

#endif
