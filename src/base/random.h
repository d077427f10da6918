/* Randomness as a pure function of its coordinates, so that no thread or rank order can matter. */
#ifndef GBT_BASE_RANDOM_H
#define GBT_BASE_RANDOM_H

#define R123_USE_SSE 0 /* its C++ wrappers for SSE throw, which kernels are built without */
#include <Random123/philox.h>

#include "base/portable.h"

/* The numbers decide which rows a seed picks, so they never change. */
typedef enum random_purpose {
    RANDOM_CUT_SAMPLE = 1,
    RANDOM_HOLD_OUT = 2,
    RANDOM_ROWS = 3,
    RANDOM_COLUMNS = 4,
    RANDOM_DROPOUT = 5,
    RANDOM_FOLDS = 6,
    RANDOM_PAIRS = 7,
} random_purpose;

PORTABLE uint64_t random_bits(uint64_t seed, uint32_t round, random_purpose purpose,
                              uint64_t index) {
    philox4x32_ctr_t counter = {
        {(uint32_t)index, (uint32_t)(index >> 32), round, (uint32_t)purpose}};
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    philox4x32_ctr_t bits = philox4x32(counter, key);
    return (uint64_t)bits.v[1] << 32 | bits.v[0];
}

/* In [0, 1): the cheaper draw for every row, under a key from random_bits. */
PORTABLE float random_unit(uint32_t key, uint32_t index) {
    philox2x32_ctr_t counter = {{index, 0}};
    philox2x32_key_t whole_key = {{key}};
    return (float)(int32_t)(philox2x32(counter, whole_key).v[0] >> 8) * 0x1p-24F;
}

/* Member `k` of a sample of `size` out of `count` positions, size <= count: one from each of
 * `size` even runs. The members ascend, and a sorted file is covered from end to end. */
PORTABLE int64_t sample_member(uint64_t seed, random_purpose purpose, int64_t count, int64_t size,
                               int64_t k) {
    if (size == count)
        return k;
    int64_t first = share_start(count, size, k), length = share_start(count, size, k + 1) - first;
    return first + (int64_t)(random_bits(seed, 0, purpose, (uint64_t)k) % (uint64_t)length);
}

#endif
