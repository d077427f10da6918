/* The loops that gain from vector instructions. loops_body.h is compiled once for each instruction
 * set, and all give the same bits. */
#ifndef GBT_CPU_SIMD_LOOPS_H
#define GBT_CPU_SIMD_LOOPS_H

#include "base/exact_sum.h"
#include "base/fast_paths.h"
#include "loss/passes.h"
#include "tree/growing_tree.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { OWN_LEAVES = 4096 }; /* for which each thread has its own sums of trials */

/* The most rows that one call of a row loop takes. */
enum { LOOP_ROWS = 2048 };

/* The codes from `first` up to `end` go right. */
typedef struct byte_split {
    int32_t first, end;
} byte_split;

/* Where the next row of each side goes. */
typedef struct row_ends {
    uint32_t *left, *right;
} row_ends;

/* How far a large pair's greater half is above the limit of narrow ones. */
static inline int64_t excess_of(gradient_sum sum) {
    return max_i64(max_i64(sum.g, -sum.g), sum.h) - (1 << NARROW_BITS);
}

typedef struct pair_excess {
    double sum, most;
} pair_excess;

static inline pair_excess excess_plus(pair_excess a, pair_excess b) {
    return (pair_excess){a.sum + b.sum, a.most > b.most ? a.most : b.most};
}

/* The inverse of narrow_sum, for sums that fit. */
static inline gradient_pair narrow_pair(gradient_sum sum) {
    return (uint64_t)sum.g << 32 | (uint64_t)sum.h;
}

/* A feature's narrow sums up to and with each bin. The last is repeated up to packed_length. */
typedef struct packed_bins {
    const gradient_pair *sums;
    const gradient_pair *counts; /* NULL without min_data_in_leaf */
} packed_bins;

static inline int32_t packed_length(int32_t bins) {
    return (bins + 15) & ~15;
}

/* What a split needs to reach a score, in the tree's integer units. Cheap tests of this pass over
 * most features. It leaves out penalties and constraints, which only lower a score. */
typedef struct gain_bound {
    double lambda, bar, least; /* the last of a child's hessian sum */
} gain_bound;

/* `margin` must be far above what rounding can do. */
PORTABLE gain_bound gain_bound_for(const split_search *search, double score, double margin) {
    const unit_rules rules = rules_in_units(search->rules);
    const double least = rules.min_child_weight * (1 - margin);
    return (gain_bound){rules.lambda, (score * (1 - margin) - search->offset) * rules.per_score,
                        least > 1 ? least : 1};
}

typedef struct cpu_loops {
    /* What row_gradient gives, for at most LOOP_ROWS rows. */
    void (*gradients)(const scored_rows *rows, int32_t output, int64_t first, int32_t count,
                      float *g, float *h);
    /* Runs the items from `first` to `end`, and adds their terms to `sum`. */
    void (*run_pass)(const loss_pass *pass, int64_t first, int64_t end, exact_sum *sum);
    /* Sorts entries whose low halves ascend by their high halves. */
    void (*sort_query)(uint64_t *entries, uint64_t *spare, int32_t count);
    /* Adds to `own` for the first OWN_LEAVES leaves, and else to the pass's sums, which other
     * threads may `share`. */
    void (*sum_trials)(const trial_pass *pass, int64_t first, int32_t count, int64_t *own,
                       bool share);

    void (*count_magnitudes)(const float *g, const float *h, int32_t count, int64_t *counts);
    /* Applies sample_row, and sets `dropped` to 1 for the rows that it leaves out. */
    void (*sample_rows)(const row_sampler *sampler, int64_t first_global_row, int32_t count,
                        float *g, float *h, uint8_t *dropped);
    void (*count_exponents)(const float *values, int32_t count, int64_t *counts);
    /* Writes the pairs, adds the large ones to `excess`, and returns the sum of all. */
    gradient_sum (*round_gradients)(const float *g, const float *h, int32_t count,
                                    const tree_state *state, gradient_pair *pairs,
                                    pair_excess *excess);

    /* Sets `right`, which has room for LOOP_ROWS, by the rows' cells in `column`. */
    void (*compare_codes)(byte_split codes, const uint8_t *column, const uint32_t *rows,
                          int32_t count, uint8_t *right);
    /* Appends each row to the left, or to the right if `right` is 1 for it. Each side needs room
     * for all of them, and the left one may overwrite `rows` from behind. */
    row_ends (*place_rows)(const uint32_t *rows, const uint8_t *right, int32_t count,
                           row_ends ends);

    /* Unpacks narrow sums over `bins`, or onto them with `add`, and clears them and the next. */
    void (*widen)(gradient_pair *narrow, int32_t count, bool add, gradient_sum *bins);
    /* Of sums of either kind, as `count` words. `rest` may be `whole`. */
    void (*subtract)(uint64_t *rest, const uint64_t *whole, const uint64_t *taken, int64_t count);
    /* Considers every threshold of a numeric feature. `scratch` has 4 * count words. */
    void (*search_thresholds)(split *best, const split_search *search, feature_bins bins,
                              int32_t count, int64_t *scratch);

    /* Makes packed sums from narrow ones, which it clears. Those past `count` must be zero. */
    void (*run_up)(gradient_pair *narrow, int32_t count, gradient_pair *sums);
    void (*search_packed)(split *best, const split_search *search, packed_bins bins, int32_t count,
                          int64_t *scratch);
} cpu_loops;

extern const cpu_loops baseline_loops, avx2_loops, avx512_loops;

#endif
