/* The kernels that walk trees, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_KERNELS_PREDICTION_KERNELS_H
#define GBT_GPU_KERNELS_PREDICTION_KERNELS_H

#include "gpu/kernels/kernel.h"
#include "predict/shap/trees.h"

/* predict.cu */

typedef struct predict_args {
    flat_trees flat;
    feature_rows features;
    scored_rows rows;
    start_margins start; /* its margins are NULL to add to the rows' own */
    output_kind output;
    float *result; /* NULL to leave it at the margins */
    bool staged;
} predict_args;

/* A thread for each row. If `staged`, shared: float[flat.feature_count][threads] */
DECLARE_KERNEL(predict_kernel, predict_args);
/* A warp for each row, which is never staged. */
DECLARE_KERNEL(predict_few_kernel, predict_args);
/* Writes result[row][tree], and needs no margins. */
DECLARE_KERNEL(leaves_kernel, predict_args);

typedef struct pack_args {
    strided cells;
    float *values; /* [rows][columns] */
} pack_args;

DECLARE_KERNEL(pack_kernel, pack_args);

/* explain.cu */

enum { EXPLAIN_THREADS = 64 }; /* small, so that a few thousand rows reach every multiprocessor */

typedef struct explain_args {
    shap_task task;
    shap_space space; /* its stride is the number of threads that work */
    /* With a tape, on which the space's sums are [plan.sums][taped_rows]: */
    int64_t first_row, taped_rows; /* of the task; 0 rows without a tape */
    tape_plan plan;
    float *credits; /* [plan.credits][taped_rows] */
} explain_args;

DECLARE_KERNEL(explain_kernel, explain_args);
/* With a tape, these take its place: a thread for each tree, each sum and each output of a row. */
DECLARE_KERNEL(tape_trees_kernel, explain_args);
DECLARE_KERNEL(sum_tape_kernel, explain_args);
DECLARE_KERNEL(write_sums_kernel, explain_args);

#endif
