/* Adds rows to bins. */
#include "cpu/histogram/accumulate.h"

/* `lanes` is a constant where this is inlined: a cell then costs a load and one 64-bit add. */
PORTABLE int32_t add_lanes(const uint8_t *cells, int64_t stride, row_list list,
                           gradient_pair *restrict narrow, uint32_t *restrict large_rows,
                           int lanes) {
    int32_t large = 0;
    int64_t spare = ((int64_t)(NARROW_ROWS - list.count) << NARROW_BITS) - 1;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i], ahead = list.rows[i + PREFETCH_ROWS];
        __builtin_prefetch(cells + ahead * stride);
        __builtin_prefetch(list.pairs + ahead);
        gradient_pair pair = list.pairs[row];
        if (__builtin_expect(pair_is_large(pair), 0)) {
            const gradient_sum sum = pair_sum(pair);
            const int64_t excess = excess_of(sum);
            if (excess > spare) {
                large_rows[large++] = row;
                continue;
            }
            spare -= excess;
            pair = narrow_pair(sum);
        }
        const uint8_t *codes = cells + row * stride;
#pragma GCC unroll 32
        for (int lane = 0; lane < lanes; lane++)
            (narrow + (ptrdiff_t)lane * LANE_SLOTS)[codes[lane]] += pair;
    }
    return large;
}

int32_t accumulate_narrow(const uint8_t *cells, int64_t stride, int32_t lanes, row_list list,
                          gradient_pair *narrow, uint32_t *large_rows) {
#define ONE(count)                                                                                 \
    case count:                                                                                    \
        return add_lanes(cells, stride, list, narrow, large_rows, count);
#define FOUR(after) ONE((after) + 1) ONE((after) + 2) ONE((after) + 3) ONE((after) + 4)
    switch (lanes) {
        FOUR(0)
        FOUR(4)
        FOUR(8) FOUR(12) FOUR(16) FOUR(20) FOUR(24) FOUR(28) default : __builtin_unreachable();
    }
}

void accumulate_cells(const bin_matrix *matrix, const bin_layout *layout, const bin_tile *tile,
                      int32_t first, int32_t end, row_list list, gradient_sum *restrict bins) {
    const uint8_t *cells = tile_cells(matrix, tile);
    const int64_t stride = tile->stride;
    const binned_feature *features = layout->features + tile->first_feature;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i], ahead = list.rows[min_i32(i + PREFETCH_ROWS, list.count - 1)];
        __builtin_prefetch(cells + ahead * stride);
        __builtin_prefetch(list.pairs + ahead);
        gradient_sum sum = pair_sum(list.pairs[row]);
        for (int32_t lane = first - tile->first_feature; lane < end - tile->first_feature; lane++) {
            int32_t code = code_in_cells(cells + row * stride, tile->cell_bytes, lane);
            gradient_sum *bin = bins + features[lane].first_bin + code;
            if (code < features[lane].bins)
                *bin = sum_plus(*bin, sum);
        }
    }
}

void accumulate_entries(const bin_matrix *matrix, const bin_layout *layout, int32_t first,
                        int32_t end, row_list list, gradient_sum *restrict bins) {
    const int32_t first_bin = layout->features[first].first_bin;
    const int32_t end_bin = layout->features[end - 1].first_bin + layout->features[end - 1].bins;
    for (int32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows[i];
        __builtin_prefetch(matrix->row_start + list.rows[i + PREFETCH_ROWS]);
        __builtin_prefetch(list.pairs + list.rows[i + PREFETCH_ROWS]);
        __builtin_prefetch(matrix->entries + matrix->row_start[list.rows[i + PREFETCH_ROWS / 2]]);
        gradient_sum sum = pair_sum(list.pairs[row]);
        const entry_run own = entries_from(matrix, row, first_bin);
        for (const int32_t *entry = own.first; entry < own.end && *entry < end_bin; entry++)
            bins[*entry] = sum_plus(bins[*entry], sum);
    }
}
