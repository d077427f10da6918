/* Compares 64 bytes of padded text at a time, and gives a bit for each. */
#ifndef GBT_IO_BYTE_MASKS_H
#define GBT_IO_BYTE_MASKS_H

#include "io/plain_number.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef signed char byte_vector __attribute__((vector_size(16)));

/* One bit for each byte of a comparison's result. */
PORTABLE uint64_t gather_bits(byte_vector matches) {
#ifdef __SSE2__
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
    for (int i = 0; i < 64; i += 16) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)((bytes == (signed char)a) | (bytes == (signed char)b) |
                                          (bytes == (signed char)c)))
                << i;
    }
    return mask;
}

PORTABLE uint64_t match_digits(const char *at) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i += 16) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)((bytes >= '0') & (bytes <= '9'))) << i;
    }
    return mask;
}

#endif
