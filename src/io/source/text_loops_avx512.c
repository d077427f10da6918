/* The loops over text, with AVX-512. */
#include "io/source/text_loops.h"

#ifdef __AVX512BW__
#include <immintrin.h>

enum { LANES = 8 };
typedef int64_t words __attribute__((vector_size(64)));
typedef int32_t halves __attribute__((vector_size(32)));

PORTABLE __m512i load_every_other(const char *const *at, int offset) {
    __m512i all = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(at[0] + offset)));
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const void *)(at[2] + offset)), 1);
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const void *)(at[4] + offset)), 2);
    return _mm512_inserti32x4(all, _mm_loadu_si128((const void *)(at[6] + offset)), 3);
}

/* Two words of each cell, from `offset` on. */
PORTABLE void load_cells(const char *const *at, int offset, words *low, words *high) {
    const __m512i even = load_every_other(at, offset), odd = load_every_other(at + 1, offset);
    *low = (words)_mm512_unpacklo_epi64(even, odd);
    *high = (words)_mm512_unpackhi_epi64(even, odd);
}

PORTABLE words shift_left(words values, words by) {
    return (words)_mm512_sllv_epi64((__m512i)values, (__m512i)by);
}

PORTABLE words shift_right(words values, words by) {
    return (words)_mm512_srlv_epi64((__m512i)values, (__m512i)by);
}

PORTABLE words above_nine(words values) {
    return (words)_mm512_subs_epu8((__m512i)values, _mm512_set1_epi8(9));
}

PORTABLE words sum_bytes(words values) {
    return (words)_mm512_sad_epu8((__m512i)values, _mm512_setzero_si512());
}

PORTABLE words join_lanes(words values) {
    const __m512i twos = _mm512_maddubs_epi16((__m512i)values, _mm512_set1_epi16(10 + (1 << 8)));
    const __m512i fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(100 + (1 << 16)));
    return (words)(_mm512_mul_epu32(fours, _mm512_set1_epi64(10000)) +
                   _mm512_srli_epi64(fours, 32));
}

PORTABLE bool any_above(words values, int limit) {
    return _mm512_cmpgt_epi64_mask((__m512i)values, _mm512_set1_epi64(limit));
}

PORTABLE halves narrow(words values) {
    return (halves)_mm512_cvtepi64_epi32((__m512i)values);
}

PORTABLE __m512d to_doubles(halves values) {
    return _mm512_cvtepi32_pd((__m256i)values);
}

PORTABLE __m512d widen(__m256 values) {
    return _mm512_cvtps_pd(values);
}

PORTABLE __m256 look_up(__m256 items, halves at) {
    return _mm256_permutevar8x32_ps(items, (__m256i)at);
}

#include "io/source/text_loops_body.h"

const text_loops avx512_text_loops = {split_records, skip_records,  parse_numbers,
                                      checksum,      parse_indices, find_pairs};
#else
const text_loops avx512_text_loops;
#endif
