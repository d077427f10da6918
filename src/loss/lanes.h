/* The lanes that share a long item, such as a query: one thread alone, or a GPU's warp.
 * Lanes take turns at its rows. Sums are added in the order of the rows whatever the lane group's
 * size, so they round alike. */
#ifndef GBT_LOSS_LANES_H
#define GBT_LOSS_LANES_H

#include "base/portable.h"

/* Always a constant where it is used, so a lone thread is left with plain loops. */
typedef struct lane_group {
    int32_t lane, size;
    double (*exchange)(double own, int32_t lane); /* gives that lane's; NULL if alone */
} lane_group;

PORTABLE lane_group alone(void) {
    const lane_group one = {0, 1, NULL};
    return one;
}

/* The neighbouring rows that a lane group takes at once. */
typedef struct lane_turn {
    int32_t rows; /* the first so many lanes have one */
    int32_t own;  /* the others repeat the last */
} lane_turn;

/* for (int32_t first = 0; first < count; first += by.size) */
PORTABLE lane_turn turn_at(lane_group by, int32_t first, int32_t count) {
    const int32_t rows = by.size == 1 ? 1 : min_i32(by.size, count - first);
    const lane_turn turn = {rows, first + min_i32(by.lane, rows - 1)};
    return turn;
}

/* All lanes must call these two together. */

PORTABLE double value_in_lane(lane_group by, double own, int32_t lane) {
    return by.size == 1 ? own : by.exchange(own, lane);
}

/* Adds the term of each of the turn's rows to every lane's `sum`. Returns what that was before
 * the lane's own. */
PORTABLE double add_in_order(lane_group by, lane_turn turn, double *sum, double term) {
    double before = *sum;
    for (int32_t lane = 0; lane < turn.rows; lane++) {
        before = lane == by.lane ? *sum : before;
        *sum += value_in_lane(by, term, lane);
    }
    return before;
}

#endif
