/* Rows too many to sample whole, whose columns each take another path through a GPU's sketch. */
#ifndef GBT_TESTS_LONG_ROWS_H
#define GBT_TESTS_LONG_ROWS_H

#include "data/rows.h"
#include "support/support.h"

enum { ROWS = 300000, WIDTH = 7, CATEGORICAL = 3 };

static inline float value_at(int64_t row, int32_t column) {
    uint64_t state = (uint64_t)(row * WIDTH + column) * 0x9E3779B97F4A7C15U;
    const float unit = draw_unit(&state);
    switch (column) {
    case 0:
        return unit + (float)row / ROWS;
    case 1: /* few values, some in single rows outside the sample, and both zeros */
        return row_sample_key(row) == UINT16_MAX ? (float)row
                                                 : floorf(3 * unit) * (row % 2 ? 1.0F : -1.0F);
    case 2: /* few values in the sample, and too many outside it */
        return row_sample_key(row) < 60000 ? floorf(9 * unit) : unit;
    case CATEGORICAL: /* one pass can't list all of its cells */
        return row % 1000 == 7 ? NAN : floorf(unit * (float)row / 100);
    case 4: /* present only with low sample keys, so its sample is larger than expected */
        return row_sample_key(row) < 40000 ? unit : NAN;
    case 5:
        return row > ROWS - 500 ? unit : NAN;
    default:
        return NAN;
    }
}

#endif
