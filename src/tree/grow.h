/* The one growth loop: a tree by depth, on any backend and any number of ranks. */
#ifndef GBT_TREE_GROW_H
#define GBT_TREE_GROW_H

#include "tree/backend.h"

/* Fills the job's rules and limits, with any arrays in `memory`. Its layout and training set must
 * be in place. `columns` gives the names that constraints may use. */
gbt_status grow_configure(training_job *job, const params *settings, const schema *columns,
                          arena *memory);

/* The fewest nodes that the job's `most_nodes` may be lowered to. A tree that outgrows them fails.
 */
int32_t grow_least_nodes(const training_job *job);

/* Gives the loop its own arrays, for `most_nodes`. */
void grow_allocate(const training_job *job, arena *memory);

/* Takes over the keys that need no new memory: eta, the penalties and the least gain and weight. */
void grow_update_rules(training_job *job, const params *settings);

typedef struct tree_request {
    int32_t round, output, parallel; /* `parallel` counts the output's trees within the round */
    double leaf_scale;               /* multiplies eta */
} tree_request;

/* Lowers the job's nodes and slots to the fewest that any rank has, and has all take the same
 * steps, whatever their devices. All call it before their backends load. */
gbt_status grow_agree(training_job *job);

/* Grows the tree of one output and adds it to the training margins. All ranks get the same tree,
 * which the caller frees even after a failure. */
gbt_status grow_tree(const training_job *job, backend *device, tree_request request, tree *result);

#endif
