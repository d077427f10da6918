/* Decides which passes over the training rows GPUs make: the sketch for the cuts, and binning. */
#ifndef GBT_BOOST_TRAIN_GPU_INPUT_H
#define GBT_BOOST_TRAIN_GPU_INPUT_H

#include "boost/ranks.h"
#include "data/cuts.h"
#include "gpu/backend.h"

/* A copy of a table's floats on the GPUs, which can serve binning too. Start from {0}. */
typedef struct gpu_input {
    const table *data;
    uploaded_rows copy;
} gpu_input;

/* cuts_build, with the plan's GPUs where that pays. Free `self` even after a failure. */
gbt_status gpu_input_cut(gpu_input *self, const rank_plan *plan, const table *data,
                         cut_request request, table_cuts *cuts);

/* Gives a job that has been fitted the floats of `data` to bin, if its backend can. */
void gpu_input_offer(const gpu_input *self, const rank_plan *plan, const table *data,
                     training_job *job);

void gpu_input_free(gpu_input *self);

#endif
