/* Compares 64 bytes of padded text at a time, and gives a bit for each. It uses the widest vectors
 * that the including file is compiled for. */
#ifndef GBT_IO_SOURCE_BYTE_MASKS_H
#define GBT_IO_SOURCE_BYTE_MASKS_H

#include "io/columns/plain_number.h"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#ifdef __AVX512BW__
PORTABLE uint64_t match_any(const char *at, char a, char b, char c) {
    const __m512i text = _mm512_loadu_si512(at);
    return _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(a)) |
           _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(b)) |
           _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(c));
}

PORTABLE uint64_t match_below(const char *at, char limit) {
    return _mm512_cmplt_epi8_mask(_mm512_loadu_si512(at), _mm512_set1_epi8(limit));
}

PORTABLE int list_places(const char *at, uint64_t bits, const char **places) {
    const __m512i steps = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m512i base = _mm512_set1_epi64((intptr_t)at);
    const char **next = places;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
        const __mmask16 own = (__mmask16)(bits >> i);
        const __m512i all = _mm512_add_epi32(steps, _mm512_set1_epi32(i));
        const __m512i found = _mm512_mask_compress_epi32(all, own, all);
        _mm512_storeu_si512(next, base + _mm512_cvtepu32_epi64(_mm512_castsi512_si256(found)));
        if (__builtin_popcount(own) > 8)
            _mm512_storeu_si512(next + 8,
                                base + _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(found, 1)));
        next += __builtin_popcount(own);
    }
    return (int)(next - places);
}
#else

#ifdef __AVX2__
typedef signed char byte_vector __attribute__((vector_size(32)));
#else
typedef signed char byte_vector __attribute__((vector_size(16)));
#endif

/* One bit for each byte of a comparison's result. */
PORTABLE uint64_t gather_bits(byte_vector matches) {
#ifdef __AVX2__
    return (uint32_t)_mm256_movemask_epi8((__m256i)matches);
#elif defined(__SSE2__)
    return (uint64_t)_mm_movemask_epi8((__m128i)matches);
#else
    const uint64_t weights = UINT64_C(0x8040201008040201);
    const char *bytes = (const char *)&matches;
    return ((load_word(bytes) & weights) * EACH_BYTE(1) >> 56) |
           ((load_word(bytes + 8) & weights) * EACH_BYTE(1) >> 56 << 8);
#endif
}

PORTABLE uint64_t match_any(const char *at, char a, char b, char c) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)((bytes == (signed char)a) | (bytes == (signed char)b) |
                                          (bytes == (signed char)c)))
                << i;
    }
    return mask;
}

/* Bytes that aren't ASCII count as below. */
PORTABLE uint64_t match_below(const char *at, char limit) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)(bytes < (signed char)limit)) << i;
    }
    return mask;
}

/* Lists `at` plus the number of each set bit, and says how many they are. It may write up to 72. */
PORTABLE int list_places(const char *at, uint64_t bits, const char **places) {
    int count = 0;
#ifdef __AVX2__
    /* In runs, so that the loop's end is seldom a surprise. */
    count = __builtin_popcountll(bits);
    for (; bits; places += 6)
        for (int i = 0; i < 6; i++, bits &= bits - 1)
            places[i] = at + _tzcnt_u64(bits);
#else
    for (; bits; bits &= bits - 1)
        places[count++] = at + __builtin_ctzll(bits);
#endif
    return count;
}
#endif

PORTABLE uint64_t match_byte(const char *at, char byte) {
    return match_any(at, byte, byte, byte);
}

#endif
