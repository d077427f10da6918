/* The vector loops over text: the arithmetic of plain_number.h, with a cell in each 64-bit lane.
 * The including file defines LANES, the vectors `words` and `halves`, and the operations that C's
 * vectors lack. A shift by a distance that is negative, or 64 or more, gives zero. A comparison
 * gives -1 for true. */
#include "io/source/split_body.h"

typedef uint8_t bytes __attribute__((vector_size(8 * LANES)));
typedef uint64_t unsigned_words __attribute__((vector_size(8 * LANES)));
typedef double doubles __attribute__((vector_size(8 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));

#define ZEROS ((int64_t)EACH_BYTE('0'))
#define ONES ((int64_t)EACH_BYTE(1))

PORTABLE words lengths_of(cell_list cells, int64_t first) {
    words begins, nexts;
    memcpy(&begins, cells.begins + first, sizeof begins);
    memcpy(&nexts, cells.nexts + first, sizeof nexts);
    return nexts - begins - 1;
}

/* Keeps that many bytes, behind leading zeros. */
PORTABLE words keep_first(words values, words count) {
    return shift_left(values, 64 - 8 * count);
}

typedef struct digit_runs {
    words faults; /* zero if it is valid */
    words marked, digits, decimals;
} digit_runs;

PORTABLE digit_runs scan_runs(words values, char mark) {
    const words marks = (words)((bytes)values == (uint8_t)(mark ^ '0')), unit = marks & ONES;
    const words marked = marks != 0,
                before = (words)((unsigned_words)unit + (unsigned_words)marked);
    values &= ~marks;
    const words whole = values & before;
    return (digit_runs){.faults = above_nine(values) | (unit & before),
                        .marked = marked,
                        .digits =
                            join_lanes((values ^ whole) | (words)((unsigned_words)whole << 8)),
                        .decimals = sum_bytes(~(before | marks) & ONES) & marked};
}

PORTABLE floats ten_to(halves exponents) {
    return (floats)look_up((__m256){1, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F}, exponents);
}

/* Cells without their signs: the values of their first 16 bytes, less one if there was a sign. */
typedef struct magnitudes {
    words first, second, length, negative;
} magnitudes;

PORTABLE floats finish(floats quotients, words negative, halves valid) {
    const floats none = (floats){0} + NAN;
    const halves numbers = (halves)quotients | (narrow(negative) & INT32_MIN);
    return (floats)((numbers & valid) | ((halves)none & ~valid));
}

PORTABLE floats short_numbers(magnitudes cells, char mark) {
    const digit_runs run = scan_runs(keep_first(cells.first, cells.length), mark);
    return finish(__builtin_convertvector(narrow(run.digits), floats) /
                      ten_to(narrow(run.decimals)),
                  cells.negative, narrow((run.faults == 0) & (cells.length + run.marked > 0)));
}

PORTABLE doubles either(words which, double chosen, double other) {
    const doubles zero = {0};
    return (doubles)((which & (words)(zero + chosen)) | (~which & (words)(zero + other)));
}

PORTABLE words is_decided(doubles quotients) {
    return ((words)quotients & 0x1FFFFFFF) != 0x10000000;
}

/* Takes an exponent such as e-05 off the cells that end in one. `text` is their first 32 bytes. */
PORTABLE words take_exponents(const words text[4], magnitudes *cells) {
    words letters = {0}, end = {0};
    for (int i = 0; i < 4; i++)
        letters |= (words)((bytes)text[i] > '9');
    if (!any_above(sum_bytes(letters), 0))
        return end;
    const words bits = 8 * (cells->length - cells->negative - 4);
    for (int64_t i = 0; i < 4; i++)
        end |= shift_right(text[i], bits - 64 * i) | shift_left(text[i], 64 * i - bits);
    const words form = (end | 0x20) & 0xFFFF, down = form == ('e' | '-' << 8);
    const words digits = keep_first((words)((unsigned_words)end >> 16) ^ ZEROS, (words){0} + 2);
    const words found = (down | (form == ('e' | '+' << 8))) & (above_nine(digits) == 0);
    cells->length -= found & 4;
    return ((join_lanes(digits) ^ down) - down) & found;
}

/* `third` has the values of the bytes from the 17th. Only a number with a mark may have those or an
 * exponent: its 15 digits are exact as a double. */
PORTABLE floats long_numbers(magnitudes cells, words third, words exponents, char mark) {
    const words excess = cells.length - 16 - cells.negative, rest = excess & (excess > 0);
    const words bits = 8 * (cells.length - rest);
    const digit_runs head = scan_runs(shift_left(cells.first, 128 - bits), mark);
    const digit_runs tail =
        scan_runs(shift_left(cells.second, 128 - bits) | shift_right(cells.first, bits - 64) |
                      shift_left(cells.first, 64 - bits),
                  mark);
    const words marked = head.marked | tail.marked;
    const doubles digits = to_doubles(narrow(head.digits)) * either(tail.marked, 1e7, 1e8) +
                           to_doubles(narrow(tail.digits));
    const words places = head.decimals + tail.decimals + (head.marked & 8) - exponents;
    const doubles scale = widen(ten_to(narrow(places))) * either((places & 8) != 0, 1e8, 1) *
                          either((places & 16) != 0, 1e16, 1); /* exact up to 10^22 */
    const doubles low = digits / scale, high = (digits + either(rest > 0, 1, 0)) / scale;
    const floats rounded = __builtin_convertvector(low, floats);
    const words faults = head.faults | tail.faults | (head.marked & tail.marked) | (places < 0) |
                         (places > 22) | (exponents & ~marked) |
                         above_nine(keep_first(third, rest)) | (rest & (~marked | (rest > 8)));
    const words valid =
        (faults == 0) & (cells.length + marked > 0) & is_decided(low) & is_decided(high);
    return finish(rounded, cells.negative,
                  narrow(valid) & (rounded == __builtin_convertvector(high, floats)));
}

static void parse_numbers(cell_list cells, char mark, float *numbers) {
    note_path(PATH_VECTOR_TEXT);
    for (int64_t i = 0; i < cells.count; i += LANES) {
        words low, high;
        load_cells(cells.begins + i, 0, &low, &high);
        const words negative = (low & 0xFF) == '-', skip = negative & 8;
        magnitudes own = {(shift_right(low, skip) | shift_left(high, 64 - skip)) ^ ZEROS,
                          shift_right(high, skip) ^ ZEROS, lengths_of(cells, i) + negative,
                          negative};
        floats found;
        if (any_above(own.length, 8)) {
            words text[4] = {low, high};
            load_cells(cells.begins + i, 16, &text[2], &text[3]);
            const words exponents = take_exponents(text, &own);
            found = long_numbers(own, text[2] ^ ZEROS, exponents, mark);
        } else {
            found = short_numbers(own, mark);
        }
        memcpy(numbers + i, &found, sizeof found);
    }
}

static void parse_indices(cell_list cells, int32_t *indices) {
    for (int64_t i = 0; i < cells.count; i += LANES) {
        words text, unused;
        load_cells(cells.begins + i, 0, &text, &unused);
        const words length = lengths_of(cells, i), values = keep_first(text ^ ZEROS, length);
        const halves found =
            narrow(join_lanes(values) | (above_nine(values) != 0) | (length < 1) | (length > 8));
        memcpy(indices + i, &found, sizeof found);
    }
}

static int64_t find_pairs(const char *at, entry_places *found) {
    int64_t spaces = 0, colons = 0;
    for (uint64_t stops = 0; !stops && spaces <= MOST_PAIRS && colons <= MOST_PAIRS; at += 64) {
        const uint64_t blanks = match_byte(at, ' ');
        stops = match_below(at, '#' + 1) & ~blanks;
        const uint64_t inside = (stops - 1) & ~stops;
        spaces += list_places(at + 1, blanks & inside, found->words + spaces);
        colons += list_places(at + 1, match_byte(at, ':') & inside, found->values + colons);
        if (stops && is_line_end(at[__builtin_ctzll(stops)]))
            found->words[spaces++] = at + __builtin_ctzll(stops) + 1;
    }
    return min_i64(spaces - 1, colons);
}
