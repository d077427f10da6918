/* The loops over packed bins, compiled for each CPU level with loops_body.h. */
#include "cpu/search_body.h"

#ifdef __AVX512BW__
#include <immintrin.h>
#endif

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

static void subtract_packed(gradient_pair *rest, const gradient_pair *whole,
                            const gradient_pair *taken, int32_t count) {
    const int32_t length = packed_length(count);
    INDEPENDENT_ITERATIONS
    for (int32_t b = 0; b < length; b++)
        rest[b] = whole[b] - taken[b];
}

/* may_reach in single precision, for thresholds with `sums` and `extra` on their left. Whatever
 * overflows passes. */
PORTABLE bool packed_may_reach(const screen *terms, const gradient_pair *sums, int32_t length,
                               gradient_sum total, gradient_sum extra) {
    const float lambda = saturated_float(terms->lambda), bar = saturated_float(terms->bar);
    const int32_t g_extra = (int32_t)extra.g, h_extra = (int32_t)extra.h;
    const int32_t g_total = (int32_t)total.g, h_total = (int32_t)total.h;
    const int32_t least = (int32_t)(terms->least < INT32_MAX ? terms->least : INT32_MAX);
    int32_t reached = 0;
    for (int32_t b = 0; b < length; b++) {
        const int32_t g = (int32_t)(sums[b] >> 32) + g_extra, h = (int32_t)sums[b] + h_extra;
        const float g_left = (float)g, g_right = (float)(g_total - g);
        const float left = (float)h + lambda, right = (float)(h_total - h) + lambda;
        reached |= (min_i32(h, h_total - h) >= least) &
                   !(g_left * g_left * right + g_right * g_right * left < bar * left * right);
    }
    return reached;
}

/* The threshold before bin 0 isn't screened, but its mirror image after the last bin is. */
static void search_packed(split *best, const split_search *search, packed_bins bins, int32_t count,
                          int64_t *scratch) {
    const screen terms = screen_for(search, best->score, 0x1p-19);
    const gradient_sum total = search->total.sum, present = narrow_sum(bins.sums[count - 1]);
    const gradient_sum missing = sum_minus(total, present);
    const int32_t length = packed_length(count);
    if (terms.bar > 0x1p-100 &&
        !packed_may_reach(&terms, bins.sums, length, total, (gradient_sum){0, 0}) &&
        !((missing.g | missing.h) && packed_may_reach(&terms, bins.sums, length, total, missing)))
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
                   (tally){present, bins.counts ? (int64_t)bins.counts[count - 1] : 0}, false);
}
