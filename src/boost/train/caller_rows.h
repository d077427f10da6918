/* Carries margins from the ranks to the calling program, and its gradients to them. The host's
 * arrays are [rows][outputs] over the rows that it gave, though training leaves out those of weight
 * 0. */
#ifndef GBT_BOOST_TRAIN_CALLER_ROWS_H
#define GBT_BOOST_TRAIN_CALLER_ROWS_H

#include "boost/train/rank_loop.h"

typedef struct host_gradients {
    const float *gradients, *hessians;
} host_gradients;

/* Refuses a run whose training rows the host can't tell. */
gbt_status host_check_training_rows(const training_run *run);

/* Refuses values that aren't finite, and negative hessians. */
gbt_status host_check_gradients(const training_run *run, host_gradients given);

/* Each handles the rank's own rows. A row that training left out isn't written. */
gbt_status host_fetch_margins(rank *self, int32_t set, float *margins);
gbt_status host_send_gradients(rank *self, host_gradients given);

#endif
