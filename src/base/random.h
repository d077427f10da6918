/* Randomness as a pure function of its coordinates, so that no thread or rank order can matter.
 *
 * The generators are Philox4x32-10 and Philox2x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel
 * random numbers: as easy as 1, 2, 3", 2011). Their Random123 headers would bring exceptions and
 * iostreams into the kernels, so only a test includes them, to compare. */
#ifndef GBT_BASE_RANDOM_H
#define GBT_BASE_RANDOM_H

#include "base/portable.h"

/* The numbers decide which rows a seed picks, so they never change. */
typedef enum random_purpose {
    RANDOM_HOLD_OUT = 2,
    RANDOM_ROWS = 3,
    RANDOM_COLUMNS = 4,
    RANDOM_DROPOUT = 5,
    RANDOM_FOLDS = 6,
    RANDOM_PAIRS = 7,
    RANDOM_STATISTICS = 8,
    RANDOM_FITS = 9,
} random_purpose;

enum { PHILOX_ROUNDS = 10 };
#define PHILOX_2_FACTOR 0xD256D193U
#define PHILOX_KEY_STEP 0x9E3779B9U

PORTABLE uint64_t random_bits(uint64_t seed, uint32_t round, random_purpose purpose,
                              uint64_t index) {
    uint32_t a = (uint32_t)index, b = (uint32_t)(index >> 32), c = round, d = (uint32_t)purpose;
    for (uint32_t pass = 0; pass < PHILOX_ROUNDS; pass++) {
        uint64_t first = (uint64_t)a * 0xD2511F53U, second = (uint64_t)c * 0xCD9E8D57U;
        a = (uint32_t)(second >> 32) ^ b ^ ((uint32_t)seed + pass * PHILOX_KEY_STEP);
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ ((uint32_t)(seed >> 32) + pass * 0xBB67AE85U);
        d = (uint32_t)first;
    }
    return (uint64_t)b << 32 | a;
}

/* In [0, 1): the cheaper draw for every row, under a key from random_bits. */
PORTABLE float random_unit(uint32_t key, uint32_t index) {
    uint32_t a = index, b = 0;
    for (uint32_t pass = 0; pass < PHILOX_ROUNDS; pass++) {
        uint64_t product = (uint64_t)a * PHILOX_2_FACTOR;
        a = (uint32_t)(product >> 32) ^ b ^ (key + pass * PHILOX_KEY_STEP);
        b = (uint32_t)product;
    }
    return (float)(int32_t)(a >> 8) * 0x1p-24F;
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
