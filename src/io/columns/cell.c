/* Telling numbers, missing markers and text apart. */
#include "io/columns/cell.h"

#include <float.h>
#include <math.h>

#include "base/number.h"

static bool is_any_word(span text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (span_is_word(text, words[i]))
            return true;
    return false;
}

bool is_marker(span text) {
    enum { LONGEST = 4 };
    static const char *const markers[] = {"na", "n/a", "#n/a", "nan", "-nan", "+nan", "null", "?"};
    return span_length(text) <= LONGEST && is_any_word(text, markers, COUNT_OF(markers));
}

static cell_type type_of_non_number(span text) {
    return text.begin == text.end ? CELL_BLANK : is_marker(text) ? CELL_MARKER : CELL_TEXT;
}

static char mark_of(span text, bool either_mark) {
    return either_mark && memchr(text.begin, ',', span_length(text)) ? ',' : '.';
}

cell_type cell_classify(span text, bool either_mark, double *value) {
    if (parse_double(text.begin, text.end, mark_of(text, either_mark), value) == text.end &&
        !isnan(*value))
        return CELL_NUMBER;
    *value = NAN;
    return type_of_non_number(text);
}

cell_type cell_read(number_reader *self, span text, int64_t line, float *value) {
    if (parse_plain(text, self->mark, value))
        return CELL_NUMBER;
    if (is_latest_marker(self, text)) {
        *value = NAN;
        return CELL_MARKER;
    }
    char mark = mark_of(text, self->either_mark);
    if (text.begin == text.end || parse_float(text.begin, text.end, mark, value) != text.end ||
        isnan(*value)) {
        *value = NAN;
        const cell_type type = type_of_non_number(text);
        if (type == CELL_MARKER)
            self->marker = short_word(text);
        return type;
    }
    if (mark != self->mark && memchr(text.begin, mark, span_length(text))) {
        int64_t *first = mark == '.' ? &self->point_line : &self->comma_line;
        *first = min_i64(*first, line);
        self->mark = mark;
    }
    return CELL_NUMBER;
}

cell_type cell_read_feature(number_reader *self, span text, int64_t line, float *value) {
    cell_type type = cell_read(self, text, line, value);
    if (isinf(*value))
        *value = copysignf(FLT_MAX, *value);
    return type;
}

static span take_run(span *rest, bool (*belongs)(char)) {
    span run = {rest->begin, rest->begin};
    while (run.end < rest->end && belongs(*run.end))
        run.end++;
    rest->begin = run.end;
    return run;
}

static bool is_month(span word) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    static const char *const short_months[] = {"jan", "feb", "mar",  "apr", "jun", "jul",
                                               "aug", "sep", "sept", "oct", "nov", "dec"};
    return span_length(word) >= 3 && strchr("jfmasond", lower_case(*word.begin)) &&
           (is_any_word(word, months, COUNT_OF(months)) ||
            is_any_word(word, short_months, COUNT_OF(short_months)));
}

/* A month's name with a number, or numbers joined as in 2024-01-31, 31.1.2024, 1/31 or 12:30. */
bool looks_like_date(span text) {
    const char *digit = text.begin;
    while (digit < text.end && !is_digit(*digit))
        digit++;
    if (digit == text.end)
        return false;
    bool starts_with_digit = digit == text.begin;
    int numbers = 0, months = 0, joints = 0, points = 0;
    while (text.begin < text.end) {
        if (is_digit(*text.begin)) {
            (void)take_run(&text, is_digit);
            numbers++;
        } else if (is_letter(*text.begin)) {
            months += is_month(take_run(&text, is_letter));
        } else {
            char c = *text.begin++;
            joints += c == '-' || c == '/' || c == ':';
            points += c == '.';
        }
    }
    return months ? numbers > 0 : starts_with_digit && numbers > 1 && (joints || points == 2);
}

static bool is_symbol(char c) {
    return !is_digit(c) && !is_letter(c) && (uint8_t)c < 0x80;
}

static bool is_in_amount(char c) {
    return !is_letter(c);
}

/* The bytes of a leading currency: a sign of Latin-1 or of Unicode's currency block, or a code
 * such as "USD " or "R$". */
static size_t currency_length(span text) {
    const uint8_t *bytes = (const uint8_t *)text.begin;
    if (span_length(text) > 2 && bytes[0] == 0xC2)
        return 2;
    if (span_length(text) > 3 && bytes[0] == 0xE2 && bytes[1] == 0x82)
        return 3;
    size_t letters = span_length(take_run(&text, is_letter));
    bool coded = text.begin < text.end &&
                 (*text.begin == '$' || (*text.begin == ' ' && letters == 3 && bytes[2] < 'a'));
    return coded ? letters : 0;
}

/* Symbols or a currency, digits grouped in any way, then a short unit: $1,250 or 12% or 3.5 kg. */
bool looks_like_formatted_number(span text) {
    enum { LONGEST_UNIT = 8 };
    (void)take_run(&text, is_symbol);
    text.begin += currency_length(text);
    (void)take_run(&text, is_symbol);
    if (span_length(take_run(&text, is_digit)) == 0)
        return false;
    (void)take_run(&text, is_in_amount);
    for (const char *at = text.begin; at + 1 < text.end; at++) /* m2 is a unit; A12 is not */
        if (is_digit(*at))
            return false;
    return span_length(text) <= LONGEST_UNIT;
}

bool find_unit(span text, amount_unit *unit) {
    *unit = (amount_unit){""};
    if (!looks_like_formatted_number(text) || looks_like_date(text))
        return false;
    for (size_t used = 0; text.begin < text.end && used + 1 < sizeof unit->text; text.begin++)
        if (!is_digit(*text.begin) && !strchr("+-.,' ", *text.begin))
            unit->text[used++] = *text.begin;
    return true;
}
