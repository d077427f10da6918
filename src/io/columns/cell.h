/* What one cell holds: nothing, a missing marker, a number or text. */
#ifndef GBT_IO_COLUMNS_CELL_H
#define GBT_IO_COLUMNS_CELL_H

#include "io/source/plain_number.h"

typedef enum cell_type { CELL_BLANK, CELL_MARKER, CELL_NUMBER, CELL_TEXT, CELL_TYPES } cell_type;

/* How a file writes numbers. Thousands may be grouped by spaces, apostrophes, or the mark that
 * isn't the decimal one. */
typedef enum number_style {
    STYLE_POINT,         /* 1234.5, without groups */
    STYLE_EITHER,        /* a lone mark is the decimal one: 1.234 and 1,234; but also 1.234,5 */
    STYLE_GROUPED_POINT, /* 1,234.5 */
    STYLE_GROUPED_COMMA  /* 1.234,5 */
} number_style;

/* What a number of STYLE_EITHER shows of its file. */
typedef struct number_form {
    char mark;     /* the decimal one, or NUL if it has neither mark */
    bool grouped;  /* it has thousands separators */
    bool doubtful; /* its mark might be one instead */
} number_form;

number_form number_form_of(span text);

/* Whether trimmed text is NA, null or the like. */
bool is_marker(span text);

/* Takes any trimmed text. `value` is NaN unless it is a number, which may be infinite. */
cell_type cell_classify(span text, number_style style, double *value);

/* One thread's knowledge of how a file writes decimal marks and missing values. */
typedef struct number_reader {
    number_style style;
    char mark;                      /* for parse_plain; in STYLE_EITHER, NUL until one is met */
    int64_t point_line, comma_line; /* in that style: where each was first met, or INT64_MAX */
    uint64_t marker;                /* short_word of the latest missing marker */
} number_reader;

static inline number_reader number_reader_start(number_style style) {
    const char mark = (char)(style == STYLE_EITHER          ? '\0'
                             : style == STYLE_GROUPED_COMMA ? ','
                                                            : '.');
    return (number_reader){style, mark, INT64_MAX, INT64_MAX, UINT64_MAX};
}

/* For padded text. A file seldom has more than one marker, and none fills a short_word. */
PORTABLE bool is_latest_marker(const number_reader *self, span text) {
    return short_word(text) == self->marker;
}

/* As cell_classify, for padded text, in the order of the file. */
cell_type cell_read(number_reader *self, span text, int64_t line, float *value);

/* As cell_read, with infinities clamped. */
cell_type cell_read_feature(number_reader *self, span text, int64_t line, float *value);

/* Whether `value` is a whole number from 0 to limit - 1. */
static inline bool is_code(double value, int32_t limit) {
    return value >= 0 && value < limit && value == (int32_t)value;
}

/* Texts that stand for quantities, which would be misread as categories. */
bool looks_like_date(span text);
bool looks_like_formatted_number(span text);

/* All of a formatted number but its digits, signs, marks and spaces: "$", "kg" or "%". */
typedef struct amount_unit {
    char text[32];
} amount_unit;

/* False if `text` isn't one formatted number, as a date or the range 18-24 isn't. */
bool find_unit(span text, amount_unit *unit);

#endif
