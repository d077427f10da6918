/* The boosting loop, and the ranks that compute its rounds. */
#ifndef GBT_BOOST_TRAIN_TRAINER_H
#define GBT_BOOST_TRAIN_TRAINER_H

#include <pthread.h>

#include "boost/train/run.h"

/* dropout.c: dropout (DART): which trees a round leaves out, and what each tree weighs afterwards.
 * During training the model's leaves stay as they were grown, and their later shrinking is kept
 * here. */

typedef struct tree_weight {
    double at_birth;   /* already in its leaves; 1 for a tree of the input model */
    double scale;      /* still to be applied to them */
    double best_scale; /* the scale after best round number `best`; see dropout.bests */
    int64_t best;
} tree_weight;

/* Start from {0}. */
typedef struct dropout {
    tree_weight *weights; /* [tree_count], as in the model */
    int64_t tree_count, capacity;
    int64_t bests; /* rounds so far. A tree saves its scale when that first changes after one. */
    /* A binary heap of sums, whose last `leaves` are the trees' weights, and then zeros. */
    double *sums;
    int64_t leaves;
    int64_t scanned; /* trees that choices have gone through one by one, for the tests */

    /* The coming round's choice. Each array is [count], and all but the first are in `memory`. */
    int64_t count, chosen_capacity;
    int64_t *chosen;
    tree *trees; /* which borrow the model's nodes */
    /* Factors for their leaves, which take them out of margins, put them back with their new
     * weight, and change the old weight into the new. */
    float *removal, *comeback, *correction;
    double kept_share, new_weight; /* of their weight; and that of the round's own trees */
    arena memory;
} dropout;

static inline bool uses_dropout(const params *settings) {
    return settings->rate_drop > 0 || settings->one_drop;
}

/* Makes room, so that adopting up to that many trees can't fail. */
gbt_status dropout_reserve(dropout *self, int64_t trees);

/* Gives the model's trees that have no weight yet this one. */
gbt_status dropout_adopt(dropout *self, const model *grown, double weight);

/* Chooses among the adopted trees, and fills `removal`. */
gbt_status dropout_choose(dropout *self, const model *grown, const params *settings, int32_t round);

/* Fills the rest of the choice, which depends on eta. */
void dropout_normalize(dropout *self, const params *settings);

/* Makes the new weights last, once the round has succeeded. */
void dropout_settle(dropout *self);

/* Remembers the weights as those of the best round. */
void dropout_note_best(dropout *self);

/* Multiplies the leaves of `result`, which is the model or its start, by their scales. */
void dropout_fold(const dropout *self, bool as_at_best, model *result);

void dropout_free(dropout *self);

/* rank_loop.c: one rank's share of boosting. All ranks take each step together. */

/* Start from {0}, and don't move it. */
typedef struct rank {
    const training_run *run;
    training_job job;
    bin_matrix matrix; /* on a GPU, only until the first round */
    backend *device;
    tree *trees;        /* [tree_count]: the latest round's, unless they were taken */
    int64_t tree_count; /* of a round */
    tree_store finished;
    double *scores; /* [run->scores.count] */
    void *staging;  /* NULL, or room for a set's margins or gradients on their way */
    arena memory;
} rank;

/* A step that the trainer has each rank take, on that rank's thread. */
typedef gbt_status rank_visitor(rank *own, void *context);

/* Fits the job to the memory, bins the rank's rows and loads its backend. Only `job.comm` is set so
 * far, and `context` is the training_run. Close it even after a failure. */
gbt_status rank_open(rank *self, void *context);

/* Returns `outcome`, the rank's result so far, or else that of closing. */
gbt_status rank_close(rank *self, gbt_status outcome);

/* Gives the rank's training rows `first` to `end`: a view if the table has bins; or else they are
 * made now, `paged` as in bin_request. The caller frees `matrix` even after a failure. */
gbt_status rank_bin_rows(const rank *self, const bin_layout *layout, int64_t first, int64_t end,
                         bool paged, bin_matrix *matrix);

/* Takes over the keys that may change between rounds. The rank must be at rest. */
void rank_update_rules(rank *self);

/* Takes the trees that the dropout in `context` has chosen out of the training margins. */
gbt_status rank_drop_trees(rank *self, void *context);

/* Grows a round's trees from the gradients that are ready, and brings every margin up to date,
 * with the dropped trees back in. */
gbt_status rank_grow_round(rank *self, int32_t round, const dropout *dropped,
                           bool own_gradients /* the objective's, not the caller's */);

/* loss_runner.c: the series of passes that give gradients and metrics. */

/* Makes the training set's gradients ready for the trees of `round`, from its margins. */
gbt_status prepare_gradients(const rank *self, int32_t round);

/* Fills `scores` over all ranks, each of which gets the same values. */
gbt_status rank_score(rank *self, void *unused);

/* budget.c: fits a rank's job to the memory that it may take, on the host and on its GPU. */

/* What a table holds in memory: its annotations, and its floats or bins unless they are paged. */
int64_t table_bytes(const table *self);

/* Sets the job's nodes, walks, slots and pages, and says whether its bins are to be `mapped` from a
 * file. If nothing fits, it fails with the need and the ways to lower it. The device is open, not
 * loaded, and has `unused` bytes of its own. The rank's rows will be binned as `binned`. */
gbt_status budget_fit(rank *own, int64_t unused, const bin_layout *binned, bool *mapped);

/* caller_rows.c: carries margins from the ranks to the calling program, and its gradients to them.
 * The caller's arrays are [rows][outputs] over the rows that it gave, though training leaves out
 * those of weight 0. */

typedef struct caller_gradients {
    const float *gradients, *hessians;
} caller_gradients;

typedef struct caller_margins {
    int32_t set;
    float *values;
} caller_margins;

/* Refuses a run whose training rows the caller can't tell. */
gbt_status check_training_rows(const training_run *run);

/* Refuses values that aren't finite, and negative hessians. */
gbt_status check_gradients(const training_run *run, caller_gradients given);

/* Each handles the rank's own rows. A row that training left out isn't written. */
gbt_status fetch_margins(rank *self, void *context); /* which is a caller_margins */
gbt_status send_gradients(rank *self, caller_gradients given);

/* trainer.c: the boosting loop, a round at a time. The calling thread keeps the model and takes
 * every decision; the ranks compute. Training, cross-validation, evaluation and a caller's own loop
 * all go through here, in IEEE's default float mode. */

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
    int32_t rounds;       /* beyond the input model's */
    int32_t replayed;     /* of those */
    bool interrupted;     /* by the callback */
    bool given_gradients; /* the caller gave those of the latest round */
    bool explained;       /* why no tree could split */
    double started, boost_started;
    /* NULL, or held while the model changes, for another thread that calls trainer_save_model. */
    pthread_mutex_t *model_lock;
} trainer;

/* Refuses `effort` for `user`, which trains the rounds of num_round. */
gbt_status check_rounds_given(const params *settings, const char *user);

/* Refuses keys that contradict each other or the input model. */
gbt_status check_request(const train_request *request);

/* The request and all that it points to but the input model must outlive the trainer. Free it even
 * after a failure. */
gbt_status trainer_open(trainer *self, const train_request *request);
void trainer_free(trainer *self);

/* Adds a round. `given` is NULL for the objective's own gradients. If the ranks fail, the trainer
 * keeps the earlier rounds and can add no more. */
gbt_status trainer_boost(trainer *self, const caller_gradients *given);

/* Adds a round that another run has trained, whose trees and scores the caller has put into
 * ranks[0]. The margins stay as they are, so set them before the next round is trained. */
gbt_status trainer_replay(trainer *self);

/* Calls `visit` on each of this worker's ranks. */
gbt_status trainer_visit(trainer *self, rank_visitor *visit, void *context);

/* Whether any tree beyond the input model's has a split. */
bool trainer_has_split(const trainer *self);

/* Collective: if there are such trees and none has, tells `on_note` what prevented it, but only
 * once. That may be NULL. */
gbt_status trainer_explain_no_split(trainer *self, gbt_line_callback *on_note, void *context);

/* Collective: after a round, makes one worker's interruption that of all. */
gbt_status trainer_share_stop(trainer *self);

/* Ends a collective call as comm_conclude does. Among workers any failure ends the ranks. */
gbt_status trainer_conclude(trainer *self, gbt_status status, const char *step);

/* Whether num_round or early stopping says to stop. */
bool trainer_is_complete(const trainer *self);

/* Whether they, the callback or a failure of the ranks do. */
bool trainer_is_done(const trainer *self);

/* The rows of a set, as this worker gave it. */
int64_t trainer_set_rows(const trainer *self, int32_t set);

/* Writes a set's [rows][outputs] margins. Those of the training set lack the trees that the coming
 * round drops, and are 0 for rows of weight zero. */
gbt_status trainer_margins(trainer *self, int32_t set, float *margins);

/* Gives early stopping the caller's score of the last round. */
gbt_status trainer_note_score(trainer *self, double score);

/* Changes a key of `settings`, which are the request's, or refuses one that would have no effect.
 */
gbt_status trainer_set(trainer *self, params *settings, const char *key, const char *value);

/* Saves the model as it is now, in most cases without a copy. */
gbt_status trainer_save_model(const trainer *self, const char *path);

/* Each gives that model; the caller frees it even after a failure. After the last two only
 * trainer_free may follow. */
gbt_status trainer_copy_model(const trainer *self, model *result);
void trainer_take_model(trainer *self, model *result);
gbt_status trainer_finish(trainer *self, model *result, gbt_training_summary *summary);

#endif
