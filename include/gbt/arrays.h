/* Datasets from the caller's memory. */
#ifndef GBT_ARRAYS_H
#define GBT_ARRAYS_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Feature values in the caller's memory. NaN is missing, and so is an entry that a sparse row
 * lacks. Infinities count as the largest finite floats. A category is given as its code. */
typedef struct gbt_matrix {
    int64_t rows, columns;
    const float *values;      /* dense: [rows][columns]; sparse: one for each entry */
    const int64_t *row_start; /* sparse (CSR): [rows + 1] offsets, from 0; dense: NULL */
    const int32_t *index;     /* sparse: each entry's column, in any order but once in a row */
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

/* Copies the arrays. */
gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset);

GBT_END_C

#endif
