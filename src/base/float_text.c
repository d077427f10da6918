/* Writes the floats that predictions mostly are, as std::to_chars does but three times as fast. In
 * their range the scaled bounds of the rounding interval are exact in 64 bits. */
#include "base/fast_paths.h"
#include "base/maths.h"
#include "base/number.h"

typedef struct decimal {
    uint32_t digits; /* below 10^9 */
    int places;      /* the value is digits / 10^places */
} decimal;

/* The shortest decimal that rounds to the positive float of these bits, and the nearest such. */
static decimal shortest_decimal(uint32_t bits) {
    static const uint64_t fives[] = {
        1,      5,       25,      125,      625,       3125,       15625,      78125,
        390625, 1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625, 30517578125};
    const uint64_t whole = (bits & 0x7FFFFF) | 0x800000; /* the value is whole / 2^halvings */
    const int halvings = 150 - (int)(bits >> 23);
    const bool lopsided = whole == 0x800000; /* the float below is half as far as the one above */
    /* With these places the interval is from 1 to 10 units wide. The factor is log10(2), and the
     * term log10(4 / 3). */
    const int places = (halvings * 315653 + (lopsided ? 131008 : 0) + (1 << 20) - 1) >> 20;
    const int shift = halvings + 2 - places;
    const uint64_t step = fives[places], value = 4 * whole * step, unit = UINT64_C(1) << shift;
    /* Here no bound is a whole number of units, so it doesn't matter whether they belong. */
    const uint64_t least = ((value - (2 - lopsided) * step) >> shift) + 1;
    const uint64_t most = (value + 2 * step) >> shift, tens = most / 10 * 10;
    const uint64_t nearest = (value + unit / 2 - 1 + (value >> shift & 1)) >> shift;
    return (decimal){(uint32_t)(tens >= least ? tens : nearest + (nearest < least)), places};
}

/* Eight digits as bytes, the first lowest. */
static uint64_t spread_digits(uint32_t number) {
    const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    const uint64_t hundreds = fours * 5243 >> 19 & UINT64_C(0x0000007F0000007F);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);
    return tens | (twos - 10 * tens) << 8;
}

/* Chooses the shorter form, and the plain one on a tie. */
static int write_decimal(decimal number, char *text) {
    const uint64_t zeros = UINT64_C(0x3030303030303030);
    /* It has 7 to 9 digits. With 9, the last is apart. */
    const bool nine = number.digits >= 100000000, seven = number.digits < 10000000;
    const uint32_t ninth = nine ? number.digits % 10 : 0;
    const uint64_t values = spread_digits(nine ? number.digits / 10 : number.digits) >> 8 * seven;
    const int count = ninth ? 9 : 8 - __builtin_clzll(values) / 8;
    const int before = 8 + nine - seven - number.places; /* digits before the point */
    const bool small = before <= 0, plain = before >= (count > 1 ? -3 : -2);
    const int lead = !plain ? 1 : small ? 0 : before, at = plain && small ? 1 - before : 0;
    const uint64_t all = values | zeros, rest = all >> 8 * lead;
    memcpy(text, lead ? &all : &zeros, sizeof all);
    memcpy(text + at + lead + 1, &rest, sizeof rest);
    text[at + 9] = (char)('0' + ninth);
    text[lead ? lead : 1] = '.';
    const int length = count > lead ? at + count + 1 : lead;
    if (plain)
        return length;
    memcpy(text + length, (char[]){'e', '-', '0', (char)('1' - before)}, 4);
    return length + 4;
}

int format_float(float value, char text[NUMBER_TEXT_SIZE]) {
    const float size = fabsf(value);
    const int sign = (int)(float_bits(value) >> 31);
    const bool zero = float_bits(size) == 0;
    if (!(zero || (size >= 0x1p-26F && size < 1e5F)) || !takes_path(PATH_FLOAT_TEXT))
        return format_any_float(value, text);
    text[0] = '-';
    text[sign] = '0';
    const int length =
        sign + (zero ? 1 : write_decimal(shortest_decimal(float_bits(size)), text + sign));
    text[length] = '\0';
    return length;
}
