/* One rank's share of boosting. All ranks take each step together. */
#ifndef GBT_BOOST_TRAIN_RANK_LOOP_H
#define GBT_BOOST_TRAIN_RANK_LOOP_H

#include "boost/train/dropout.h"
#include "boost/train/run.h"

/* Start from {0}, and don't move it. */
typedef struct rank {
    const training_run *run;
    training_job job;
    bin_matrix matrix; /* on a GPU, only until the first round */
    backend *device;
    tree *trees;        /* [tree_count]: the latest round's, unless they were taken */
    int64_t tree_count; /* of a round */
    gbt_score *scores;  /* [run->scores.count] */
    void *staging;      /* NULL, or room for a set's margins or gradients on their way */
    arena memory;
} rank;

/* Fits the job to the memory, bins the rank's rows and loads its backend. Close it even after a
 * failure. */
gbt_status rank_open(rank *self, const training_run *run, communicator *comm);

/* Returns `outcome`, the rank's result so far, or else that of closing. */
gbt_status rank_close(rank *self, gbt_status outcome);

/* Takes over the keys that may change between rounds. The rank must be at rest. */
void rank_update_rules(rank *self);

/* Takes the chosen trees out of the training margins. */
gbt_status rank_drop_trees(const rank *self, const dropout *dropped);

/* Grows a round's trees from the gradients that are ready, and brings every margin up to date,
 * with the dropped trees back in. */
gbt_status rank_grow_round(rank *self, int32_t round, const dropout *dropped);

/* Fills `scores`. */
gbt_status rank_score(rank *self);

#endif
