/* What one rank's growth loop keeps on the host from tree to tree. */
#ifndef GBT_TREE_GROWER_H
#define GBT_TREE_GROWER_H

#include "tree/backend.h"

/* best_first.c: chooses the splits of a tree that has a limit on its leaves.
 *
 * The result is that of splitting one leaf at a time, always the best. But a step for each leaf
 * would cost as many passes and allreduces. So whenever the best leaf's children aren't known yet,
 * the leaves that look likely to follow are expanded along with it. Those that never get their turn
 * are cut off again at the end. */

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

/* refit.c: finds the best weights for a grown tree's leaves. */

typedef struct refitted_node {
    double weight;
    double cover; /* the weights of its rows */
    weight_bounds bounds;
} refitted_node;

typedef struct refitting {
    struct bracket *brackets; /* [leaves] */
    float *trials;            /* as in refit_room */
    int64_t *sums;
    refitted_node *nodes; /* by their ids in the grown tree */
} refitting;

void refit_allocate(const training_job *job, arena *memory, refitting *self);

/* Takes the place of add_leaves, for a tree that has arrived in the stream's copy. `splits` is as
 * for finalize_tree. Sets the values of the copy's nodes, and fills `nodes`. */
gbt_status refit_leaves(const tree_stream *stream, round_request request, const int32_t *splits,
                        int32_t count);

typedef struct grower {
    uint64_t seed;
    double subsample;
    bool by_gradient;
    column_sampler columns;
    bin_layout features; /* the latest tree's, if it doesn't have all */

    best_first order; /* without its arrays, which each stream has */

    tree_stream streams[MOST_STREAMS];
    bool ran_ahead;   /* the coming round's root has been built */
    int32_t *splits;  /* [most_nodes / 2] */
    int32_t *numbers; /* [most_nodes]: of the nodes in the finished tree */
    refitting refit;
} grower;

/* Decides the rows and features of the round's tree `index`, and hands the plan to the backend. */
gbt_status plan_tree(const training_job *job, backend *device, round_request request,
                     int64_t index);

/* grow.c: searches the root of an output's tree, and reads it. The margins stay as they are. */
gbt_status grow_root(const training_job *job, backend *device, int32_t round, int32_t output,
                     tree_state *state, growing_node *root);

/* finalize.c: turns a grown tree, which splits on bins, into a model's tree, which splits on
 * values. */

/* `grown` is in host memory, and `splits` lists its `count` nodes that are split, parents first.
 * Their children are numbered in that order. Fills the nodes and categories of `result`, which the
 * caller frees even after a failure. `refitted` may be NULL. */
gbt_status finalize_tree(const training_job *job, const growing_tree *grown, const int32_t *splits,
                         int32_t count, const refitted_node *refitted, tree *result);

/* constraints.c: reads monotone_constraints and interaction_constraints. */

/* Fills `result` for the features of `layout`, with its arrays in `memory`. */
gbt_status constraints_read(const params *settings, const schema *columns, const int32_t *origins,
                            const bin_layout *layout, arena *memory, constraints *result);

/* summing.c: sums histograms over the ranks and has them searched: whole on every rank, or by
 * shares of the features, which sends about half the bytes and divides the search. */

/* Gives `shares` their buffers for the job's slots, if its trees may need any. */
void summing_allocate(const training_job *job, backend_memory memory, feature_scatter *shares);

/* Chooses the way for a tree on `features`. */
void summing_plan(const training_job *job, const bin_layout *features, feature_scatter *shares);

/* Whether so many histograms would travel packed, were summing_bound called first. */
bool summing_wants_bounds(const training_job *job, const backend *device, int64_t jobs);

/* Bounds the tree's later sums by the leaves of `copy`, which has the state and all nodes. */
void summing_bound(backend *device, const growing_tree *copy);

/* From a batch's own histograms to its settled nodes. */
gbt_status sum_and_search(const training_job *job, backend *device, const histogram_batch *batch);

/* The most histograms that this rank wants in a batch. Those of several CPU ranks then stay in the
 * cache from building to searching, and a lone one's last level touches little of the pool. Where
 * a batch costs a pass over all rows, as on a GPU, it is INT32_MAX. */
int32_t summing_batch_jobs(const training_job *job);

/* The batches that a level of so many histograms is best cut into, for each to be summed while the
 * next is built; 1 if that doesn't pay. */
int32_t summing_overlaps(const training_job *job, const backend *device, int32_t jobs);

#endif
