/* Datasets from the caller's memory. */
#ifndef GBT_ARRAYS_H
#define GBT_ARRAYS_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Feature values in the caller's memory. NaN is missing, and so is an entry that a sparse matrix
 * lacks. Doubles are rounded to floats unless that merges many, and infinities count as the largest
 * finite floats. A category is given as its code. */
typedef struct gbt_matrix {
    int64_t rows, columns;
    const float *values;      /* dense: [rows][columns]; sparse: one for each entry */
    const int64_t *row_start; /* CSR: [rows + 1] offsets, from 0; else NULL */
    /* CSR: each entry's column. A row may list its columns in any order, but none twice. */
    const int32_t *index;

    /* CSC: [columns + 1] offsets in place of row_start; `index` then has each entry's row. */
    const int64_t *column_start;

    /* The same arrays with other types. Set one in place of the field above that has the same name
     * without the number, such as values64 in place of values. */
    const double *values64;
    const int32_t *row_start32, *column_start32;
    const int64_t *index64;

    /* Dense: the bytes from a value to the one in the next row, and in the next column, as NumPy
     * gives them. They may be negative. Give both, or neither for [rows][columns]. */
    int64_t row_stride, column_stride;

    /* Set this if any array of numbers in the call may be in a GPU's memory: the matrix's, labels,
     * weights, base margins, query sizes or results. Each may then be on any GPU or on the host.
     * The call waits for the work on `stream`, a cudaStream_t, and has finished its own work when
     * it returns. */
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
    /* The number of labels in each row; 0 is taken as 1. There is one for each target. For
     * survival:aft there are two: a lower bound, and an upper bound that may be INFINITY. */
    int64_t label_columns;
    const float *base_margins; /* [rows][margin_columns], which replace base_score; or NULL */
    int64_t margin_columns;    /* base margins in each row; 0 is taken as 1 */
    /* [query_count]: the number of consecutive rows in each query, or in each group that validation
     * keeps whole. For a ranking objective or metric, a query's rows must have the same weight. */
    const int64_t *query_sizes;
    int64_t query_count;
} gbt_arrays;

/* Copies the arrays. Dense features on a GPU are copied to that GPU, unless they would take over
 * half of its free memory. */
gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset);

/* Reads the features where they are, whenever it needs them, so keep them unchanged until the
 * dataset is freed. The other arrays are copied. So are the features, if they are a CSC matrix in
 * which a column's entries aren't sorted by row, or if they are on a GPU and aren't dense floats in
 * [rows][columns]. */
gbt_status gbt_dataset_borrow(const gbt_arrays *arrays, gbt_dataset **dataset);

/* Fills `batch`, which starts from zero, with the next rows; or sets `*done` if there are no more.
 * Its arrays need last only until the next call. A failure ends the reading, with that status. */
typedef gbt_status gbt_next_batch(void *context, gbt_arrays *batch, bool *done);

/* Reads the batches once, in order. Every batch must have the same columns as the first, and must
 * match it in being dense or sparse, and in having labels, weights, base margins and queries. A
 * query can't continue into the next batch. Only the first needs `names` and `categorical`.
 * Doubles that floats would merge are refused.
 * Features beyond 256 MB, or beyond an eighth of max_memory if that is less, go to a temporary
 * file. */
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
