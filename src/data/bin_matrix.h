/* Turns rows of floats into a binned matrix. */
#ifndef GBT_DATA_BIN_MATRIX_H
#define GBT_DATA_BIN_MATRIX_H

#include "data/code_tree.h"
#include "data/table.h"

enum { ROW_PADDING = 64 };

typedef struct bin_request {
    const table *data;  /* its rows were among those that the layout was cut from */
    int64_t first, end; /* among its own rows */
    int threads;
    bool paged;         /* keep the bins in a temporary file that is mapped, not in memory */
    value_coder *coder; /* NULL for the plain one */
} bin_request;

/* The caller frees `matrix` even after a failure. */
gbt_status bin_matrix_build(const bin_layout *layout, bin_request request, bin_matrix *matrix);
void bin_matrix_free(bin_matrix *matrix);

/* The bytes that `rows` average rows will take. */
int64_t bin_matrix_expected_bytes(const bin_layout *layout, int64_t rows);

static inline int64_t bin_matrix_entries(const bin_matrix *matrix) {
    return matrix->row_start ? matrix->row_start[matrix->rows] - matrix->row_start[0] : 0;
}

/* Rows `first` to `end`, in place. Freeing a view does nothing. */
bin_matrix bin_matrix_view(const bin_matrix *matrix, int64_t first, int64_t end);

/* Copies rows into a tile from its features' `columns`. */
void bin_tile_fill(const bin_tile *tile, const uint8_t *const *columns, const bin_matrix *to,
                   int64_t first, int64_t end);

/* Copies rows from the columns of `from` into the tiles of `to`, as `layout` arranges them. */
void bin_matrix_fill_tiles(const bin_layout *layout, const bin_matrix *from, const bin_matrix *to,
                           int64_t first, int64_t end);

#endif
