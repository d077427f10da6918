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

static span take_run(span *rest, bool (*belongs)(char)) {
    span run = {rest->begin, rest->begin};
    while (run.end < rest->end && belongs(*run.end))
        run.end++;
    rest->begin = run.end;
    return run;
}

/* NULL if it has no point and no comma. */
static const char *last_mark(span text) {
    while (text.end > text.begin)
        if (*--text.end == '.' || *text.end == ',')
            return text.end;
    return NULL;
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

static char mark_of(span text, number_style style) {
    const char *last = style == STYLE_EITHER ? last_mark(text) : NULL;
    if (!last)
        return style == STYLE_GROUPED_COMMA ? ',' : '.';
    return (char)(memchr(text.begin, *last, (size_t)(last - text.begin)) ? other_mark(*last)
                                                                         : *last);
}

static span take_group_separator(span *rest, char mark) {
    /* The last are no-break spaces, a thin space and a curly apostrophe. */
    const char *const separators[] = {
        mark == '.' ? "," : ".", " ",           "'", "\xC2\xA0", "\xE2\x80\xAF",
        "\xE2\x80\x89",          "\xE2\x80\x99"};
    span taken = {rest->begin, rest->begin};
    for (size_t i = 0; i < COUNT_OF(separators) && taken.begin < rest->end && *taken.begin != mark;
         i++) {
        const size_t length = strlen(separators[i]);
        if (span_length(*rest) > length && memcmp(rest->begin, separators[i], length) == 0)
            taken.end = rest->begin + length;
    }
    rest->begin = taken.end;
    return taken;
}

enum { LONGEST_GROUPED = 64, PLAIN_ROOM = 2 * LONGEST_GROUPED };

/* Copies a number without its thousands separators. Empty unless it has some, all alike and in the
 * right places. In India, all groups but the last have two digits. */
static span ungroup(span text, char mark, char room[LONGEST_GROUPED]) {
    const span none = {room, room};
    const char *start = text.begin;
    text.begin += text.begin < text.end && (*text.begin == '-' || *text.begin == '+');
    span group = take_run(&text, is_digit);
    if (text.end - start > LONGEST_GROUPED || span_length(group) - 1 >= 3 || *group.begin == '0')
        return none;
    char *end = mempcpy(room, start, (size_t)(group.end - start));
    const span first = take_group_separator(&text, mark);
    for (span separator = first; separator.begin < separator.end;
         separator = take_group_separator(&text, mark)) {
        group = take_run(&text, is_digit);
        const bool indian = span_length(group) == 2 && *first.begin == ',' &&
                            text.begin < text.end && *text.begin == ',';
        if (!span_equal(separator, first) || (span_length(group) != 3 && !indian))
            return none;
        end = mempcpy(end, group.begin, span_length(group));
    }
    if (first.begin == first.end || (text.begin < text.end && *text.begin != mark))
        return none;
    return (span){room, mempcpy(end, text.begin, span_length(text))};
}

/* Typesetters and Nordic locales write a minus sign or an en dash, which take three bytes. */
static span with_plain_minus(span text, char room[LONGEST_GROUPED]) {
    const size_t length = span_length(text);
    if (length <= 3 || length > LONGEST_GROUPED ||
        (memcmp(text.begin, "\xE2\x88\x92", 3) != 0 && memcmp(text.begin, "\xE2\x80\x93", 3) != 0))
        return text;
    room[0] = '-';
    return (span){room, mempcpy(room + 1, text.begin + 3, length - 3)};
}

/* The text as the parsers take it. */
static span plain_text(span text, number_style style, char mark, char room[PLAIN_ROOM]) {
    text = with_plain_minus(text, room + LONGEST_GROUPED);
    const span plain = style == STYLE_POINT ? (span){room, room} : ungroup(text, mark, room);
    return plain.begin < plain.end ? plain : text;
}

number_form number_form_of(span text) {
    char room[PLAIN_ROOM];
    text = with_plain_minus(text, room + LONGEST_GROUPED);
    const char mark = mark_of(text, STYLE_EITHER);
    const char *last = last_mark(text);
    const bool grouped = span_length(ungroup(text, mark, room)) > 0;
    return (number_form){(char)(last ? mark : '\0'), grouped,
                         last && text.end - last == 4 && !grouped &&
                             span_length(ungroup(text, other_mark(mark), room)) > 0};
}

cell_type cell_classify(span text, number_style style, double *value) {
    char room[PLAIN_ROOM];
    const char mark = mark_of(text, style);
    const span plain = plain_text(text, style, mark, room);
    if (parse_double(plain.begin, plain.end, mark, value) == plain.end && !isnan(*value))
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
    char room[PLAIN_ROOM];
    const char mark = mark_of(text, self->style);
    const span plain = plain_text(text, self->style, mark, room);
    if (text.begin == text.end || parse_float(plain.begin, plain.end, mark, value) != plain.end ||
        isnan(*value)) {
        *value = NAN;
        const cell_type type = type_of_non_number(text);
        if (type == CELL_MARKER)
            self->marker = short_word(text);
        return type;
    }
    if (mark != self->mark && last_mark(text)) {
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
            joints += (c == '-' || c == '/' || c == ':') && text.begin < text.end; /* not 1.5- */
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
