/* Sums histograms over the ranks and has them searched: whole on every rank, or by shares of the
 * features, which sends about half the bytes and divides the search. */
#ifndef GBT_TREE_SUMMING_H
#define GBT_TREE_SUMMING_H

#include "tree/backend.h"

/* Gives `shares` their buffers for the job's slots, if its trees may need any. */
void summing_allocate(const training_job *job, backend_memory memory, feature_shares *shares);

/* Chooses the way for a tree on `features`. */
void summing_plan(const training_job *job, const bin_layout *features, feature_shares *shares);

/* From a batch's own histograms to its settled nodes. */
gbt_status sum_and_search(const training_job *job, backend *device, const histogram_batch *batch);

/* The most histograms that this rank wants in a batch. Those of several CPU ranks then stay in the
 * cache from building to searching, and a lone one's last level touches little of the pool. Where
 * a batch costs a pass over all rows, as on a GPU, it is INT32_MAX. */
int32_t summing_batch_jobs(const training_job *job);

#endif
