/* Gradients as integers, whose sums don't depend on the order of the rows.
 *
 * Each tree scales gradients and hessians by a power of two each, and rounds them. The scale is the
 * largest that keeps 63 in 64 of the non-zero magnitudes below 2^16, so that most rows fit narrow
 * accumulators, and an outlier costs the others no precision. But if a group of rows is far smaller
 * than the rest, the scale rises until that group has 2^5 units a row, and the rest take the slower
 * way of large rows. The sum of all magnitudes always stays below 2^61. */
#ifndef GBT_TREE_GRADIENT_UNITS_H
#define GBT_TREE_GRADIENT_UNITS_H

#include "loss/formulas.h"

enum {
    NARROW_BITS = 16,
    NARROW_ROWS = 32768, /* narrow rows that add up in 32 bits without overflow */
    GROUP_BITS = 5,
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

/* The least power of two above `bound`: the fewest bits that hold all whole numbers up to it. */
PORTABLE int32_t bits_for(double bound) {
    return (int32_t)(double_bits(bound) >> 52) - 1022;
}

typedef struct gradient_scale {
    int32_t power;    /* of two */
    int32_t sum_bits; /* hold the sum of all rows' magnitudes, once they are rounded */
    int32_t digits;   /* of NARROW_BITS each, that hold 63 in 64 of them; usually 1 */
} gradient_scale;

/* How many of the smallest magnitudes add up to at most `slack`. */
PORTABLE int64_t rows_within(const int64_t *counts, double slack) {
    int64_t rows = 0;
    for (int32_t e = 0; e < NOT_FINITE_EXPONENT; e++) {
        slack -= (double)counts[e] * double_power_of_two(e - 126);
        if (slack < 0)
            break;
        rows = wrapping_plus(rows, counts[e]);
    }
    return rows;
}

/* The lowest exponent below `end` that is typical of a group of at least `least` rows, or else
 * `end`. The `ignored` smallest magnitudes don't count, and none is below exponent `first`.
 *
 * In any group, some magnitudes lie near zero by chance, and don't mind being rounded. Of those,
 * about 1 in 64 is a further 64 times smaller. A group of its own shows as far more than that. */
PORTABLE int32_t lowest_group(const int64_t *counts, int64_t least, int64_t ignored, int32_t first,
                              int32_t end) {
    enum { SPAN = 6, SHARE = 16 };
    /* The magnitudes up to exponent e, and up to e + SPAN. */
    int64_t below = wrapping_minus(0, ignored), near = below;
    for (int32_t e = first - SPAN; e < end; e++) {
        below = wrapping_plus(below, e >= 0 ? counts[e] : 0);
        near = wrapping_plus(near, counts[e + SPAN]);
        if (below >= least && below > near / SHARE)
            return e;
    }
    return end;
}

/* The scale of the gradients or of the hessians, from all ranks' counts of both. Exponent e means
 * from 2^(e - 127) up to 2^(e - 126).
 *
 * No leaf divides by less than `least_curvature`. So rows whose sums are all but nothing beside it,
 * as those of saturated probabilities are, need no precision. It is enough that the unit which each
 * hessian is rounded up to adds all but nothing too. */
PORTABLE gradient_scale scale_of_exponents(const int64_t *exponents, bool of_hessians,
                                           double least_curvature) {
    enum { GROUP_ROWS = 16 };
    const int64_t *counts = exponents + (of_hessians ? EXPONENTS : 0);
    gradient_scale scale = {0, 1, 1};
    int64_t values = 0;
    int32_t first = 0;
    double bound = 0;
    for (int32_t e = 0; e < NOT_FINITE_EXPONENT; e++) {
        values = wrapping_plus(values, counts[e]);
        first += values == 0;
        bound += (double)counts[e] * double_power_of_two(e - 126);
    }
    if (values <= 0)
        return scale;
    int32_t common = NOT_FINITE_EXPONENT - 1; /* the exponent that 63 in 64 don't exceed */
    for (int64_t above = counts[common]; above <= values / 64 && common > 0;)
        above = wrapping_plus(above, counts[--common]);
    scale.power = NARROW_BITS - (common - 126);

    const int32_t served = GROUP_BITS + 127 - scale.power; /* the least exponent with GROUP_BITS */
    const int64_t least = min_i64(GROUP_ROWS, 1 + values / 64);
    if (lowest_group(counts, least, 0, first, served) < served) {
        const double slack = least_curvature * 0x1p-10;
        const int64_t ignored =
            min_i64(rows_within(exponents + EXPONENTS, slack), rows_within(counts, slack));
        scale.power += served - lowest_group(counts, least, ignored, first, served);
        if (of_hessians && ignored > 0)
            scale.power = max_i32(scale.power, bits_for((double)ignored / slack));
    }

    int32_t bound_power = (int32_t)((double_bits(bound) - 1) >> 52) - 1022; /* log2, rounded up */
    scale.power = min_i32(scale.power, SUM_BITS - bound_power);
    scale.digits = max_i32(1, (common - 126 + scale.power + NARROW_BITS - 1) / NARROW_BITS);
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
