/* Borrowed views of feature values, in host or device memory. Both backends compile this. */
#ifndef GBT_DATA_ROWS_H
#define GBT_DATA_ROWS_H

#include "base/maths.h"
#include "base/search.h"

/* A borrowed view of feature values, dense or sparse, in host or device memory. */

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

/* A row that weighs more than the mean is so much likelier to be sampled. */
PORTABLE uint16_t weighted_sample_key(int64_t row, float weight, float mean) {
    const uint16_t key = row_sample_key(row);
    return weight > mean ? (uint16_t)((float)key * (mean / weight)) : key;
}

/* A borrowed matrix of floats or doubles in any dense layout. Both backends compile this. */

/* Where some memory is. {0} is the host. */
typedef struct residence {
    bool on_gpu;
    int32_t ordinal;
} residence;

typedef struct strided {
    const void *values; /* of row 0 and column 0 */
    bool doubles;
    int64_t rows;
    int32_t columns;
    int64_t row_step, column_step; /* in values, and of either sign */
    residence where;
} strided;

/* The value that lies `at` values after the first, as a table would hold it. */
PORTABLE float strided_value(const strided *self, int64_t at) {
    return clamp_finite(self->doubles ? (float)((const double *)self->values)[at]
                                      : ((const float *)self->values)[at]);
}

/* Whether it has the layout of dense feature_rows. */
PORTABLE bool strided_is_packed(const strided *self) {
    return !self->doubles && self->column_step == 1 && self->row_step == self->columns;
}

PORTABLE strided packed_cells(const float *values, int64_t rows, int32_t columns, residence where) {
    const strided cells = {values, false, rows, columns, columns, 1, where};
    return cells;
}

/* These two are for one that is packed. */
PORTABLE feature_rows packed_rows(strided self) {
    const feature_rows rows = {self.rows, self.columns, (const float *)self.values, NULL, NULL};
    return rows;
}

PORTABLE int64_t packed_bytes(const strided *self) {
    return self->rows * self->columns * (int64_t)sizeof(float);
}

PORTABLE strided strided_slice(strided self, int64_t first, int64_t count) {
    self.rows = count;
    if (self.values)
        self.values = (const char *)self.values + first * self.row_step * (self.doubles ? 8 : 4);
    return self;
}

#endif
