/* The kernels that sketch and bin dense rows of floats, and their arguments. All pointers are in
 * device memory. The rows may hold infinities, which count as the largest finite floats. */
#ifndef GBT_GPU_KERNELS_BINNING_KERNELS_H
#define GBT_GPU_KERNELS_BINNING_KERNELS_H

#include "data/bins.h"
#include "data/rows.h"
#include "data/schema.h"
#include "gpu/kernels/kernel.h"

enum { SKETCHED_COLUMNS = 64 }; /* at most, in one launch */

/* Picks the values whose sample key is below the bar, and that are none of the column's known ones.
 */
typedef struct value_filter {
    int32_t bar, known;
} value_filter;

typedef struct sketch_args {
    feature_rows rows;
    int64_t first_row;    /* in the whole table */
    const float *weights; /* of `rows`; NULL if they are equal */
    float mean_weight;
    int32_t first_column, columns;
    value_filter filters[SKETCHED_COLUMNS];
    int32_t room, known_room;
    const float *known;   /* [columns][known_room], ascending */
    uint32_t *counts;     /* [columns], from zero */
    float *values;        /* [columns][room], in any order */
    uint32_t *value_rows; /* likewise, in the whole table */
} sketch_args;

DECLARE_KERNEL(count_present_kernel, sketch_args);
/* Counts the values that aren't codes of categories, in the columns whose bar isn't zero. */
DECLARE_KERNEL(count_bad_codes_kernel, sketch_args);
/* A count above `room` says that some values were left out. */
DECLARE_KERNEL(pick_values_kernel, sketch_args);

typedef struct gathering_args {
    strided cells;       /* of doubles */
    const int64_t *rows; /* [count] */
    int64_t count;
    double *values;    /* [count][cells.columns] */
    uint32_t *inexact; /* from zero: counts threads that met a value that no float equals */
} gathering_args;

DECLARE_KERNEL(gather_doubles_kernel, gathering_args);

enum { BINNED_TOGETHER = 8 }; /* features of one thread: a sector of floats */

typedef struct binning_args {
    feature_rows rows;
    const binned_feature *features;
    int32_t feature_count;
    const float *edges;
    bin_matrix matrix; /* a view of the same rows, whose columns are filled */
} binning_args;

DECLARE_KERNEL(bin_rows_kernel, binning_args);

#endif
