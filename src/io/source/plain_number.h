/* Short decimals without an exponent, parsed eight bytes at a time and rounded exactly. */
#ifndef GBT_IO_SOURCE_PLAIN_NUMBER_H
#define GBT_IO_SOURCE_PLAIN_NUMBER_H

#include <math.h>

#include "io/source/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

PORTABLE uint64_t load_word(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The first bytes of padded text, seven at most. */
PORTABLE uint64_t short_word(span text) {
    return load_word(text.begin) & ((UINT64_C(1) << 8 * min_i64(text.end - text.begin, 7)) - 1);
}

/* The first byte from `at` on that is below `limit`, which is ASCII. Padding ends the search. */
PORTABLE const char *find_byte_below(const char *at, uint8_t limit) {
    for (;; at += 8) {
        uint64_t word = load_word(at), below = (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
        if (below)
            return at + (__builtin_ctzll(below) >> 3);
    }
}

/* The next LF or CR of padded text. */
PORTABLE const char *find_line_end(const char *at) {
    while (!is_line_end(*(at = find_byte_below(at, '\r' + 1))))
        at++;
    return at;
}

/* The next word of a padded libsvm line at `*at`; empty at its end or at a comment. */
static inline span take_word(const char **at) {
    while (is_space(**at))
        ++*at;
    span word = {*at, find_byte_below(*at, '#' + 1)};
    while (!is_space(*word.end) && !is_line_end(*word.end) && *word.end != '#')
        word.end = find_byte_below(word.end + 1, '#' + 1);
    *at = word.end;
    return word;
}

/* `values` is text with '0' taken from each byte by exclusive or. Gives the high bit of each byte
 * that isn't a digit, and perhaps of the byte after one that isn't ASCII. */
PORTABLE uint64_t non_digits(uint64_t values) {
    return ((values + EACH_BYTE(0x76)) | values) & EACH_BYTE(0x80);
}

/* The number whose eight digits are these bytes: joins them in twos, then fours, then all. */
PORTABLE uint32_t join_digits(uint64_t values) {
    values = (values * (1 + (10 << 8)) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    values = (values * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return (uint32_t)(values * (1 + (UINT64_C(10000) << 32)) >> 32);
}

typedef struct digit_run {
    bool valid, marked;
    uint32_t digits; /* their value, without the decimal mark */
    int decimals;
} digit_run;

/* Reads 1 to 8 bytes that should be digits and at most one decimal mark, without branching. */
PORTABLE digit_run scan_digits(const char *at, size_t length, char mark) {
    uint64_t values = (load_word(at) ^ EACH_BYTE('0')) << (64 - 8 * length); /* zeros lead */
    uint64_t others = non_digits(values);
    uint64_t unit = others >> 7;
    values ^= unit * (uint8_t)(mark ^ '0'); /* a mark becomes zero */
    bool marked = others != 0;
    uint64_t whole = values & (unit - marked);
    return (digit_run){
        .valid = ((others & (others - 1)) | (values & (unit * 0xFF))) == 0,
        .marked = marked,
        .digits = join_digits(values + whole * 0xFF), /* the whole part moves up over the mark */
        .decimals = 7 - (__builtin_ctzll(others | UINT64_C(1) << 63) >> 3),
    };
}

PORTABLE bool is_between_floats(double value) {
    return (load_word((const char *)&value) & 0x1FFFFFFF) == 0x10000000;
}

/* The float nearest to digits / 10^decimals. The double is correctly rounded, so rounding it again
 * can go wrong only if it lies just halfway between two floats, and then this gives NaN. */
PORTABLE float round_quotient(int64_t digits, int decimals) {
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    double wide = (double)digits / tens[decimals];
    return is_between_floats(wide) ? NAN : (float)wide;
}

/* 9 to 24 bytes. Those past the 16th must be decimals, and too small to change the float. */
static inline bool parse_long(span text, char mark, float *value) {
    size_t length = span_length(text), used = length < 16 ? length : 16;
    if (length > used && non_digits(load_word(text.end - 8) ^ EACH_BYTE('0')))
        return false;
    digit_run head = scan_digits(text.begin, used - 8, mark);
    digit_run tail = scan_digits(text.begin + used - 8, 8, mark);
    if (!head.valid || !tail.valid || (head.marked && tail.marked))
        return false;
    int64_t digits = (int64_t)head.digits * (tail.marked ? 10000000 : 100000000) + tail.digits;
    int decimals = head.marked ? head.decimals + 8 : tail.decimals;
    *value = round_quotient(digits, decimals);
    if (length == used)
        return !isnan(*value);
    return (head.marked || tail.marked) && *value == round_quotient(digits + 1, decimals);
}

/* Gives what parse_float would for padded text, or false, in which case it may still be a number.
 * Takes nearly all that have no plus sign, no exponent and at most 24 digits and marks. */
PORTABLE bool parse_plain(span text, char mark, float *value) {
    static const float tens[2][8] = {{1, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F},
                                     {-1, -1e1F, -1e2F, -1e3F, -1e4F, -1e5F, -1e6F, -1e7F}};
    bool negative = *text.begin == '-';
    text.begin += negative;
    size_t length = span_length(text);
    if (length == 1) { /* flags and counts, which fill whole columns */
        *value = (float)(*text.begin - '0') * tens[negative][0];
        return is_digit(*text.begin);
    }
    if (__builtin_expect(length - 1 < 8, 1)) {
        /* With a mark both operands are exact, so the quotient is correctly rounded. */
        digit_run run = scan_digits(text.begin, length, mark);
        *value = (float)(int32_t)run.digits / tens[negative][run.decimals];
        return run.valid & (length > run.marked);
    }
    if (length - 1 >= 24 || !parse_long(text, mark, value))
        return false;
    *value *= tens[negative][0];
    return true;
}

#endif
