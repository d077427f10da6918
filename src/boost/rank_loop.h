/* The boosting loop, as each rank runs it. */
#ifndef GBT_BOOST_RANK_LOOP_H
#define GBT_BOOST_RANK_LOOP_H

#include "boost/early_stopping.h"
#include "boost/ranks.h"
#include "boost/scoring.h"

/* What the ranks of a run share. They only read it, but for the last part, which is rank 0's. */
typedef struct training_run {
    const train_request *request;
    rank_plan plan;
    run_sets sets;
    score_plan scores;
    bin_layout layout;
    objective_id objective;
    int32_t outputs, first_round;
    float *base_margins;

    model *result;
    best_round best;
    int32_t rounds;
    double boost_started;
} training_run;

/* A rank_main, whose context is a training_run. */
gbt_status boost_on_rank(void *context, communicator *comm);

#endif
