/* The part of the backend table that walks rows through finished trees. */
#ifndef GBT_PREDICT_STEPS_H
#define GBT_PREDICT_STEPS_H

#include "predict/forest.h"
#include "predict/shap/trees.h"

struct backend;

typedef struct prediction_job {
    placement place;
    const forest *forest;
    const shap_trees *shap; /* for SHAP values and interactions; else NULL */
    objective_id objective;
    int32_t outputs;
    output_kind output;
    feature_rows rows;
    strided resident; /* if it is on the job's GPU, it has the values of the rows */
    start_margins start;
    int64_t floats;       /* for each row */
    float *result;        /* [rows.count][floats] */
    bool resident_result; /* it is on the job's GPU */
} prediction_job;

typedef struct prediction_ops {
    /* Adds trees to the margins of the sets from `first_set` up to `end_set`. */
    gbt_status (*add_trees)(struct backend *self, const forest *trees, int32_t first_set,
                            int32_t end_set);

    /* Stands alone: needs no open backend. The job has at least one row. */
    gbt_status (*predict)(const prediction_job *job);
} prediction_ops;

gbt_status predict_on_cpu(const prediction_job *job);

#endif
