/* Turns a grown tree, which splits on bins, into a model's tree, which splits on values. */
#ifndef GBT_TREE_HARVEST_H
#define GBT_TREE_HARVEST_H

#include "tree/backend.h"

/* Fills the nodes and categories of `result`, which the caller frees even after a failure. */
gbt_status harvest_tree(const bin_layout *layout, backend *device, tree *result);

#endif
