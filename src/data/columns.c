/* Turns rows into columns: dense ones four by four, where features are neighbours. */
#include "data/columns.h"

#include "base/fast_paths.h"

typedef float four __attribute__((vector_size(16), aligned(4)));

static void turn_neighbours(const float *from, int64_t width, float *to, int64_t stride) {
    const four a = *(const four *)from, b = *(const four *)(from + width);
    const four c = *(const four *)(from + 2 * width), d = *(const four *)(from + 3 * width);
    const four ab_low = {a[0], b[0], a[1], b[1]}, ab_high = {a[2], b[2], a[3], b[3]};
    const four cd_low = {c[0], d[0], c[1], d[1]}, cd_high = {c[2], d[2], c[3], d[3]};
    *(four *)to = (four){ab_low[0], ab_low[1], cd_low[0], cd_low[1]};
    *(four *)(to + stride) = (four){ab_low[2], ab_low[3], cd_low[2], cd_low[3]};
    *(four *)(to + 2 * stride) = (four){ab_high[0], ab_high[1], cd_high[0], cd_high[1]};
    *(four *)(to + 3 * stride) = (four){ab_high[2], ab_high[3], cd_high[2], cd_high[3]};
}

void rows_to_columns(feature_rows rows, const int32_t *features, int32_t count, float *columns,
                     int64_t stride) {
    const int64_t width = rows.width, whole = rows.count / 4 * 4;
    count = min_i32(count, TURNED_COLUMNS);
    const int32_t ahead = min_i32(features[count - 1] + TURNED_COLUMNS, rows.width);
    for (int64_t row = 0; row < rows.count; row++)
        __builtin_prefetch(rows.values + row * width + ahead);
    for (int32_t c = 0; c < count;) {
        const int32_t *ids = features + c;
        const bool neighbours = c + 4 <= count && ids[1] == ids[0] + 1 && ids[2] == ids[0] + 2 &&
                                ids[3] == ids[0] + 3 && takes_path(PATH_TURNED_FOURS);
        for (int64_t row = 0; neighbours && row < whole; row += 4)
            turn_neighbours(rows.values + row * width + ids[0], width, columns + c * stride + row,
                            stride);
        for (const int32_t end = c + (neighbours ? 4 : 1); c < end; c++) {
            const float *from = rows.values + features[c];
#pragma GCC unroll 4
            for (int64_t row = neighbours ? whole : 0; row < rows.count; row++)
                columns[c * stride + row] = from[row * width];
        }
    }
}

void column_starts(int64_t *counts, int64_t chunks, int64_t columns) {
    for (int64_t column = 0, before = 0; column < columns; column++)
        for (int64_t at = column; at < chunks * columns; at += columns) {
            before += counts[at];
            counts[at] = before - counts[at];
        }
}
