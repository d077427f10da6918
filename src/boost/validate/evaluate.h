/* Scores a finished model on a labelled table. */
#ifndef GBT_BOOST_VALIDATE_EVALUATE_H
#define GBT_BOOST_VALIDATE_EVALUATE_H

#include "boost/train/train.h"

/* Uses the rounds that prediction would, and of the settings the metrics and devices. `on_scores`
 * is called once. */
gbt_status evaluate(const model *self, const params *settings, const table *data,
                    round_callback *on_scores, void *context);

#endif
