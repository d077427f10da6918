/* The series of passes that gradients and metrics have in common, on one rank. */
#ifndef GBT_BOOST_TRAIN_LOSS_RUNNER_H
#define GBT_BOOST_TRAIN_LOSS_RUNNER_H

#include "tree/backend.h"

/* One set on one backend. The caller fills in the fields of `pass` that a kind needs. */
typedef struct loss_runner {
    communicator *comm;
    backend *device;
    int32_t set;
    loss_pass pass;
} loss_runner;

loss_runner runner_for(const training_job *job, backend *device, int32_t set);

gbt_status pass_over_rows(loss_runner *self, pass_kind kind);
gbt_status pass_over_queries(loss_runner *self, pass_kind kind);

/* The sum of the latest pass's terms over all ranks. */
gbt_status collect_terms(const loss_runner *self, double *sum);

/* Computes what the predictions of a row's outputs share. */
gbt_status link_outputs(loss_runner *self);

/* Leaves the entries of each query in the order of their scores. */
gbt_status order_queries(loss_runner *self);

/* Leaves the entries of all ranks in the order of their scores, and in `running` the positive and
 * negative weight up to each. */
gbt_status trace_curve(loss_runner *self);

/* Leaves in `running` the hazard of all ranks' rows up to each place in time. With `for_gradients`,
 * also fills `events`. */
gbt_status sum_risks(loss_runner *self, bool for_gradients);

#endif
