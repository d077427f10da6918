/* Scores a finished model on a labelled table. */
#ifndef GBT_BOOST_VALIDATE_EVALUATE_H
#define GBT_BOOST_VALIDATE_EVALUATE_H

#include "boost/train/train.h"

/* Uses the rounds that prediction would, and of the settings the metrics and devices. */
gbt_status evaluate(const model *self, const params *settings, const table *data,
                    gbt_evaluation *result);

#endif
