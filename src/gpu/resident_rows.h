/* A source of dense rows that lie packed on a GPU, where kernels read them in place. */
#ifndef GBT_GPU_RESIDENT_ROWS_H
#define GBT_GPU_RESIDENT_ROWS_H

#include "data/row_source.h"
#include "gpu/runtime/device.h"

/* `shape` has no values if the source is to have room for its own. `*made` stays NULL if they would
 * take over half of the free memory. The caller frees it even after a failure. */
gbt_status make_resident_rows(const gpu *current, strided shape, row_source **made);

#endif
