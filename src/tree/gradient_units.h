/* Gradients as integers, whose sums don't depend on the order of the rows.
 *
 * Each tree scales gradients and hessians by a power of two each, and rounds them. The scale is the
 * largest that keeps 63 in 64 of the non-zero magnitudes below 2^16 and their sum below 2^61. Most
 * rows thus fit narrow accumulators, while an outlier costs the other rows no precision. */
#ifndef GBT_TREE_GRADIENT_UNITS_H
#define GBT_TREE_GRADIENT_UNITS_H

#include "loss/formulas.h"

enum {
    NARROW_BITS = 16,
    NARROW_ROWS = 32768, /* narrow rows that add up in 32 bits without overflow */
    SUM_BITS = 61,
    NOT_FINITE_EXPONENT = 255,
    ZERO_EXPONENT = 256,
    EXPONENTS = 257,
    EXPONENT_WORDS = 2 * EXPONENTS, /* a count for each exponent: of gradients, then of hessians */
};

typedef struct gradient_sum {
    alignas(16) int64_t g;
    int64_t h;
} gradient_sum;

/* True sums never overflow. But kernels that are queued behind an aborted allreduce run on whatever
 * it left, so these wrap. */
PORTABLE int64_t wrapping_plus(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

PORTABLE int64_t wrapping_minus(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

PORTABLE gradient_sum sum_plus(gradient_sum a, gradient_sum b) {
    gradient_sum result = {wrapping_plus(a.g, b.g), wrapping_plus(a.h, b.h)};
    return result;
}

PORTABLE gradient_sum sum_minus(gradient_sum a, gradient_sum b) {
    gradient_sum result = {wrapping_minus(a.g, b.g), wrapping_minus(a.h, b.h)};
    return result;
}

/* Which count of the exponent histogram a value adds to. */
PORTABLE uint32_t exponent_of(float value) {
    return value == 0 ? (uint32_t)ZERO_EXPONENT : float_bits(value) >> 23 & 255;
}

/* The fewest bits that hold every whole number up to `bound`, which is at least 1. */
PORTABLE int32_t bits_for(double bound) {
    return (int32_t)(double_bits(bound) >> 52) - 1022;
}

typedef struct gradient_scale {
    int32_t power;    /* of two */
    int32_t sum_bits; /* hold the sum of all rows' magnitudes, once they are rounded */
} gradient_scale;

/* From the counts of all ranks. Exponent e means below 2^(e - 126). */
PORTABLE gradient_scale scale_of_exponents(const int64_t *counts) {
    gradient_scale scale = {0, 1};
    int64_t values = 0;
    double bound = 0;
    for (int32_t e = 0; e < NOT_FINITE_EXPONENT; e++) {
        values = wrapping_plus(values, counts[e]);
        bound += (double)counts[e] * double_power_of_two(e - 126);
    }
    if (values <= 0)
        return scale;
    int32_t common = NOT_FINITE_EXPONENT - 1; /* the exponent that 63 in 64 don't exceed */
    for (int64_t above = counts[common]; above <= values / 64 && common > 0;)
        above = wrapping_plus(above, counts[--common]);
    int32_t bound_power = (int32_t)((double_bits(bound) - 1) >> 52) - 1022; /* log2, rounded up */
    scale.power = min_i32(NARROW_BITS - (common - 126), SUM_BITS - bound_power);
    /* Rounding adds at most a unit to a row, and the factor covers that of `bound` itself. */
    scale.sum_bits =
        bits_for((bound * double_power_of_two(scale.power) + (double)values) * (1 + 0x1p-40));
    return scale;
}

/* A power of two as two factors, since it may be outside the range of a float. */
typedef struct unit_scale {
    float first, second;
} unit_scale;

PORTABLE unit_scale scale_of_power(int32_t power) {
    unit_scale scale = {float_power_of_two(power / 2), float_power_of_two(power - power / 2)};
    return scale;
}

/* One row's rounded gradient and hessian.
 * Narrow, if both are below 2^16: the gradient is the high half and the hessian the low, so that
 * one 64-bit addition adds both, for up to NARROW_ROWS rows.
 * Large otherwise: the halves are the two integers as floats, with the hessian's sign bit set. */
typedef uint64_t gradient_pair;

/* The pair that counts a row. */
enum { ONE_ROW = 1 };

PORTABLE bool pair_is_large(gradient_pair pair) {
    return (int32_t)(uint32_t)pair < 0;
}

/* A value that isn't finite becomes some bounded number; the exponent histogram has reported it. */
PORTABLE float round_to_units(float value, unit_scale scale) {
    float units = rintf(value * scale.first * scale.second);
    return fabsf(units) <= 0x1p61F ? units : 0;
}

PORTABLE gradient_pair pair_of(gradient row, unit_scale g_scale, unit_scale h_scale) {
    const float limit = 1 << NARROW_BITS;
    float g = round_to_units(row.g, g_scale);
    float h = at_least(round_to_units(row.h, h_scale), row.h > 0 ? 1.0F : 0.0F);
    bool narrow = at_least(fabsf(g), h) < limit;
    uint32_t narrow_g = (uint32_t)(int32_t)(narrow ? g : 0);
    uint32_t narrow_h = (uint32_t)(int32_t)(narrow ? h : 0);
    uint32_t high = narrow ? narrow_g : float_bits(g);
    uint32_t low = narrow ? narrow_h : float_bits(h) | 0x80000000U;
    return (uint64_t)high << 32 | low;
}

/* Also unpacks a sum of narrow pairs. */
PORTABLE gradient_sum narrow_sum(gradient_pair pair) {
    gradient_sum sum = {(int64_t)pair >> 32, (int64_t)(pair & 0xFFFFFFFFU)};
    return sum;
}

PORTABLE gradient_sum pair_sum(gradient_pair pair) {
    if (!pair_is_large(pair))
        return narrow_sum(pair);
    gradient_sum sum = {(int64_t)float_from_bits((uint32_t)(pair >> 32)),
                        (int64_t)float_from_bits((uint32_t)pair & 0x7FFFFFFFU)};
    return sum;
}

#endif
