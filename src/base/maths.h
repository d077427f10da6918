/* Elementary functions built from IEEE operations alone, so that every device gives the same bits.
 * They have no branches, so loops over them vectorise. */
#ifndef GBT_BASE_MATHS_H
#define GBT_BASE_MATHS_H

#include <float.h>
#include <math.h>

#include "base/portable.h"

PORTABLE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Unlike fminf and fmaxf, these keep a NaN in `value`, and are one instruction. */
PORTABLE float at_least(float value, float low) {
    return value < low ? low : value;
}
PORTABLE float at_most(float value, float high) {
    return value > high ? high : value;
}

/* Infinities become the largest finite floats; NaN stays. */
PORTABLE float clamp_finite(float value) {
    return at_most(at_least(value, -FLT_MAX), FLT_MAX);
}

/* An integer that orders as the floats do, with both zeros alike. */
PORTABLE uint32_t float_order(float value) {
    uint32_t bits = float_bits(value + 0.0F);
    return bits ^ ((uint32_t)((int32_t)bits >> 31) | 0x80000000U);
}

PORTABLE float float_from_order(uint32_t order) {
    return float_from_bits(order ^ (order >> 31 ? 0x80000000U : 0xFFFFFFFFU));
}

/* 2^power, for powers of normal numbers. */
PORTABLE float float_power_of_two(int32_t power) {
    return float_from_bits((uint32_t)(power + 127) << 23);
}

PORTABLE double double_power_of_two(int32_t power) {
    return double_from_bits((uint64_t)(power + 1023) << 52);
}

/* The nearest double. */
PORTABLE double double_from_int64(int64_t value) {
#if defined(__AVX2__) && !defined(__AVX512DQ__)
    /* AVX2 has no such conversion. Each half is exact as the mantissa of a known power of two, and
     * their sum rounds once. */
    double high = double_from_bits(((uint64_t)value >> 32) ^ 0x4530000080000000U);
    double low = double_from_bits(((uint64_t)value & 0xFFFFFFFFU) | 0x4330000000000000U);
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
#else
    return (double)value;
#endif
}

/* e^x within two units in the last place, for x clamped to [-87, 87].
 * x = k ln 2 + r with |r| <= ln 2 / 2, and e^r by its Taylor series. */
PORTABLE float portable_exp(float x) {
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    x = copysignf(at_most(fabsf(x), 87.0F), x);
    float shifted = x * 1.44269504F + rounder;
    float k = shifted - rounder;
    float r = (x - k * 0x1.62e4p-1F) - k * 0x1.7f7d1cp-20F;
    float tail = 1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040));
    float series = 1 + (r + r * r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * tail))));
    return series * float_from_bits((float_bits(shifted) + 127) << 23);
}

/* ln x for a positive, normal x, within three units in the last place.
 * x = 2^k m with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh((m - 1) / (m + 1)) by its series. */
PORTABLE double portable_log(double x) {
    const uint64_t root_half = 0x3FE6A09E667F3BCDU;
    uint64_t offset = double_bits(x) - root_half;
    double k = (double)((int32_t)(offset >> 32) >> 20);
    double m = double_from_bits((offset & 0x000FFFFFFFFFFFFFU) + root_half);
    double s = (m - 1) / (m + 1), z = s * s;
    double tail = 1.0 / 13 + z * (1.0 / 15 + z * (1.0 / 17 + z * (1.0 / 19 + z * (1.0 / 21))));
    double series =
        1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z * tail))));
    return k * 0.693147180559945309417 + 2 * (s + s * z * series);
}

/* e^x within two units in the last place, for x clamped to [-700, 700]; as portable_exp. */
PORTABLE double portable_exp_double(double x) {
    const double rounder = 0x1.8p52;
    x = copysign(fabs(x) > 700 ? 700 : fabs(x), x);
    double shifted = x * 1.4426950408889634 + rounder;
    double k = shifted - rounder;
    double r = (x - k * 0x1.62e42feep-1) - k * 0x1.a39ef35793c76p-33;
    double tail = 1.0 / 39916800 + r * (1.0 / 479001600 + r * (1.0 / 6227020800));
    tail = 1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880 + r * (1.0 / 3628800 + r * tail)));
    tail = 1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r * tail)));
    double series = 1 + (r + r * r * (0.5 + r * tail));
    return series * double_from_bits((double_bits(shifted) + 1023) << 52);
}

/* ln(1 + x) for x above -1. The quotient undoes the rounding of 1 + x. */
PORTABLE double portable_log1p(double x) {
    double rounded = 1 + x;
    return portable_log(rounded) - ((rounded - 1) - x) / rounded;
}

/* ln Gamma(x) for x from 1 to FLT_MAX: Stirling's series at x + 7, and seven steps back. */
PORTABLE double portable_log_gamma(double x) {
    double steps = x * (x + 1) * (x + 2) * (x + 3) * (x + 4) * (x + 5) * (x + 6);
    double y = x + 7, r = 1 / y, z = r * r;
    double series = 1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680 - z / 1188)));
    return (y - 0.5) * portable_log(y) - y + 0.9189385332046727 + r * series - portable_log(steps);
}

/* The normal distribution's upper tail over its density, for z >= 0, to 11 digits. The polynomial
 * interpolates that ratio over t at the Chebyshev points of u. */
PORTABLE double mills_ratio(double z) {
    double t = 4 / (4 + z), u = 2 * t - 1;
    double p = -2.164967672395868e-07 + u * (-3.254477850057649e-07 + u * 4.134478163746462e-08);
    p = 3.0285032300008205e-07 + u * (3.215845357280202e-06 + u * p);
    p = -1.1237880316936828e-06 + u * (-2.1590214134368164e-05 + u * p);
    p = 8.35404545484661e-05 + u * (0.00014459561988295112 + u * p);
    p = -0.0021805706068513003 + u * (-0.0010218988031944697 + u * p);
    p = 0.03784794035115497 + u * (0.004725102492765327 + u * p);
    p = 0.2426023887216664 + u * (0.11688524147414059 + u * p);
    return t * (0.47330476582712033 + u * (0.38094272768994997 + u * p));
}

/* Like at_least and at_most. */
PORTABLE double double_at_least(double value, double low) {
    return value < low ? low : value;
}
PORTABLE double double_at_most(double value, double high) {
    return value > high ? high : value;
}

/* ln(1 + e^x) */
PORTABLE float softplus(float x) {
    return at_least(x, 0) + (float)portable_log1p(portable_exp(-fabsf(x)));
}

PORTABLE float sigmoid(float margin) {
    return 1 / (1 + portable_exp(-margin));
}

#endif
