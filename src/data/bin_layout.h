/* Decides how each feature is stored. */
#ifndef GBT_DATA_BIN_LAYOUT_H
#define GBT_DATA_BIN_LAYOUT_H

#include "data/bins.h"
#include "data/table.h"

/* Cuts the features of `data` and lays them out. The caller frees `layout` even after a failure. */
gbt_status bin_layout_build(const table *data, int32_t max_bin, int threads, bin_layout *layout);
void bin_layout_free(bin_layout *layout);

#endif
