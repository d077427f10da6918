/* Which metrics are measured on which sets after each round, and their measuring. */
#ifndef GBT_BOOST_VALIDATE_SCORING_H
#define GBT_BOOST_VALIDATE_SCORING_H

#include "boost/train/sets.h"
#include "tree/backend.h"

/* What a metric is a mean over. */
typedef enum score_scope { OVER_ROWS, OVER_CURVES, OVER_QUERIES, OVER_EVENTS } score_scope;

typedef struct score_item {
    int32_t set;
    const metric *metric; /* like its name, it lasts only as long as the run */
    score_scope over;
    double divisor; /* the weight or the number of the queries or events */
} score_item;

typedef struct score_plan {
    score_item *items; /* in the order of the log; owned by the sets' arena */
    int32_t count;
    int32_t watched; /* the item that early stopping follows; -1 if it follows none */
} score_plan;

/* Checks the metrics and early stopping, and gives the sets the curves and orders that they need.
 */
gbt_status plan_scores(const train_request *request, const model *start, run_sets *sets,
                       score_plan *plan);

/* Measures one item over all ranks, each of which gets the same value. */
gbt_status measure(const training_job *job, backend *device, const run_sets *sets, score_item item,
                   double *value);

#endif
