/* Which metrics are measured on which sets after each round, and their measuring. */
#ifndef GBT_BOOST_SCORING_H
#define GBT_BOOST_SCORING_H

#include "boost/sets.h"
#include "tree/backend.h"

typedef struct score_item {
    int32_t set;
    const metric *metric; /* like its name, it lasts only as long as the run */
} score_item;

typedef struct score_plan {
    score_item *items; /* in the order of the log; owned by the sets' arena */
    int32_t count;
    int32_t watched; /* the item that early stopping follows; -1 without early stopping */
} score_plan;

/* Checks the metrics and early stopping, and gives the sets their ROC curves where needed. */
gbt_status plan_scores(const params *settings, const model *start, run_sets *sets,
                       score_plan *plan);

/* Measures one item over all ranks, each of which gets the same value. */
gbt_status measure(const training_job *job, backend *device, const run_sets *sets, score_item item,
                   double *value);

#endif
