/* The cells of one column of Arrow's record batches. */
#ifndef GBT_IO_ARROW_COLUMN_H
#define GBT_IO_ARROW_COLUMN_H

#include "base/number.h"
#include "gbt/arrow.h"
#include "io/source/text.h"

/* The values are Arrow's format letters, but for string views, whose format is "vu". */
typedef enum arrow_type {
    ARROW_UNSUPPORTED = 0,
    ARROW_NULL = 'n',
    ARROW_BOOL = 'b',
    ARROW_INT8 = 'c',
    ARROW_UINT8 = 'C',
    ARROW_INT16 = 's',
    ARROW_UINT16 = 'S',
    ARROW_INT32 = 'i',
    ARROW_UINT32 = 'I',
    ARROW_INT64 = 'l',
    ARROW_UINT64 = 'L',
    ARROW_HALF = 'e',
    ARROW_FLOAT = 'f',
    ARROW_DOUBLE = 'g',
    ARROW_STRING = 'u',
    ARROW_LARGE_STRING = 'U',
    ARROW_STRING_VIEW = 'v',
} arrow_type;

typedef struct arrow_column {
    int32_t position;
    arrow_type type;       /* of its values */
    arrow_type index_type; /* ARROW_UNSUPPORTED unless it has a dictionary */
    char format[24];       /* the start of its values', for messages */
    char truth[2][6];      /* how its booleans are spelled */
} arrow_column;

arrow_column arrow_column_of(const struct ArrowSchema *type, int32_t position);

/* Whether it has strings, booleans or a dictionary. */
bool arrow_has_text(const arrow_column *self);

/* Whether a batch's array has the buffers and the length that a supported column needs. The
 * functions below rely on that. */
bool arrow_column_fits(const arrow_column *self, const struct ArrowArray *batch);

/* A cell as a CSV file would have it, trimmed, in place or in `digits`; empty if it is null or NaN.
 * Returns false, with an empty text, if an index or an offset points outside its array. */
bool arrow_text(const arrow_column *self, const struct ArrowArray *batch, int64_t row,
                char digits[NUMBER_TEXT_SIZE], span *text);

/* Writes cells of a column without text `stride` floats apart, as a table would hold them. */
void arrow_numbers(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                   int64_t count, float *values, int64_t stride);

#endif
