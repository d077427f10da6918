/* Cross-validation: a trainer for each fold, all advancing round by round. */
#ifndef GBT_BOOST_VALIDATE_CROSS_VALIDATION_H
#define GBT_BOOST_VALIDATE_CROSS_VALIDATION_H

#include "boost/train/train.h"

typedef struct folds_request {
    const params *params; /* the folds take the place of valid_fraction and early_stopping_set */
    const table *data;
    gbt_folds_callback *on_round; /* may be NULL */
    void *context;
    gbt_history *history; /* NULL, or an empty one to fill */
} folds_request;

gbt_status cross_validate(const folds_request *request, gbt_folds_summary *summary);

#endif
