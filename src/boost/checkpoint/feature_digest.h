/* Digests of a run's features as its trees see them: each value stands for its bin. They are sums
 * over rows, so that neither ranks nor the way in which rows or bins are stored can matter. */
#ifndef GBT_BOOST_CHECKPOINT_FEATURE_DIGEST_H
#define GBT_BOOST_CHECKPOINT_FEATURE_DIGEST_H

#include "boost/train/trainer.h"

/* Collective. `digests` is [sets]. With an input model each covers the margins that it gives. */
gbt_status digest_features(trainer *loop, uint64_t *digests);

#endif
