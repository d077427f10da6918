/* The sweep itself. The including file defines `bytes` and `choice`, a vector and a flag for each
 * of its lanes, and the few operations on them that are used here. */
#include "cpu/sweep.h"

enum { LANES = sizeof(bytes), VECTORS = 8 }; /* enough to hide the latency of a split */

PORTABLE void sweep_vectors(const swept_tree *swept, const uint8_t *columns, uint8_t *exits,
                            bool categorical) {
    bytes held[VECTORS];
    for (int v = 0; v < VECTORS; v++)
        held[v] = all_of(0);
    const category_set *set = swept->sets;
    for (const sweep_split *test = swept->splits, *end = test + swept->exit_count - 1; test < end;
         test++) {
        const uint8_t *column = columns + (int64_t)test->column * SWEEP_STRIDE;
        const bytes first = all_of(test->first), middle = all_of(test->middle);
        if (categorical && test->categorical) {
            const bytes low = in_each_lane(set->halves[0]), high = in_each_lane(set->halves[1]);
            set++;
#pragma GCC unroll 8
            for (int v = 0; v < VECTORS; v++) {
                const bytes code = load(column + v * LANES);
                const bytes item = shuffle(low, code) | shuffle(high, code ^ all_of(128));
                const bytes bit = load(column + SWEEP_STRIDE + v * LANES);
                held[v] = choose(and_has_bit(equal(held[v], first), item, bit), middle, held[v]);
            }
            continue;
        }
        const bytes cut = all_of(test->cut);
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++)
            held[v] = choose(and_reaches(equal(held[v], first), load(column + v * LANES), cut),
                             middle, held[v]);
    }
    memcpy(exits, held, sizeof held);
}

static void find_exits(const swept_tree *swept, const uint8_t *columns, int32_t count,
                       uint8_t *exits) {
    for (int32_t at = 0; at < count; at += VECTORS * LANES)
        if (swept->sets)
            sweep_vectors(swept, columns + at, exits + at, true);
        else
            sweep_vectors(swept, columns + at, exits + at, false);
}
