/* Output files, written whole or not at all. */
#ifndef GBT_OUTPUT_H
#define GBT_OUTPUT_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Whether gbt_output_open would succeed now. Leaves nothing behind. */
gbt_status gbt_output_check(const char *path);

/* Writes go to a temporary file, which gbt_output_commit syncs and renames. A symbolic link is
 * followed; a pipe, a device or /dev/stdout is written in place. One thread at a time. */
gbt_status gbt_output_open(const char *path, gbt_output **output);
gbt_status gbt_output_write(gbt_output *output, const char *bytes, int64_t size);

/* Writes one line a row: the shortest numbers that read back exactly, separated by commas. */
gbt_status gbt_output_write_rows(gbt_output *output, const gbt_params *options, const float *values,
                                 int64_t rows, int64_t columns);

/* Likewise as index:value pairs, with the [columns] indices given. Zeros are left out, but for a
 * row's last value. */
gbt_status gbt_output_write_pairs(gbt_output *output, const int64_t *indices, const float *values,
                                  int64_t rows, int64_t columns);

/* Like gbt_output_open, but collective if `options` has a communicator, and so is the commit. The
 * file gets each worker's bytes in the order of their ranks. Only rank 0 uses `path`; the others
 * keep their bytes in TMPDIR until the commit. */
gbt_status gbt_output_open_together(const char *path, const gbt_params *options,
                                    gbt_output **output);

gbt_status gbt_output_commit(gbt_output *output);

/* Discards whatever wasn't committed. */
void gbt_output_free(gbt_output *output);

GBT_END_C

#endif
