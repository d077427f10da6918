/* Cross-validation: a trainer for each fold, all advancing round by round. */
#ifndef GBT_BOOST_VALIDATE_CROSS_VALIDATION_H
#define GBT_BOOST_VALIDATE_CROSS_VALIDATION_H

#include "boost/train/early_stopping.h"
#include "boost/train/train.h"

/* Like round_callback, with each score's mean over the folds and its standard deviation. The
 * held-out rows are the set "test". */
typedef bool folds_callback(void *context, int32_t round, const gbt_score *means,
                            const double *deviations, int32_t count);

typedef struct folds_request {
    const params *params; /* the folds take the place of valid_fraction and early_stopping_set */
    const table *data;
    folds_callback *on_round; /* may be NULL */
    void *context;
} folds_request;

typedef struct folds_summary {
    int32_t rounds, ranks;
    best_round best; /* by the mean */
    double best_deviation;
    double bin_seconds, boost_seconds;
} folds_summary;

gbt_status cross_validate(const folds_request *request, folds_summary *summary);

#endif
