/* Writes a matrix of floats as text. */
#ifndef GBT_IO_OUTPUT_WRITE_ROWS_H
#define GBT_IO_OUTPUT_WRITE_ROWS_H

#include <stdint.h>

#include "io/output/output_file.h"

/* One line a row, of the shortest numbers that read back exactly, separated by commas. */
gbt_status write_rows(output_file *file, const float *values, int64_t rows, int64_t columns,
                      int threads);

#endif
