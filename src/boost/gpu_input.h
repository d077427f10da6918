/* Decides which passes over the training rows a GPU makes: the survey for the cuts, and binning. */
#ifndef GBT_BOOST_GPU_INPUT_H
#define GBT_BOOST_GPU_INPUT_H

#include "boost/ranks.h"
#include "data/cuts.h"

/* A copy of a table's floats on a GPU, which can serve binning too. Start from {0}. */
typedef struct gpu_input {
    const table *data;
    row_source *copy; /* or NULL */
    member_plan turn; /* on its GPU */
} gpu_input;

/* cuts_build, with the plan's first GPU where that pays. Free `self` even after a failure. */
gbt_status gpu_input_cut(gpu_input *self, const rank_plan *plan, const table *data,
                         cut_request request, table_cuts *cuts);

/* Gives a job that has been fitted the floats of `data` to bin, if its backend can. */
void gpu_input_offer(const gpu_input *self, const rank_plan *plan, const table *data,
                     training_job *job);

void gpu_input_free(gpu_input *self);

#endif
