/* Looks up 16 floats at once in a small table, by permutes, as gathers are slower. Each function
 * gives items[at % its size], and reads that many items. */
#ifndef GBT_DATA_LOOKUP_AVX512_H
#define GBT_DATA_LOOKUP_AVX512_H

#include <immintrin.h>

#include "base/portable.h"

PORTABLE __m512 among_32(const float *items, __m512i at) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(items), at, _mm512_loadu_ps(items + 16));
}

PORTABLE __m512 by_bit(__m512i at, int bit, __m512 clear, __m512 set) {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(at, _mm512_set1_epi32(bit)), clear, set);
}

PORTABLE __m512 among_64(const float *items, __m512i at) {
    return by_bit(at, 32, among_32(items, at), among_32(items + 32, at));
}

PORTABLE __m512 among_128(const float *items, __m512i at) {
    return by_bit(at, 64, among_64(items, at), among_64(items + 64, at));
}

PORTABLE __m512 among_256(const float *items, __m512i at) {
    return by_bit(at, 128, among_128(items, at), among_128(items + 128, at));
}

#endif
