/* Making the binned matrix of data/bins.h, and tables that hold one. */
#ifndef GBT_DATA_BINNED_H
#define GBT_DATA_BINNED_H

#include "data/code_tree.h"
#include "data/cuts.h"

/* binned.c: a table whose features are kept as bins alone. Read as floats, each value is its bin's
 * lowest, which every split at a cut sends the same way. */

typedef struct table_bins {
    row_source source;
    table_cuts cuts;
    bin_layout layout;
    bin_matrix matrix; /* the table's own rows */
    void *mapping;     /* NULL, or the file that `matrix` is a view of, for munmap */
    size_t mapped_bytes;
    bool is_part; /* other workers have rows with the same cuts */
    int32_t width;
    arena memory;
} table_bins;

/* Gives the table empty bins, which it owns. Fill `cuts`, `layout` and `matrix`, and then call
 * table_bins_ready. */
gbt_status table_bins_attach(table *self, table_bins **bins);
gbt_status table_bins_ready(table_bins *self, int32_t features);

/* NULL unless the table's features are bins. */
const table_bins *table_bins_of(const table *self);

/* Makes a binned copy of a worker's part of a table. `joined` is that part as table_join gives it,
 * and decides the cuts. The caller starts `result` from {0}, and frees it even after a failure. */
gbt_status table_bin(const table *joined, cut_request request, value_coder *coder, table *result);

/* bin_layout.c: decides how each feature is stored. */

/* The caller frees `layout` even after a failure. */
gbt_status bin_layout_build(const table_cuts *cuts, bin_layout *layout);
void bin_layout_free(bin_layout *layout);

/* The memory of the layout itself. */
int64_t bin_layout_bytes(const bin_layout *layout);

static inline bool has_sparse_features(const bin_layout *layout) {
    return layout->tiled_features < layout->feature_count;
}

/* The index of the feature with this id, or -1 if it was left out. */
int32_t bin_layout_find(const bin_layout *layout, int32_t id);

/* Gives new tiles and bins to `count` features of `whole`, which `part` holds in their order.
 * `part` has room for as many tiles as `whole`, and borrows nothing from it. */
void bin_layout_of_part(const bin_layout *whole, int32_t count, bin_layout *part);

/* bin_matrix.c: turns rows of floats into a binned matrix. */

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

/* What bin_matrix_build takes meanwhile, apart from its windows. */
int64_t bin_matrix_work_bytes(const bin_layout *layout, const table *data, int threads);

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

/* bin_pages.c: tells the kernel which parts of a mapped matrix are wanted next, and which are done
 * with. */

static inline int64_t padded(int64_t rows) {
    return divide_up(rows, ROW_PADDING) * ROW_PADDING;
}

typedef enum page_advice {
    PAGES_FETCH,   /* starts reading them from the disk */
    PAGES_RELEASE, /* takes them out of the process; the kernel keeps them as long as it has room */
    PAGES_ENTER,   /* under the process's limit, keeps their faults from bringing in any others */
    PAGES_LEAVE,   /* ends that, and releases them */
} page_advice;

/* Applies to the rows of a view: to their `tiles`, and to the column or the entries of each feature
 * that `features` flags, or of all if that is NULL. Does nothing unless the matrix is paged. */
void bin_pages_advise(const bin_layout *layout, const bin_matrix *rows, bool tiles,
                      const bool *features, page_advice advice);

/* Hands over `bytes` of one of the matrix's arrays in order, in pieces if they are paged. */
typedef gbt_status piece_reader(void *context, const void *piece, int64_t bytes);
gbt_status bin_pages_read(const bin_matrix *matrix, const void *start, int64_t bytes,
                          piece_reader *read, void *context);

/* What is resident beyond the rows themselves, while each rank has entered so many arrays. */
int64_t bin_pages_margin(int64_t arrays, int64_t ranks);

/* Asks for huge pages for a paged matrix's tiles, before they are written: rows are fetched from
 * all over them. Each tile then rounds up what is resident, so many tiles go without. */
void bin_pages_prefer_huge(const bin_layout *layout, const bin_matrix *matrix);

#endif
