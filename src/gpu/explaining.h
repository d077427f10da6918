/* The memory and the launches of SHAP on a GPU. */
#ifndef GBT_GPU_EXPLAINING_H
#define GBT_GPU_EXPLAINING_H

#include "gpu/kernels/prediction_kernels.h"
#include "gpu/runtime/device.h"
#include "predict/steps.h"

/* Fills all of `args` but what its task says of the flat trees and of the rows. It takes up to
 * `bytes` of scratch, for batches of up to `rows`. Test device->allocation afterwards. */
gbt_status gpu_prepare_explaining(gpu *device, const prediction_job *job, int64_t rows,
                                  int64_t bytes, explain_args *args);

/* Queues the work on the task's rows, whose results have `floats` each. */
gbt_status gpu_explain(const gpu *device, explain_args args, int64_t floats);

#endif
