/* A borrowed matrix of floats or doubles in any dense layout. Both backends compile this. */
#ifndef GBT_DATA_STRIDED_H
#define GBT_DATA_STRIDED_H

#include "data/rows.h"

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
