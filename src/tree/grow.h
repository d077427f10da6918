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

/* Gives the loop its own arrays, for `most_nodes` and `streams`. */
void grow_allocate(const training_job *job, arena *memory);

/* Takes over the keys that need no new memory: eta, the penalties and the least gain and weight. */
void grow_update_rules(training_job *job, const params *settings);

/* Lowers the job's nodes, slots and streams to the fewest that any rank has, and has all take the
 * same steps, whatever their devices. All call it before their backends load. */
gbt_status grow_agree(training_job *job);

typedef struct round_request {
    int32_t round;
    int32_t parallel_trees; /* of each output */
    double leaf_scale;      /* multiplies eta */
    /* The next round is likely to come. Where gradients_follow_margins, it may then be begun, so
     * the training margins must stay as this one leaves them. */
    bool followed;
} round_request;

/* Grows the [outputs][parallel_trees] trees of a round, and adds them to the training margins. All
 * ranks get the same trees. They start out empty, and the caller frees them even after a failure.
 */
gbt_status grow_round(const training_job *job, backend *device, round_request request, tree *trees);

#endif
