/* Checks that all workers were asked for the same training. */
#ifndef GBT_BOOST_TRAIN_AGREEMENT_H
#define GBT_BOOST_TRAIN_AGREEMENT_H

#include "boost/train/train.h"

/* Of all that bears on a model's margins; `self` may be NULL. */
uint64_t model_digest(const model *self);

/* Fails on all workers, naming a rank and what it has that differs: a key, the input model, the
 * validation sets' names or the cuts of binned data. */
gbt_status workers_agree(const train_request *request);

#endif
