/* The boosting loop, a round at a time. The calling thread keeps the model and takes every
 * decision; the ranks compute. Training, cross-validation, evaluation and a host's own loop all go
 * through here, in IEEE's default float mode. */
#ifndef GBT_BOOST_TRAIN_TRAINER_H
#define GBT_BOOST_TRAIN_TRAINER_H

#include "boost/train/caller_rows.h"
#include "boost/train/early_stopping.h"
#include "boost/train/rank_threads.h"

/* Don't move it. One thread at a time may use it. */
typedef struct trainer {
    training_run run;
    model grown;                /* every round so far, without dropout's scales */
    rank_threads *rank_threads; /* NULL once the ranks have ended */
    rank *ranks;                /* [run.plan.ranks] */
    dropout dropout;
    bool dropped;        /* the coming round's choice is out of the training margins */
    gbt_score *scores;   /* [score_count], after the last round of `grown` */
    int32_t score_count; /* 0 until they are measured */
    best_round best;
    int32_t rounds;   /* beyond the input model's */
    int32_t replayed; /* of those */
    bool interrupted; /* by the callback */
    double started, boost_started;
} trainer;

/* The request and all that it points to but the input model must outlive the trainer. Free it even
 * after a failure. */
gbt_status trainer_open(trainer *self, const train_request *request);
void trainer_free(trainer *self);

/* Adds a round. `given` is NULL for the objective's own gradients. If the ranks fail, the trainer
 * keeps the earlier rounds and can add no more. */
gbt_status trainer_boost(trainer *self, const host_gradients *given);

/* Adds a round that another run has trained, whose trees and scores the caller has put into
 * ranks[0]. The margins stay as they are, so set them before the next round is trained. */
gbt_status trainer_replay(trainer *self);

/* Calls `visit` on each of this host's ranks, on that rank's thread. */
typedef gbt_status rank_visitor(rank *own, void *context);
gbt_status trainer_visit(trainer *self, rank_visitor *visit, void *context);

/* Collective: after a round, makes one host's interruption that of all. */
gbt_status trainer_share_stop(trainer *self);

/* Ends a collective call as comm_conclude does. Among workers any failure ends the ranks. */
gbt_status trainer_conclude(trainer *self, gbt_status status, const char *step);

/* Whether num_round or early stopping says to stop. */
bool trainer_is_complete(const trainer *self);

/* Whether they, the callback or a failure of the ranks do. */
bool trainer_is_done(const trainer *self);

/* The rows of a set, as this host gave it. */
int64_t trainer_set_rows(const trainer *self, int32_t set);

/* Writes a set's [rows][outputs] margins. Those of the training set lack the trees that the coming
 * round drops, and are 0 for rows of weight zero. */
gbt_status trainer_margins(trainer *self, int32_t set, float *margins);

/* Gives early stopping the host's score of the last round. */
gbt_status trainer_note_score(trainer *self, double score);

/* Changes a key of `settings`, which are the request's, or refuses one that would have no effect.
 */
gbt_status trainer_set(trainer *self, params *settings, const char *key, const char *value);

/* Each gives the model as it would be saved now; the caller frees it even after a failure. After
 * trainer_finish only trainer_free may follow. */
gbt_status trainer_copy_model(const trainer *self, model *result);
gbt_status trainer_finish(trainer *self, model *result, gbt_training_summary *summary);

#endif
