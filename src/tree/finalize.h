/* Turns a grown tree, which splits on bins, into a model's tree, which splits on values. */
#ifndef GBT_TREE_FINALIZE_H
#define GBT_TREE_FINALIZE_H

#include "model/model.h"
#include "tree/growing_tree.h"

/* `grown` is in host memory, and `splits` lists its `count` nodes that are split, parents first.
 * Their children are numbered in that order. Fills the nodes and categories of `result`, which the
 * caller frees even after a failure. */
gbt_status finalize_tree(const bin_layout *layout, const growing_tree *grown, const int32_t *splits,
                         int32_t count, tree *result);

#endif
