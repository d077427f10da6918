/* PTX's types, and its arithmetic where that is more than one operator of C. */
#ifndef GBT_PTX_ARITHMETIC_H
#define GBT_PTX_ARITHMETIC_H

#include <fenv.h>
#include <math.h>

#include "base/maths.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef __uint128_t u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128_t s128; /* holds the values of all the other integer types but u128 */
typedef float f32;
typedef double f64;

PORTABLE f32 ptx_f32(u32 bits) {
    return float_from_bits(bits);
}

PORTABLE f64 ptx_f64(u64 bits) {
    return double_from_bits(bits);
}

/* Single-precision arithmetic gives one NaN, whichever it was given. Doubles keep their payloads.
 */
PORTABLE u32 ptx_f32_result(f32 value) {
    return isnan(value) ? 0x7FFFFFFF : float_bits(value);
}

PORTABLE u64 ptx_f64_result(f64 value) {
    return double_bits(value);
}

PORTABLE u64 ptx_join(u32 low, u32 high) {
    return (u64)high << 32 | low;
}

/* Returns the sum, and keeps the carry or borrow out of its low `bits`. */
PORTABLE u64 ptx_carry(bool *carry, u128 sum, int bits) {
    *carry = sum >> bits & 1;
    return (u64)sum;
}

/* No division traps. By zero, PTX leaves the result open, and this has all bits set. */
u64 ptx_quotient(s128 dividend, s128 divisor);
u64 ptx_remainder(s128 dividend, s128 divisor);

/* The place of the highest bit that differs from the sign; -1 if none does. */
int ptx_top_bit(s128 value);

u64 ptx_reverse(u64 value, int bits);
u64 ptx_extract(s128 value, int start, int length, bool is_signed);
u64 ptx_insert(u64 field, u64 into, int start, int length);

/* Each of the selector's four low nibbles picks a byte, or from 8 on, eight copies of its sign. */
u32 ptx_permute(u64 bytes, u32 selector);

/* The nearest value of an integer type. The float is a whole number or an infinity. */
u64 ptx_saturate(s128 value, int bits, bool is_signed);
u64 ptx_saturate_float(f64 value, int bits, bool is_signed);

/* To [0, 1]; a NaN gives 0. */
f64 ptx_clamp_to_unit(f64 value);

/* A NaN counts only if both are one, and -0 is less than 0. */
f64 ptx_least(f64 a, f64 b);

/* div.approx at its worst: two units in the last place towards zero if the simulator's seed is
 * even, and away from it if that is odd. Divisors above 2^126 count as infinite. */
f32 ptx_rough_quotient(f32 dividend, f32 divisor);

#endif
