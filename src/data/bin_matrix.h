/* Turns rows of floats into a binned matrix. */
#ifndef GBT_DATA_BIN_MATRIX_H
#define GBT_DATA_BIN_MATRIX_H

#include "base/status.h"
#include "data/bins.h"
#include "data/rows.h"

/* `rows` are part of the table that `layout` was built from. The caller frees `matrix` even after a
 * failure. */
gbt_status bin_matrix_build(const bin_layout *layout, feature_rows rows, int threads,
                            bin_matrix *matrix);
void bin_matrix_free(bin_matrix *matrix);

/* Copies rows from the matrix's columns into its tiles, as `layout` arranges them. */
void bin_matrix_fill_tiles(const bin_layout *layout, const bin_matrix *matrix, int64_t first,
                           int64_t end);

#endif
