/* A sum of doubles that doesn't depend on their order: one long fixed-point number, rounded once.
 * Sums merge by adding their limbs, so they can be allreduced. Start from {0}. */
#ifndef GBT_BASE_EXACT_SUM_H
#define GBT_BASE_EXACT_SUM_H

#include "base/maths.h"

/* Each limb takes 28 bits of a term, which leaves room for the carries of 2^35 terms. The range,
 * 2^-560 to 2^500, holds any product of three floats; lower bits of a term are dropped. The last
 * word counts terms that are above the range or not finite. */
enum {
    EXACT_LIMB_BITS = 28,
    EXACT_LIMBS = 40,
    EXACT_LOWEST_POWER = -560,
    EXACT_WORDS = EXACT_LIMBS + 1
};

typedef struct exact_sum {
    int64_t words[EXACT_WORDS];
} exact_sum;

PORTABLE void exact_add(exact_sum *sum, double term) {
    const uint64_t limb_mask = (1U << EXACT_LIMB_BITS) - 1, hidden_bit = (uint64_t)1 << 52;
    uint64_t bits = double_bits(term), mantissa = (bits & (hidden_bit - 1)) | hidden_bit;
    int32_t place = (int32_t)(bits >> 52 & 0x7FF) - 1075 - EXACT_LOWEST_POWER;
    mantissa >>= min_i32(max_i32(-place, 0), 63); /* without a branch, as zeros come at random */
    place = max_i32(place, 0);
    int32_t limb = place / EXACT_LIMB_BITS, shift = place % EXACT_LIMB_BITS;
    if (limb + 4 >= EXACT_LIMBS) { /* the top limbs are kept for carries */
        sum->words[EXACT_LIMBS]++;
        return;
    }
    int64_t sign = bits >> 63 ? -1 : 1;
    uint64_t upper = mantissa >> (EXACT_LIMB_BITS - shift);
    sum->words[limb] += sign * (int64_t)(mantissa << shift & limb_mask);
    sum->words[limb + 1] += sign * (int64_t)(upper & limb_mask);
    sum->words[limb + 2] += sign * (int64_t)(upper >> EXACT_LIMB_BITS);
}

PORTABLE void exact_merge(exact_sum *sum, const exact_sum *other) {
    for (int i = 0; i < EXACT_WORDS; i++)
        sum->words[i] += other->words[i];
}

/* The nearest double; NaN if a term was out of range. */
double exact_value(const exact_sum *sum);

#endif
