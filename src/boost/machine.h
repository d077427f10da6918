/* What this machine offers, and whether the requested devices can be had. */
#ifndef GBT_BOOST_MACHINE_H
#define GBT_BOOST_MACHINE_H

#include "base/string_list.h"
#include "params/params.h"

/* Appends a line each on the CPU level, the driver, every GPU, NCCL and MPI; something that is
 * missing gets a line that says why. `gpus` receives the number of usable GPUs. */
gbt_status machine_describe(const params *settings, string_list *lines, int32_t *gpus);

/* The number of ranks that `device` and `workers` ask for, or the reason why they can't be had.
 * Cheap enough to call before reading any data. */
gbt_status machine_count_ranks(const params *settings, int32_t *ranks);

#endif
