/* Cross-validation and evaluation. */
#ifndef GBT_BOOST_VALIDATE_VALIDATE_H
#define GBT_BOOST_VALIDATE_VALIDATE_H

#include "boost/train/run.h"

/* cross_validation.c: cross-validation: a trainer for each fold, all advancing round by round. */

typedef struct folds_request {
    const params *params; /* the folds take the place of valid_fraction and early_stopping_set */
    const table *data;
    gbt_folds_callback *on_round; /* may be NULL */
    void *context;
    gbt_history *history;       /* NULL, or an empty one to fill */
    gbt_line_callback *on_note; /* may be NULL */
} folds_request;

gbt_status cross_validate(const folds_request *request, gbt_folds_summary *summary);

/* evaluate.c: scores a finished model on a labelled table. */

/* Uses the rounds that prediction would, and of the settings the metrics and devices. */
gbt_status evaluate(const model *self, const params *settings, const table *data,
                    gbt_evaluation *result);

#endif
