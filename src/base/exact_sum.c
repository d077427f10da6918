/* Rounds an exact sum to a double. */
#include "base/exact_sum.h"

/* Writes sign * sum with every limb in range. Returns false if that number is negative. */
static bool carry(const exact_sum *sum, int64_t sign, uint64_t limbs[EXACT_LIMBS]) {
    int64_t carried = 0;
    for (int i = 0; i < EXACT_LIMBS; i++) {
        carried += sign * sum->words[i];
        limbs[i] = (uint64_t)carried & ((1U << EXACT_LIMB_BITS) - 1);
        carried >>= EXACT_LIMB_BITS;
    }
    return carried == 0;
}

double exact_value(const exact_sum *sum) {
    if (sum->words[EXACT_LIMBS])
        return NAN;
    uint64_t limbs[EXACT_LIMBS];
    bool negative = !carry(sum, 1, limbs);
    if (negative)
        carry(sum, -1, limbs);

    /* Take the leading 63 bits. Any bit below them sets the lowest, which settles ties. */
    uint64_t leading = 0;
    int power = EXACT_LOWEST_POWER;
    for (int bit = EXACT_LIMBS * EXACT_LIMB_BITS - 1; bit >= 0; bit--) {
        uint64_t digit = limbs[bit / EXACT_LIMB_BITS] >> (bit % EXACT_LIMB_BITS) & 1;
        bool full = leading >> 62;
        leading = (full ? leading : leading << 1) | digit;
        power += full;
    }
    double magnitude = (double)leading * double_power_of_two(power);
    return negative ? -magnitude : magnitude;
}
