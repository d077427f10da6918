/* A training run as it is prepared once, before its ranks start. */
#ifndef GBT_BOOST_TRAIN_RUN_H
#define GBT_BOOST_TRAIN_RUN_H

#include "boost/ranks.h"
#include "boost/train/early_stopping.h"
#include "boost/train/gpu_input.h"
#include "boost/validate/scoring.h"

/* What the ranks of a run share. They only read it, but for the last part, which is rank 0's. */
typedef struct training_run {
    const train_request *request;
    rank_plan plan;
    run_sets sets;
    score_plan scores;
    bin_layout layout; /* the request's, the binned table's, or else: */
    bin_layout own_layout;
    gpu_input input; /* until the ranks have their bins */
    objective_id objective;
    int32_t outputs, first_round;
    float *base_margins;

    model *result;
    best_round best;
    int32_t rounds;
    double boost_started;
} training_run;

/* Fills the run, and its result up to the first new round, from its request. Free it even after a
 * failure. */
gbt_status run_prepare(training_run *run);
void run_free(training_run *run);

/* The calling rank's shards of the run's sets, in `memory`. */
gbt_status run_loss_job(const training_run *run, const communicator *comm, arena *memory,
                        loss_job *job);

/* The bins of a rank's shard of the training set: a view if the table has them, or else made now,
 * `paged` as in bin_request. `layout` is the run's, perhaps without its tiles. The caller frees
 * `matrix` even after a failure. */
gbt_status run_bin_rows(const training_run *run, const bin_layout *layout, const shard *own,
                        int threads, bool paged, bin_matrix *matrix);

/* Makes the training set's gradients ready for the trees of `round`, from its margins as they are.
 */
gbt_status prepare_gradients(const training_job *job, backend *device, const training_run *run,
                             int32_t round);

#endif
