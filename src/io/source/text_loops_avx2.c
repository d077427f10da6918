/* The loops over text, with AVX2. */
#include "io/source/text_loops.h"

#ifdef __AVX2__
#include <immintrin.h>

enum { LANES = 4 };
typedef int64_t words __attribute__((vector_size(32)));
typedef int32_t halves __attribute__((vector_size(16)));

/* Two words of each cell, from `offset` on. */
PORTABLE void load_cells(const char *const *at, int offset, words *low, words *high) {
    const __m256i even =
        _mm256_loadu2_m128i((const void *)(at[2] + offset), (const void *)(at[0] + offset));
    const __m256i odd =
        _mm256_loadu2_m128i((const void *)(at[3] + offset), (const void *)(at[1] + offset));
    *low = (words)_mm256_unpacklo_epi64(even, odd);
    *high = (words)_mm256_unpackhi_epi64(even, odd);
}

PORTABLE words shift_left(words values, words by) {
    return (words)_mm256_sllv_epi64((__m256i)values, (__m256i)by);
}

PORTABLE words shift_right(words values, words by) {
    return (words)_mm256_srlv_epi64((__m256i)values, (__m256i)by);
}

PORTABLE words above_nine(words values) {
    return (words)_mm256_subs_epu8((__m256i)values, _mm256_set1_epi8(9));
}

PORTABLE words sum_bytes(words values) {
    return (words)_mm256_sad_epu8((__m256i)values, _mm256_setzero_si256());
}

PORTABLE words join_lanes(words values) {
    const __m256i twos = _mm256_maddubs_epi16((__m256i)values, _mm256_set1_epi16(10 + (1 << 8)));
    const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(100 + (1 << 16)));
    return (words)(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) +
                   _mm256_srli_epi64(fours, 32));
}

PORTABLE bool any_above(words values, int limit) {
    return _mm256_movemask_epi8((__m256i)(values > limit));
}

PORTABLE halves narrow(words values) {
    return (halves)_mm256_castsi256_si128(
        _mm256_permutevar8x32_epi32((__m256i)values, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
}

PORTABLE __m256d to_doubles(halves values) {
    return _mm256_cvtepi32_pd((__m128i)values);
}

PORTABLE __m256d widen(__m128 values) {
    return _mm256_cvtps_pd(values);
}

PORTABLE __m128 look_up(__m256 items, halves at) {
    return _mm256_castps256_ps128(
        _mm256_permutevar8x32_ps(items, _mm256_castsi128_si256((__m128i)at)));
}

#include "io/source/text_loops_body.h"

const text_loops avx2_text_loops = {split_records, skip_records,  parse_numbers,
                                    checksum,      parse_indices, find_pairs};
#else
const text_loops avx2_text_loops;
#endif
