/* One output file that all workers of a job write to, in the order of their ranks. Rank 0 holds the
 * file. The others keep their parts in scratch files until the end, so only rank 0 needs to reach
 * the path. `cluster` may be NULL. */
#ifndef GBT_IO_OUTPUT_OUTPUT_PARTS_H
#define GBT_IO_OUTPUT_OUTPUT_PARTS_H

#include "collective/collective.h"
#include "io/output/output_file.h"

/* The caller calls output_file_close, whether or not this succeeds. */
gbt_status output_parts_open(output_file *self, const char *path, const communicator *cluster);

/* Collective, and left for the caller to conclude. */
gbt_status output_parts_commit(output_file *self, communicator *cluster);

#endif
