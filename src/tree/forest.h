/* Prepares a model's trees for prediction. */
#ifndef GBT_TREE_FOREST_H
#define GBT_TREE_FOREST_H

#include "base/memory.h"
#include "data/feature_index.h"
#include "tree/flat_trees.h"
#include "tree/model.h"

typedef struct forest {
    flat_trees flat;
    feature_index used; /* owns flat.features */
    arena memory;
} forest;

/* The caller frees `self` even after a failure. */
gbt_status forest_build(forest *self, const tree *trees, int64_t count);
void forest_free(forest *self);

#endif
