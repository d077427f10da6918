/* A table whose features are kept as bins alone. Read as floats, each value is its bin's lowest,
 * which every split at a cut sends the same way. */
#ifndef GBT_DATA_BINNED_H
#define GBT_DATA_BINNED_H

#include "base/memory.h"
#include "data/code_tree.h"
#include "data/cuts.h"

typedef struct table_bins {
    row_source source;
    table_cuts cuts;
    bin_layout layout;
    bin_matrix matrix; /* the table's own rows */
    void *mapping;     /* NULL, or the file that `matrix` is a view of, for munmap */
    size_t mapped_bytes;
    bool is_part; /* other workers have rows with the same cuts */
    int32_t width;
    int64_t *block_start;
} table_bins;

/* Gives the table empty bins, which it owns. Fill `cuts`, `layout` and `matrix`, and then call
 * table_bins_ready. */
gbt_status table_bins_attach(table *self, table_bins **bins);
gbt_status table_bins_ready(table_bins *self, int32_t features);

/* NULL unless the table's features are bins. */
const table_bins *table_bins_of(const table *self);

/* Makes a binned copy of a host's part of a table. `joined` is that part as table_join gives it,
 * and decides the cuts. The caller starts `result` from {0}, and frees it even after a failure. */
gbt_status table_bin(const table *joined, cut_request request, value_coder *coder, table *result);

#endif
