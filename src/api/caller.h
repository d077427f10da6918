/* Checking and copying a caller's arrays. */
#ifndef GBT_API_CALLER_H
#define GBT_API_CALLER_H

#include "api/handles.h"
#include "data/knots.h"

/* caller_memory.c: reaching a caller's arrays, which may be on a GPU. */

typedef struct caller_memory {
    bool on_device; /* if not, everything is on the host, and CUDA is left alone */
    void *stream;
    arena copies; /* to be freed */
} caller_memory;

static inline caller_memory caller_memory_of(const gbt_matrix *features) {
    return (caller_memory){.on_device = features->on_device, .stream = features->stream};
}

/* Finds out where `array`, which may be NULL, is, and waits until it is ready. */
gbt_status caller_locate(const caller_memory *self, const void *array, residence *where);

/* `array` is the address of a pointer. If that leads to a GPU, it is made to lead to a copy. */
gbt_status caller_fetch(caller_memory *self, void *array, int64_t count, size_t size);

/* Does matrix_sample's work for doubles on a GPU. */
gbt_status caller_sample_gpu(const strided *cells, int64_t position, const knot_search *search,
                             byte_buffer *sample);

/* columns.c: what a caller says about the columns of its arrays: their names, and which hold
 * categories. */

/* The caller frees `result`, which starts empty, whether or not this succeeds. */
gbt_status columns_copy(const gbt_arrays *arrays, schema *result);

/* A window_visitor that checks the codes in the categorical columns of the schema `context`. */
gbt_status columns_check_codes(void *context, int64_t first, feature_rows rows);

/* matrix.c: a caller's matrix: checked, and then read as feature_rows. */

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
    const schema *deriving; /* NULL if its cells are the features */
} caller_matrix;

PORTABLE double cell_at(const strided *cells, int64_t at) {
    return cells->doubles ? ((const double *)cells->values)[at]
                          : ((const float *)cells->values)[at];
}

static inline int32_t matrix_features(const caller_matrix *self) {
    return self->deriving ? self->deriving->features : self->cells.columns;
}

gbt_status matrix_check(const gbt_matrix *given, caller_memory *memory, caller_matrix *self);

/* Makes its features those that `columns`, which must outlive it, derives from its cells. If
 * it derives any, the matrix must be on the host. */
gbt_status matrix_derive_by(caller_matrix *self, const schema *columns);

/* Makes it lead to a copy on the host, if it is on a GPU. */
gbt_status matrix_fetch(caller_matrix *self, caller_memory *memory);

/* Makes one that is on the host lead to copies of its arrays. */
gbt_status matrix_clone(caller_matrix *self, arena *memory);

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

/* derived.c */

/* Notes the cells that the search takes of a matrix whose first row has `position`. On a GPU it
 * is of doubles. */
gbt_status matrix_sample(const caller_matrix *self, int64_t position, const knot_search *search,
                         byte_buffer *sample);

/* Adds to `result` the knots that all workers' rows need. `own` has this one's rows and columns,
 * and `self` their cells, or is NULL if floats are all that is known of them. Collective. */
gbt_status matrix_find_knots(const caller_matrix *self, const table *own, communicator *cluster,
                             schema *result);

/* row_facts.c: checks and copies what a caller says about its rows: labels, weights, base margins,
 * queries. */

/* Checks the numbers of label and margin columns, and makes them at least 1. Then brings the
 * arrays that are on a GPU to the host. The features have been checked. */
gbt_status row_facts_fetch(gbt_arrays *arrays, caller_memory *memory);

/* After row_facts_fetch. `result` has its rows. The caller frees it, whether or not this succeeds.
 */
gbt_status row_facts_copy(const gbt_arrays *arrays, table *result);

/* Whether every one of [rows][columns] values is finite and at least `low`. */
gbt_status row_facts_check(const float *values, int64_t rows, int64_t columns, const char *what,
                           float low);

#endif
