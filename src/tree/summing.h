/* Sums histograms over the ranks and has them searched: whole on every rank, or by shares of the
 * features, which sends about half the bytes and divides the search. */
#ifndef GBT_TREE_SUMMING_H
#define GBT_TREE_SUMMING_H

#include "tree/backend.h"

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
