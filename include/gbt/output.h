/* Output files, written whole or not at all. */
#ifndef GBT_OUTPUT_H
#define GBT_OUTPUT_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Returns GBT_OK if gbt_output_open would succeed now, and otherwise its error. It leaves no file
 * behind. */
gbt_status gbt_output_check(const char *path);

/* Writes go to a temporary file, which gbt_output_commit flushes to disk and renames. A symbolic
 * link is followed. A file keeps its owner and mode; if it can't be replaced, as when it is mounted
 * by itself, the commit copies the content into it. A pipe, a device, /dev/stdout or /dev/fd/N is
 * written directly. An ending of a format that gbt never writes, such as .gz or .onnx, is refused.
 * Only one thread at a time may use a gbt_output. */
gbt_status gbt_output_open(const char *path, gbt_output **output);
gbt_status gbt_output_write(gbt_output *output, const char *bytes, int64_t size);

/* Writes one line a row: the shortest numbers that read back exactly, separated by commas. */
gbt_status gbt_output_write_rows(gbt_output *output, const gbt_params *options, const float *values,
                                 int64_t rows, int64_t columns);

/* Writes one line for each row, as index:value pairs that are separated by commas. `indices` has
 * the index to print for each of the `columns`. Zeros are left out, except that a row's last value
 * is always written. */
gbt_status gbt_output_write_pairs(gbt_output *output, const int64_t *indices, const float *values,
                                  int64_t rows, int64_t columns);

/* Like gbt_output_open, for one file that all workers write. If `options` has a communicator, this
 * call and gbt_output_commit are collective. The file gets each worker's bytes, in the order of
 * their ranks. Only rank 0 uses `path`; the others keep their bytes in TMPDIR until the commit. */
gbt_status gbt_output_open_together(const char *path, const gbt_params *options,
                                    gbt_output **output);

gbt_status gbt_output_commit(gbt_output *output);

/* Discards whatever wasn't committed. */
void gbt_output_free(gbt_output *output);

GBT_END_C

#endif
