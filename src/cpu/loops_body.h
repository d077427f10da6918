/* The loops of loops.h in plain C, for the compiler to vectorise. The including file names the
 * table by defining LOOPS_TABLE. */
#include "cpu/loops.h"

#ifdef __AVX512BW__
#include <immintrin.h>
#endif

/* Nearly all values share a few exponents. So the first few below the highest are counted by a
 * vector pass each, and only the stragglers one by one. */
static void count_exponents(const float *values, int32_t count, int64_t *counts) {
    enum { PASSES = 16 };
    uint8_t exponents[LOOP_ROWS], top = 0;
    int32_t zeros = 0;
    for (int32_t i = 0; i < count; i++) {
        uint32_t exponent = exponent_of(values[i]);
        zeros += exponent == ZERO_EXPONENT;
        exponents[i] = (uint8_t)exponent; /* zeros join the denormals, until the end */
    }
    for (int32_t i = 0; i < count; i++)
        top = exponents[i] > top ? exponents[i] : top;
    int32_t left = count, next = top;
    for (; next >= 0 && next > top - PASSES && left > 0; next--) {
        uint16_t found = 0;
        for (int32_t i = 0; i < count; i++)
            found += exponents[i] == (uint8_t)next;
        counts[next] += found;
        left -= found;
    }
    for (int32_t i = 0; left > 0; i++) {
        if (exponents[i] <= next) {
            counts[exponents[i]]++;
            left--;
        }
    }
    counts[0] -= zeros;
    counts[ZERO_EXPONENT] += zeros;
}

static gradient_sum round_gradients(const float *g, const float *h, int32_t count,
                                    const tree_state *state, gradient_pair *pairs) {
    const unit_scale g_scale = state->g_scale, h_scale = state->h_scale;
    for (int32_t i = 0; i < count; i++)
        pairs[i] = pair_of((gradient){g[i], h[i]}, g_scale, h_scale);

    enum { RUN = 32 }; /* rows that are searched for large pairs only if they have one */
    gradient_sum sum = {0, 0};
    for (int32_t at = 0; at < count; at += RUN) {
        int32_t end = min_i32(at + RUN, count);
        gradient_pair added = 0, joined = 0;
        for (int32_t i = at; i < end; i++) {
            added += pairs[i];
            joined |= pairs[i];
        }
        if (!pair_is_large(joined))
            sum = sum_plus(sum, narrow_sum(added));
        else
            for (int32_t i = at; i < end; i++)
                sum = sum_plus(sum, pair_sum(pairs[i]));
    }
    return sum;
}

static free_space place_rows(const uint32_t *rows, const uint8_t *right, int32_t count,
                             free_space space) {
    int32_t i = 0;
#ifdef __AVX512BW__
    for (; i + 16 <= count; i += 16) {
        __m128i sides = _mm_loadu_si128((const void *)(right + i));
        __m512i sixteen = _mm512_loadu_si512(rows + i);
        __mmask16 rights = _mm_test_epi8_mask(sides, sides);
        unsigned moved = (unsigned)__builtin_popcount(rights);
        _mm512_storeu_si512(space.first,
                            _mm512_maskz_compress_epi32(_knot_mask16(rights), sixteen));
        space.first += 16 - moved;
        space.end -= moved;
        _mm512_mask_storeu_epi32(space.end, (__mmask16)_bzhi_u32(0xFFFF, moved),
                                 _mm512_maskz_compress_epi32(rights, sixteen));
    }
#endif
    /* Each row is written to both ends, and only one end moves on, so there is no branch. */
    for (; i < count; i++) {
        uint32_t row = rows[i];
        size_t side = right[i];
        space.first[0] = row;
        space.end[-1] = row;
        space.first += 1 - side;
        space.end -= side;
    }
    return space;
}

static void widen(const gradient_pair *restrict narrow, int32_t count, bool add,
                  gradient_sum *restrict bins) {
    for (int32_t b = 0; b < count; b++) {
        gradient_sum sum = narrow_sum(narrow[b]);
        bins[b].g = sum.g + (add ? bins[b].g : 0);
        bins[b].h = sum.h + (add ? bins[b].h : 0);
    }
}

static void subtract(gradient_sum *restrict bins, const gradient_sum *restrict taken,
                     int32_t count) {
    for (int32_t b = 0; b < count; b++) {
        bins[b].g -= taken[b].g;
        bins[b].h -= taken[b].h;
    }
}

/* Scores the thresholds whose left sums are (g, h) plus `extra`. Scores aren't negative, so their
 * bits order as they do, and an integer maximum vectorises where a floating one may not. */
static int64_t score_thresholds(const split_search *search, const int64_t *restrict g,
                                const int64_t *restrict h, int32_t count, gradient_sum extra,
                                int64_t *restrict scores) {
    const split_rules rules = *search->rules;
    const gradient_sum total = search->total;
    int64_t top = 0;
    for (int32_t b = 0; b < count; b++) {
        gradient_sum left = {g[b] + extra.g, h[b] + extra.h};
        scores[b] = (int64_t)double_bits(split_score(&rules, left, sum_minus(total, left)));
        top = max_i64(top, scores[b]);
    }
    return top;
}

static void search_thresholds(split *best, const split_search *search, const gradient_sum *bins,
                              int32_t count, int64_t *scratch) {
    int64_t *g = scratch, *h = g + count, *scores = h + count;
    gradient_sum present = {0, 0};
    for (int32_t b = 0; b < count; b++) {
        g[b] = present.g;
        h[b] = present.h;
        present = sum_plus(present, bins[b]);
    }
    const gradient_sum missing = sum_minus(search->total, present), nothing = {0, 0};
    for (int side = 0; present.h != 0 && side < (missing.h != 0 ? 2 : 1); side++) {
        int64_t top = score_thresholds(search, g, h, count, side ? missing : nothing, scores);
        if (top == 0 || top < (int64_t)double_bits(best->score))
            continue;
        int32_t bin = 0;
        while (scores[bin] != top)
            bin++;
        consider_bin(best, search, bin, (gradient_sum){g[bin], h[bin]}, missing);
    }
}

const cpu_loops LOOPS_TABLE = {
    .count_exponents = count_exponents,
    .round_gradients = round_gradients,
    .place_rows = place_rows,
    .widen = widen,
    .subtract = subtract,
    .search_thresholds = search_thresholds,
};
