/* Bins a rank's dense rows on its GPU. */
#ifndef GBT_GPU_BINNING_H
#define GBT_GPU_BINNING_H

#include "gpu/runtime/device.h"
#include "tree/backend.h"

/* Fills the columns of `matrix`, on `owner`, from the job's floats, and waits. The little memory
 * that it takes meanwhile is given back. */
gbt_status gpu_bin_rows(const training_job *job, const gpu *owner, bin_matrix matrix);

#endif
