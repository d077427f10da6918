/* Datasets from the caller's memory. */
#ifndef GBT_ARRAYS_H
#define GBT_ARRAYS_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Feature values in the caller's memory. NaN is missing, and so is an entry that a sparse matrix
 * lacks. Doubles are rounded to floats, and infinities count as the largest finite floats. A
 * category is given as its code. */
typedef struct gbt_matrix {
    int64_t rows, columns;
    const float *values;      /* dense: [rows][columns]; sparse: one for each entry */
    const int64_t *row_start; /* CSR: [rows + 1] offsets, from 0; else NULL */
    const int32_t *index;     /* CSR: each entry's column, in any order but once in a row */

    /* CSC: [columns + 1] offsets in place of row_start; `index` then has each entry's row. */
    const int64_t *column_start;

    /* Each may stand in for its namesake above. */
    const double *values64;
    const int32_t *row_start32, *column_start32;
    const int64_t *index64;

    /* Dense: the bytes from a value to the one in the next row, and in the next column, as NumPy
     * gives them. They may be negative. Give both, or neither for [rows][columns]. */
    int64_t row_stride, column_stride;

    /* Set this if any array of numbers in the call may be in a GPU's memory: the matrix's, labels,
     * weights, base margins, query sizes or results. Each may be anywhere. The call waits for the
     * work on `stream`, a cudaStream_t, and has finished its own when it returns. */
    bool on_device;
    void *stream;
} gbt_matrix;

typedef struct gbt_arrays {
    gbt_matrix features;
    const float *labels;        /* [rows][label_columns]; classes as codes from 0; or NULL */
    const float *weights;       /* [rows], or NULL */
    const char *const *names;   /* [columns] of UTF-8, all different, or NULL */
    const int32_t *categorical; /* the columns that hold codes: whole numbers from 0 to 2^20 - 1 */
    int64_t categorical_count;
    /* 0 means 1. Each target has a column. survival:aft takes a lower and an upper bound, which
     * may be INFINITY. */
    int64_t label_columns;
    const float *base_margins; /* [rows][margin_columns], which replace base_score; or NULL */
    int64_t margin_columns;    /* 0 means 1 */
    /* For ranking: [query_count] numbers of consecutive rows. A query's rows have one weight. */
    const int64_t *query_sizes;
    int64_t query_count;
} gbt_arrays;

/* Copies the arrays. Dense features on a GPU are copied to that GPU, unless they would take over
 * half of its free memory. */
gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset);

/* Reads the features where they are, whenever it needs them: they must stay, unchanged, until the
 * dataset is freed. The other arrays are copied, and so are a CSC matrix whose columns aren't in
 * order, and features on a GPU that aren't dense floats in [rows][columns]. */
gbt_status gbt_dataset_borrow(const gbt_arrays *arrays, gbt_dataset **dataset);

/* Fills `batch`, which starts from zero, with the next rows; or sets `*done` if there are no more.
 * Its arrays need last only until the next call. A failure ends the reading, with that status. */
typedef gbt_status gbt_next_batch(void *context, gbt_arrays *batch, bool *done);

/* Reads the batches once, in order. All have the first one's columns, are dense if it is, and have
 * labels, weights, margins and whole queries if it does; only the first needs `names` and
 * `categorical`. Features beyond 256 MB, or an eighth of max_memory, go to a temporary file. */
gbt_status gbt_dataset_from_batches(gbt_next_batch *next, void *context, const gbt_params *options,
                                    gbt_dataset **dataset);

typedef struct gbt_names {
    const char *const *items; /* [count] of UTF-8, all different: the name of each code */
    int64_t count;            /* 0 leaves the codes without names */
} gbt_names;

/* Names the codes of a dataset that was made of arrays or batches. A model keeps the names of its
 * training set, and matches the texts in files and Arrow tables to them. `categories` has an entry
 * for each column, and `classes` names the labels; either may be NULL. Every code in the data must
 * get a name. The names are copied. Call it before any other thread uses the dataset; after a
 * failure the dataset is as it was. */
gbt_status gbt_dataset_name_codes(gbt_dataset *dataset, const gbt_names *categories,
                                  const gbt_names *classes);

GBT_END_C

#endif
