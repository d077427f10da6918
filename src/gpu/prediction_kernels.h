/* The kernels that walk trees, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_PREDICTION_KERNELS_H
#define GBT_GPU_PREDICTION_KERNELS_H

#include "gpu/kernel_sizes.h"
#include "loss/formulas.h"
#include "tree/flat_trees.h"

/* predict.cu */

typedef struct predict_args {
    flat_trees flat;
    feature_rows features;
    scored_rows rows;
    const float *base_margins; /* [outputs] to start from; NULL to add to the rows' margins */
    bool margins;
    float *result; /* [rows][outputs], or NULL to leave it at the margins */
} predict_args;

DECLARE_KERNEL(predict_kernel, predict_args);

/* clang-format off */
#define FOR_EACH_PREDICTION_KERNEL(X) \
    X(predict_kernel)
/* clang-format on */

#endif
