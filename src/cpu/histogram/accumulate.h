/* The innermost loops of histograms on the CPU: adding a list of rows to bins. */
#ifndef GBT_CPU_HISTOGRAM_ACCUMULATE_H
#define GBT_CPU_HISTOGRAM_ACCUMULATE_H

#include "cpu/state.h"

typedef struct row_list {
    const uint32_t *rows; /* [count + PREFETCH_ROWS], the last for fetching ahead only */
    int32_t count;
    const gradient_pair *pairs; /* by row */
} row_list;

/* Adds the rows to narrow[lane][LANE_SLOTS], as far as no sum can overflow. Lists the others in
 * `large_rows` and returns their number. */
int32_t accumulate_narrow(const uint8_t *cells, int64_t stride, int32_t lanes, row_list list,
                          gradient_pair *narrow, uint32_t *large_rows);

/* These two add straight to `bins`, a whole histogram, for the features from `first` to `end`:
 * those of one tile, or sparse ones. */
void accumulate_cells(const bin_matrix *matrix, const bin_layout *layout, const bin_tile *tile,
                      int32_t first, int32_t end, row_list list, gradient_sum *bins);
void accumulate_entries(const bin_matrix *matrix, const bin_layout *layout, int32_t first,
                        int32_t end, row_list list, gradient_sum *bins);

#endif
