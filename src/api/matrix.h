/* A caller's matrix: checked, and then read as feature_rows. */
#ifndef GBT_API_MATRIX_H
#define GBT_API_MATRIX_H

#include "api/caller_memory.h"
#include "data/windows.h"

typedef struct integers {
    const void *items;
    bool wide;
} integers;

PORTABLE int64_t integer_at(integers list, int64_t at) {
    return list.wide ? ((const int64_t *)list.items)[at] : ((const int32_t *)list.items)[at];
}

typedef struct caller_matrix {
    strided cells;         /* if sparse, its values are the entries', and on the host */
    integers start, index; /* start.items is NULL if it is dense */
    bool by_column;
    bool ordered; /* the indices of each row, or column, ascend */
    int64_t entries;
} caller_matrix;

gbt_status matrix_check(const gbt_matrix *given, caller_memory *memory, caller_matrix *self);

/* Whether it is on the host in the form of feature_rows, though perhaps with infinities. */
bool matrix_in_place(const caller_matrix *self, feature_rows *rows);

/* Converts some rows of a matrix on the host. Refuses a cell that is given twice. */
gbt_status matrix_load(const caller_matrix *self, int64_t first, int64_t count, row_buffer *buffer,
                       feature_rows *rows);

/* A source that reads a matrix on the host. The caller frees `*made` even after a failure. */
gbt_status matrix_source(const caller_matrix *self, row_source **made);

/* Visits all the rows in order, wherever they are. */
gbt_status matrix_windows(const caller_matrix *self, window_visitor *visit, void *context);

/* Gives an empty table a copy. The caller frees `result`, whether or not this succeeds. */
gbt_status matrix_copy(const caller_matrix *self, table *result);

#endif
