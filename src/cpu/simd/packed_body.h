/* The loops over packed bins: a part of loops_body.h. */
#include "cpu/simd/search_body.h"

static void run_up(gradient_pair *restrict narrow, int32_t count, gradient_pair *restrict sums) {
    const int32_t length = packed_length(count);
#ifdef __AVX512BW__
    const __m512i zero = _mm512_setzero_si512();
    __m512i before = zero;
    for (int32_t b = 0; b < length; b += 8) {
        __m512i eight = _mm512_loadu_si512(narrow + b);
        _mm512_storeu_si512(narrow + b, zero);
        eight = _mm512_add_epi64(eight, _mm512_alignr_epi64(eight, zero, 7));
        eight = _mm512_add_epi64(eight, _mm512_alignr_epi64(eight, zero, 6));
        eight = _mm512_add_epi64(eight, _mm512_alignr_epi64(eight, zero, 4));
        _mm512_storeu_si512(sums + b, _mm512_add_epi64(eight, before));
        before = _mm512_add_epi64(before, _mm512_permutexvar_epi64(_mm512_set1_epi64(7), eight));
    }
#else
    gradient_pair sum = 0;
#pragma GCC unroll 8
    for (int32_t b = 0; b < length; b++)
        sums[b] = sum += narrow[b];
    memset(narrow, 0, (size_t)length * sizeof *narrow);
#endif
}

typedef struct float_sum {
    float g, h;
} float_sum;

/* Whatever overflows passes. */
PORTABLE bool halves_may_reach(float_sum a, float_sum b, float lambda, float least, float bar) {
    const float a_weight = a.h + lambda, b_weight = b.h + lambda;
    return ((a.h < b.h ? a.h : b.h) >= least) &
           !(a.g * a.g * b_weight + b.g * b.g * a_weight < bar * a_weight * b_weight);
}

/* Gradients can cancel, so their sum gets `slack` for what was rounded off them before. */
PORTABLE float_sum with_missing(float_sum part, float_sum missing, float slack) {
    return (float_sum){fabsf(part.g + missing.g) + slack, part.h + missing.h};
}

/* may_reach in single precision, with `missing` on either side if the constant `lacks` is set. The
 * threshold before bin 0 isn't tried, but its mirror image after the last bin is. */
PORTABLE bool packed_may_reach(const gain_bound *terms, const gradient_pair *sums, int32_t count,
                               gradient_sum missing, bool lacks) {
    const float lambda = saturated_float(terms->lambda), bar = saturated_float(terms->bar);
    const float least = saturated_float(terms->least);
    const gradient_sum present = narrow_sum(sums[count - 1]);
    const float_sum rest = {(float)missing.g, (float)missing.h};
    const float slack = fabsf(rest.g) * 0x1p-22F;
    const int32_t length = packed_length(count);
    int32_t reached = 0;
    for (int32_t b = 0; b < length; b++) {
        const int32_t g = (int32_t)(sums[b] >> 32), h = (int32_t)sums[b];
        const float_sum left = {(float)g, (float)h};
        const float_sum right = {(float)((int32_t)present.g - g), (float)((int32_t)present.h - h)};
        if (lacks)
            reached |= (int32_t)halves_may_reach(left, with_missing(right, rest, slack), lambda,
                                                 least, bar) |
                       halves_may_reach(with_missing(left, rest, slack), right, lambda, least, bar);
        else
            reached |= halves_may_reach(left, right, lambda, least, bar);
    }
    return reached;
}

static void search_packed(split *best, const split_search *search, packed_bins bins, int32_t count,
                          int64_t *scratch) {
    const gain_bound terms = gain_bound_for(search, best->score, 0x1p-19);
    const gradient_sum present = narrow_sum(bins.sums[count - 1]);
    const gradient_sum missing = sum_minus(search->total.sum, present);
    if ((double)present.h < terms.least)
        return;
    if (terms.bar > 0x1p-100 && takes_path(PATH_PACKED_BOUND) &&
        !((missing.g | missing.h) ? packed_may_reach(&terms, bins.sums, count, missing, true)
                                  : packed_may_reach(&terms, bins.sums, count, missing, false)))
        return;
    const running_sums before = running_sums_in(scratch, count);
    before.g[0] = before.h[0] = before.rows[0] = 0;
    for (int32_t b = 1; b < count; b++) {
        const gradient_sum sum = narrow_sum(bins.sums[b - 1]);
        before.g[b] = sum.g;
        before.h[b] = sum.h;
    }
    if (bins.counts)
        memcpy(before.rows + 1, bins.counts, (size_t)(count - 1) * sizeof *bins.counts);
    search_running(best, search, before, count,
                   (gradient_stats){present, bins.counts ? (int64_t)bins.counts[count - 1] : 0},
                   false);
}
