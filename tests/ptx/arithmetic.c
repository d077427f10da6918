/* PTX's arithmetic, as its manual defines it for every operand. */
#include "ptx/arithmetic.h"

#include "sim/control.h"

u64 ptx_quotient(s128 dividend, s128 divisor) {
    return divisor ? (u64)(dividend / divisor) : UINT64_MAX;
}

u64 ptx_remainder(s128 dividend, s128 divisor) {
    return divisor ? (u64)(dividend % divisor) : UINT64_MAX;
}

int ptx_top_bit(s128 value) {
    const u64 differing = (u64)(value < 0 ? ~value : value);
    return differing ? 63 - __builtin_clzll(differing) : -1;
}

u64 ptx_reverse(u64 value, int bits) {
    u64 reversed = 0;
    for (int i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static u64 low_bits(int count) {
    return count < 64 ? ((u64)1 << count) - 1 : UINT64_MAX;
}

u64 ptx_extract(s128 value, int start, int length, bool is_signed) {
    const u64 mask = low_bits(length), field = (u64)(value >> min_i32(start, 64)) & mask;
    const bool negative = is_signed && field > mask >> 1;
    return negative ? field | ~mask : field;
}

u64 ptx_insert(u64 field, u64 into, int start, int length) {
    if (start >= 64)
        return into;
    const u64 mask = low_bits(length) << start;
    return (into & ~mask) | (field << start & mask);
}

u32 ptx_permute(u64 bytes, u32 selector) {
    u32 picked = 0;
    for (int shift = 0; shift < 32; shift += 8, selector >>= 4) {
        const u32 byte = (u8)(bytes >> 8 * (selector & 7));
        picked |= (selector & 8 ? (byte >> 7) * 255 : byte) << shift;
    }
    return picked;
}

u64 ptx_saturate(s128 value, int bits, bool is_signed) {
    const s128 most = low_bits(bits - is_signed), least = is_signed ? -most - 1 : 0;
    return (u64)(value < least ? least : value > most ? most : value);
}

u64 ptx_saturate_float(f64 value, int bits, bool is_signed) {
    return ptx_saturate((s128)fmin(fmax(value, -0x1p64), 0x1p64), bits, is_signed);
}

f64 ptx_clamp_to_unit(f64 value) {
    return value > 0 ? fmin(value, 1) : 0;
}

f64 ptx_least(f64 a, f64 b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

f32 ptx_rough_quotient(f32 dividend, f32 divisor) {
    if (fabsf(divisor) > 0x1p126F)
        return dividend * copysignf(0, divisor);
    const f32 exact = dividend / divisor;
    if (exact == 0 || !isfinite(exact))
        return exact;
    const f32 towards = copysignf(sim.seed % 2 ? INFINITY : 0, exact);
    return nextafterf(nextafterf(exact, towards), towards);
}
