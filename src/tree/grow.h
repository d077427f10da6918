/* The one growth loop: a tree by depth, on any backend and any number of ranks. */
#ifndef GBT_TREE_GROW_H
#define GBT_TREE_GROW_H

#include "tree/backend.h"

/* Fills the job's rules and limits. Its layout and training set must be in place. */
void grow_configure(training_job *job, const params *settings);

/* Lowers the backend's slots to the fewest that any rank has. All ranks call it once. */
gbt_status grow_agree_on_pool(const training_job *job, backend *device);

/* Grows the tree of one output and adds it to the training margins. All ranks get the same tree,
 * which the caller frees even after a failure. */
gbt_status grow_tree(const training_job *job, backend *device, int32_t output, tree *result);

#endif
