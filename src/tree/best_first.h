/* Chooses the splits of a tree that has a limit on its leaves.
 *
 * The result is that of splitting one leaf at a time, always the best. But a step for each leaf
 * would cost as many passes and allreduces. So whenever the best leaf's children aren't known yet,
 * the leaves that look likely to follow are expanded along with it. Those that never get their turn
 * are cut off again at the end. */
#ifndef GBT_TREE_BEST_FIRST_H
#define GBT_TREE_BEST_FIRST_H

#include "base/memory.h"
#include "tree/growing_tree.h"

typedef struct waiting_leaf {
    double gain;
    int32_t number; /* in the finished tree, which breaks ties */
    int32_t node;
} waiting_leaf;

typedef struct leaf_queue {
    waiting_leaf *heap; /* [most_splits + 1] */
    int32_t count;
    int32_t splits; /* taken from it so far */
} leaf_queue;

typedef struct best_first {
    int32_t most_splits, max_depth;
    bool by_gain; /* else by number: level by level, from the left */
    leaf_queue queue, preview;
    int32_t deferred; /* taken nodes that are left unexpanded until the end */
    int32_t *taken;   /* [most_splits]: the nodes that are split, in their order */
    int32_t *chosen;  /* [most_splits]: the nodes to expand next */
} best_first;

/* No more nodes than this many times most_splits are ever expanded. */
enum { EXPANSIONS_PER_SPLIT = 2 };

void best_first_allocate(best_first *self, arena *memory);

/* `grown` is a copy in host memory, in which each node is settled. Up to most_splits of them may
 * have been expanded before the start. */
void best_first_start(best_first *self, const growing_tree *grown);

/* Fills `chosen` and returns their number. `last` says that they are the final ones, whose children
 * need no search. */
int32_t best_first_choose(best_first *self, const growing_tree *grown, bool *last);

/* Gives the nodes below each leaf of the finished tree that leaf's value. True if there are any. */
bool best_first_prune(const best_first *self, const growing_tree *grown);

#endif
