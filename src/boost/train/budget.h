/* Fits a rank's job to the memory that it may take, on the host and on its GPU. */
#ifndef GBT_BOOST_TRAIN_BUDGET_H
#define GBT_BOOST_TRAIN_BUDGET_H

#include "boost/train/run.h"

typedef struct budget_request {
    const training_run *run;
    training_job *job;
    backend *device;          /* open, and not loaded */
    int64_t unused;           /* of its own memory */
    int64_t rank_bytes;       /* that the rank has on the host already */
    const bin_layout *binned; /* as its rows will be binned */
} budget_request;

/* What a table holds in memory: its annotations, and its floats or bins unless they are paged. */
int64_t table_bytes(const table *self);

/* Sets the job's nodes, walks, slots and pages, and says whether its bins are to be `mapped` from a
 * file. If nothing fits, it fails with the need and the ways to lower it. */
gbt_status budget_fit(const budget_request *request, bool *mapped);

#endif
