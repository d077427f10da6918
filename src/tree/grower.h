/* What one rank's growth loop keeps on the host from tree to tree. */
#ifndef GBT_TREE_GROWER_H
#define GBT_TREE_GROWER_H

#include "tree/best_first.h"
#include "tree/grow.h"

/* The newest level, as the host knows it. */
typedef struct level {
    int32_t nodes; /* or a bound on them; 0 when the tree is complete */
    int32_t end;   /* the tree's nodes with them, or likewise a bound */
    int32_t depth; /* the levels before it */
    bool subtract;
    int64_t slots_used; /* by the levels so far; above the pool's size once any were overwritten */
} level;

/* The host's side of one stream of the backend, and of the tree that is growing on it. */
typedef struct tree_stream {
    const training_job *job;
    backend *device;
    int64_t tree; /* among the round's; -1 if the stream is idle */
    level newest;
    best_first order;
    bool previewed; /* the nodes so far have been posted, to bound the sums of later levels */
    bool sparse;    /* the last tree had under a quarter of the nodes that it could */
    int32_t seen;   /* the nodes that it has chosen among so far */
    tree_state state;
    growing_tree copy; /* of the backend's, as far as it has been read */
} tree_stream;

typedef struct grower {
    uint64_t seed;
    double subsample;
    bool by_gradient;
    column_sampler columns;
    bin_layout features; /* the latest tree's, if it doesn't have all */

    best_first order; /* without its arrays, which each stream has */

    tree_stream streams[MOST_STREAMS];
    bool ran_ahead;  /* the coming round's root has been built */
    int32_t *splits; /* [capacity / 2] */
} grower;

typedef struct tree_request {
    int32_t round, output, parallel; /* `parallel` counts the output's trees within the round */
    double leaf_scale;               /* multiplies eta */
} tree_request;

/* Decides the tree's rows and features, and hands the plan to the backend. */
gbt_status plan_tree(const training_job *job, backend *device, tree_request request);

#endif
