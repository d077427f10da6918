/* Splits a search among ranks. Each receives the sums of a range of features only, searches those,
 * and offers its best split of each node to the others. */
#ifndef GBT_TREE_FEATURE_SCATTER_H
#define GBT_TREE_FEATURE_SCATTER_H

#include "tree/growing_tree.h"

/* Rank r owns the features whose first bin is one of the `step` from r * step on. Its window, the
 * `width` bins from there on, holds all of theirs. The rest of its pool means nothing. */
typedef struct feature_scatter {
    int32_t ranks; /* 0 while every rank gets all sums, in one window of all bins */
    int32_t rank, step, width;
    int32_t list_size;     /* the categories that a candidate has room for */
    int32_t most_jobs;     /* of a scattered batch, that these two have room for: */
    gradient_sum *windows; /* [ranks][jobs of the batch][planes][width] */
    int64_t *candidates;   /* [ranks][nodes of the batch]: each a split, its load and its list */
    bool may_scatter;      /* from the first batch that is large enough on */
    /* Hold the size of any sum of gradients that the tree has yet to send, and of hessians. They
     * are 0 until the host knows them; an asynchronous backend then packs its windows. */
    int32_t g_bits, h_bits;
    int64_t room;       /* of `windows`, in bins */
    int64_t rank_words; /* of the latest batch's windows; a backend that packs them lowers it */
} feature_scatter;

PORTABLE bool owns_feature(const feature_scatter *self, const binned_feature *feature) {
    return !self->ranks ||
           (uint32_t)(feature->first_bin - self->rank * self->step) < (uint32_t)self->step;
}

/* The windows that a batch has for each rank. */
PORTABLE int64_t rank_windows(const histogram_pool *pool, const histogram_batch *batch) {
    return (int64_t)batch->jobs * pool->planes;
}

/* The bins of a rank's window that the pool has. The rest of it is sent as zeros. */
typedef struct bin_range {
    int32_t first, count;
} bin_range;

PORTABLE bin_range window_of(const feature_scatter *self, const histogram_pool *pool,
                             int32_t rank) {
    const int32_t first = (int32_t)min_i64((int64_t)rank * self->step, pool->bins);
    const bin_range window = {first, min_i32(self->width, pool->bins - first)};
    return window;
}

PORTABLE int64_t candidate_words(int32_t list_size) {
    const int64_t alignment = (int64_t)alignof(split);
    return divide_up((int64_t)(sizeof(split) + sizeof(float)) +
                         list_size * (int64_t)sizeof(int32_t),
                     alignment) *
           alignment / (int64_t)sizeof(int64_t);
}

/* `index` is as for node_in_batch. */
PORTABLE split *candidate_of(const feature_scatter *self, const histogram_batch *batch,
                             int32_t rank, int64_t index) {
    return (split *)(self->candidates +
                     (rank * nodes_in_batch(batch) + index) * candidate_words(self->list_size));
}

/* That of the rank's rows in the node, if all ranks may pack; see cpu/histogram/packed.h. */
PORTABLE float *candidate_load(split *candidate) {
    return (float *)(candidate + 1);
}

PORTABLE int32_t *candidate_list(split *candidate) {
    return (int32_t *)(candidate_load(candidate) + 1);
}

/* Settles a node on the best of all candidates. If that needs a list, returns the candidate, and
 * the caller claims `*count` places for take_candidate_list. An aborted gather may leave any bytes
 * in them. */
PORTABLE split *accept_candidate(const feature_scatter *self, const growing_tree *grown,
                                 const binned_feature *features, int32_t feature_count,
                                 const histogram_batch *batch, int64_t index, int32_t *count) {
    const searched_node searched = node_in_batch(grown, batch, index);
    growing_node *node = &grown->nodes[searched.id];
    split *best = candidate_of(self, batch, self->rank, index);
    for (int32_t rank = 0; rank < self->ranks; rank++) {
        split *candidate = candidate_of(self, batch, rank, index);
        if ((uint32_t)candidate->feature < (uint32_t)feature_count &&
            outranks(candidate->score, split_order(candidate), node->split.score,
                     split_order(&node->split))) {
            node->split = *candidate;
            best = candidate;
        }
    }
    settle_node(grown, features, searched.id, searched.slot);
    const binned_feature *feature = &features[node->split.feature];
    if (!node->splits || !feature->categorical)
        return NULL;
    *count = categories_to_list(grown, feature, searched.id);
    *count = max_i32(0, min_i32(*count, self->list_size));
    return best;
}

PORTABLE void take_candidate_list(const growing_tree *grown, int32_t id, split *candidate,
                                  int64_t first, int32_t count) {
    place_list(grown, id, first, count);
    for (int32_t i = 0; i < grown->nodes[id].listed; i++)
        node_list(grown, id)[i] = candidate_list(candidate)[i];
}

#endif
