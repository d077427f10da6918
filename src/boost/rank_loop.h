/* The boosting loop, as each rank runs it. */
#ifndef GBT_BOOST_RANK_LOOP_H
#define GBT_BOOST_RANK_LOOP_H

#include "boost/run.h"

/* A rank_main, whose context is a training_run. */
gbt_status boost_on_rank(void *context, communicator *comm);

#endif
