/* The loops that gain from vector instructions. loops_body.h is compiled once for each CPU level,
 * and all levels give the same bits. */
#ifndef GBT_CPU_LOOPS_H
#define GBT_CPU_LOOPS_H

#include "base/exact_sum.h"
#include "params/params.h"
#include "tree/growing_tree.h"

/* The most rows that one call of a row loop takes. */
enum { LOOP_ROWS = 2048 };

typedef struct free_space {
    uint32_t *first, *end;
} free_space;

typedef struct cpu_loops {
    void (*count_magnitudes)(const float *g, const float *h, int32_t count, int64_t *counts);
    /* Applies sample_row, and sets `dropped` to 1 for the rows that it leaves out. */
    void (*sample_rows)(const row_sampler *sampler, int64_t first_global_row, int32_t count,
                        float *g, float *h, uint8_t *dropped);
    void (*count_exponents)(const float *values, int32_t count, int64_t *counts);
    /* Writes the pairs, and returns their sum. */
    gradient_sum (*round_gradients)(const float *g, const float *h, int32_t count,
                                    const tree_state *state, gradient_pair *pairs);

    /* Puts each row at the front of `space`, or at its back if `right` is 1 for it, and returns the
     * space that is left. */
    free_space (*place_rows)(const uint32_t *rows, const uint8_t *right, int32_t count,
                             free_space space);

    /* Unpacks narrow sums over `bins`, or onto them with `add`, and clears them and the next. */
    void (*widen)(gradient_pair *narrow, int32_t count, bool add, gradient_sum *bins);
    void (*subtract)(gradient_sum *bins, const gradient_sum *taken, int32_t count);
    /* Considers every threshold of a numeric feature. `scratch` has 4 * count words. */
    void (*search_thresholds)(split *best, const split_search *search, feature_bins bins,
                              int32_t count, int64_t *scratch);
} cpu_loops;

extern const cpu_loops baseline_loops, avx2_loops, avx512_loops;

/* `level` must be one that this processor has, or CPU_AUTO. */
const cpu_loops *cpu_loops_for(cpu_level level);

#endif
