/* A borrowed view of feature values, dense or sparse, in host or device memory. */
#ifndef GBT_DATA_ROWS_H
#define GBT_DATA_ROWS_H

#include "base/maths.h"
#include "base/search.h"

/* NaN is missing. So is an entry that a sparse row lacks, and any feature from `width` up. */
typedef struct feature_rows {
    int64_t count;
    int32_t width;
    const float *values;      /* dense: [count][width]; sparse: one per entry */
    const int64_t *row_start; /* sparse: [count + 1] offsets of the rows' entries; dense: NULL */
    const int32_t *index;     /* sparse: each entry's feature, strictly ascending within a row */
} feature_rows;

PORTABLE float row_value(const feature_rows *rows, int64_t row, int32_t feature) {
    if (!rows->row_start)
        return feature < rows->width ? rows->values[row * rows->width + feature] : NAN;
    int64_t first = rows->row_start[row];
    int32_t at =
        find_i32(rows->index + first, (int32_t)(rows->row_start[row + 1] - first), feature);
    return at >= 0 ? rows->values[first + at] : NAN;
}

/* Where a row's values start; that of row `count` is where the last one's end. */
PORTABLE int64_t row_offset(const feature_rows *rows, int64_t row) {
    return rows->row_start ? rows->row_start[row] : row * rows->width;
}

/* Rows `first` to `first + count`. A sparse slice's offsets don't start at zero. */
PORTABLE feature_rows rows_slice(feature_rows rows, int64_t first, int64_t count) {
    rows.count = count;
    if (rows.row_start)
        rows.row_start += first;
    else
        rows.values += first * rows.width;
    return rows;
}

/* What decides whether a row is in the sample for the cuts. Multiples of the golden ratio spread
 * evenly over any run of rows and any period. */
PORTABLE uint16_t row_sample_key(int64_t row) {
    return (uint16_t)((uint64_t)row * 0x9E3779B97F4A7C15U >> 48);
}

#endif
