/* Reads Arrow's layouts. Its buffers need not be aligned, so items are copied out of them. */
#include <stdio.h>

#include "io/arrow/arrow.h"

/* clang-format off */
#define FOR_EACH_INTEGER(X) \
    X(ARROW_INT8, int8_t) X(ARROW_UINT8, uint8_t) X(ARROW_INT16, int16_t) X(ARROW_UINT16, uint16_t) \
    X(ARROW_INT32, int32_t) X(ARROW_UINT32, uint32_t) X(ARROW_INT64, int64_t) X(ARROW_UINT64, uint64_t)
/* clang-format on */

#define ITEM(type, buffer, at)                                                                     \
    (*(type *)memcpy(&(type){0}, (const char *)(buffer) + (at) * (int64_t)sizeof(type),            \
                     sizeof(type)))

static arrow_type type_among(const char *format, const char *letters) {
    return format[0] && !format[1] && strchr(letters, format[0]) ? (arrow_type)format[0]
                                                                 : ARROW_UNSUPPORTED;
}

arrow_column arrow_column_of(const struct ArrowSchema *type, int32_t position) {
    const struct ArrowSchema *values = type->dictionary ? type->dictionary : type;
    const char *format = values->format ? values->format : "";
    arrow_column self = {.position = position, .truth = {"0", "1"}};
    (void)snprintf(self.format, sizeof self.format, "%s", format);
    self.type =
        strcmp(format, "vu") == 0 ? ARROW_STRING_VIEW : type_among(format, "nbcCsSiIlLefguU");
    if (type->dictionary) {
        self.index_type = type_among(type->format, "cCsSiIlL");
        if (!self.index_type || values->dictionary)
            self.type = ARROW_UNSUPPORTED;
    }
    return self;
}

bool arrow_has_text(const arrow_column *self) {
    return self->index_type || (self->type && strchr("buUv", (int)self->type));
}

static bool array_fits(arrow_type type, const struct ArrowArray *array) {
    const int64_t buffers = strchr("uUv", (int)type) ? 3 : 2;
    if (!array || array->length < 0 || array->offset < 0)
        return false;
    return type == ARROW_NULL || array->length == 0 ||
           (array->n_buffers >= buffers && array->buffers && array->buffers[1]);
}

bool arrow_column_fits(const arrow_column *self, const struct ArrowArray *batch) {
    const struct ArrowArray *array = batch->children[self->position];
    return array_fits(self->index_type ? self->index_type : self->type, array) &&
           array->length - batch->offset >= batch->length &&
           (!self->index_type || array_fits(self->type, array->dictionary));
}

static bool bit_at(const void *bits, int64_t at) {
    return ((const uint8_t *)bits)[at >> 3] >> (at & 7) & 1;
}

static bool has_nulls(const struct ArrowArray *array) {
    return array->null_count != 0 && array->buffers[0];
}

static bool is_null(const struct ArrowArray *array, int64_t at) {
    return has_nulls(array) && !bit_at(array->buffers[0], array->offset + at);
}

static int64_t integer_of(arrow_type type, const void *items, int64_t at) {
#define CASE(name, c_type)                                                                         \
    case name:                                                                                     \
        return (int64_t)ITEM(c_type, items, at);
    switch (type) {
        FOR_EACH_INTEGER(CASE)
    default:
        return 0;
    }
#undef CASE
}

static float from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexpf((float)fraction, -24)
                                       : ldexpf((float)(1024 + fraction), exponent - 25);
    return bits >> 15 ? -size : size;
}

static double value_number(arrow_type type, const void *items, int64_t at) {
    switch (type) {
    case ARROW_HALF:
        return from_half(ITEM(uint16_t, items, at));
    case ARROW_FLOAT:
        return ITEM(float, items, at);
    case ARROW_DOUBLE:
        return ITEM(double, items, at);
    case ARROW_UINT64:
        return (double)ITEM(uint64_t, items, at);
    default:
        return (double)integer_of(type, items, at);
    }
}

static span write_integer(uint64_t size, bool negative, char *digits) {
    span text = {digits + NUMBER_TEXT_SIZE, digits + NUMBER_TEXT_SIZE};
    char *at = digits + NUMBER_TEXT_SIZE;
    do
        *--at = (char)('0' + size % 10);
    while (size /= 10);
    if (negative)
        *--at = '-';
    text.begin = at;
    return text;
}

/* A whole number is written as an integer, so that it is the same category in any type. */
static span write_real(double value, bool single, char *digits) {
    if (isnan(value))
        return (span){digits, digits};
    if (fabs(value) < 0x1p53 && value == floor(value))
        return write_integer((uint64_t)fabs(value), value < 0, digits);
    return (span){digits, digits + (single ? format_float((float)value, digits)
                                           : format_double(value, digits))};
}

static bool find_string(const char *bytes, int64_t begin, int64_t end, span *text) {
    if (begin < 0 || end < begin || (begin < end && !bytes))
        return false;
    if (begin < end)
        *text = (span){bytes + begin, bytes + end};
    return true;
}

/* A view is a length, and then the text itself; or its start, a buffer and an offset. The array's
 * last buffer has the sizes of those before it. */
static bool find_view(const struct ArrowArray *array, int64_t at, span *text) {
    enum { VIEW_BYTES = 16, LONGEST_INLINE = 12 };
    const char *view = (const char *)array->buffers[1] + at * VIEW_BYTES;
    const int64_t length = ITEM(int32_t, view, 0);
    if (length <= LONGEST_INLINE)
        return find_string(view, 4, 4 + length, text);
    const int64_t buffer = ITEM(int32_t, view, 2), begin = ITEM(int32_t, view, 3);
    return buffer >= 0 && buffer < array->n_buffers - 3 &&
           begin + length <= ITEM(int64_t, array->buffers[array->n_buffers - 1], buffer) &&
           find_string(array->buffers[2 + buffer], begin, begin + length, text);
}

/* `at` counts from the start of the buffers. */
static bool value_text(const arrow_column *self, const struct ArrowArray *array, int64_t at,
                       char *digits, span *text) {
    const void *items = array->buffers[1];
    const arrow_type offsets = self->type == ARROW_STRING ? ARROW_INT32 : ARROW_INT64;
    switch (self->type) {
    case ARROW_STRING:
    case ARROW_LARGE_STRING: {
        const int64_t end = integer_of(offsets, items, at + 1);
        return end <= integer_of(offsets, items, array->offset + array->length) &&
               find_string(array->buffers[2], integer_of(offsets, items, at), end, text);
    }
    case ARROW_STRING_VIEW:
        return find_view(array, at, text);
    case ARROW_BOOL:
        *text = span_of(self->truth[bit_at(items, at)]);
        return true;
    case ARROW_HALF:
    case ARROW_FLOAT:
    case ARROW_DOUBLE:
        *text = write_real(value_number(self->type, items, at), self->type != ARROW_DOUBLE, digits);
        return true;
    default: {
        const uint64_t bits = (uint64_t)integer_of(self->type, items, at);
        const bool negative = self->type != ARROW_UINT64 && bits >> 63;
        *text = write_integer(negative ? -bits : bits, negative, digits);
        return true;
    }
    }
}

bool arrow_text(const arrow_column *self, const struct ArrowArray *batch, int64_t row,
                char digits[NUMBER_TEXT_SIZE], span *text) {
    const struct ArrowArray *array = batch->children[self->position];
    int64_t at = batch->offset + row;
    *text = (span){digits, digits};
    if (self->type == ARROW_NULL || is_null(batch, row) || is_null(array, at))
        return true;
    if (self->index_type) {
        at = integer_of(self->index_type, array->buffers[1], array->offset + at);
        array = array->dictionary;
        if (at < 0 || at >= array->length)
            return false;
        if (is_null(array, at))
            return true;
    }
    return value_text(self, array, array->offset + at, digits, text);
}

/* Numbers from -1 up have codes, as labels are often -1 and 1. */
enum { NULL_CODE = UNCODED + 1, CODE_OF_ZERO = NULL_CODE + 2 };

int32_t arrow_code_limit(const arrow_column *self, const struct ArrowArray *batch, int64_t most) {
    enum { WHOLE_NUMBERS = 1 << 13 };
    if (!path_is_on(PATH_ARROW_CODES) || (!self->index_type && strchr("nuUv", (int)self->type)))
        return 0;
    const int64_t values = self->index_type ? batch->children[self->position]->dictionary->length
                           : self->type == ARROW_BOOL ? 2
                                                      : WHOLE_NUMBERS;
    return (int32_t)min_i64(values, most) + CODE_OF_ZERO;
}

static uint64_t whole_or_none(double number) {
    return fabs(number) < INT32_MAX && number == (int32_t)number ? (uint64_t)(int64_t)number
                                                                 : INT32_MAX;
}

void arrow_codes(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                 int64_t count, int32_t limit, int32_t *codes) {
    const struct ArrowArray *array = batch->children[self->position];
    const void *items = array->buffers[1];
    const int64_t at = array->offset + batch->offset + first;
    note_path(PATH_ARROW_CODES);
#define CODE(word, value)                                                                          \
    for (int64_t i = 0; i < count; i++) {                                                          \
        const word code = (word)(value) + CODE_OF_ZERO;                                            \
        codes[i] = code > NULL_CODE && code < (word)limit ? (int32_t)code : UNCODED;               \
    }
#define CASE(name, c_type)                                                                         \
    case name:                                                                                     \
        if (sizeof(c_type) < sizeof(uint64_t))                                                     \
            CODE(uint32_t, (int64_t)ITEM(c_type, items, at + i))                                   \
        else                                                                                       \
            CODE(uint64_t, (int64_t)ITEM(c_type, items, at + i))                                   \
        break;
    switch (self->index_type ? self->index_type : self->type) {
        FOR_EACH_INTEGER(CASE)
    case ARROW_BOOL:
        CODE(uint32_t, bit_at(items, at + i))
        break;
    default:
        CODE(uint64_t, whole_or_none(value_number(self->type, items, at + i)))
    }
#undef CASE
    const bool nulls = has_nulls(array) || has_nulls(batch);
    for (int64_t i = 0; nulls && i < count; i++)
        if (is_null(batch, first + i) || is_null(array, batch->offset + first + i))
            codes[i] = NULL_CODE;
}

/* Writes to `floats`, or without a stride to `doubles`. */
PORTABLE void convert(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                      int64_t count, float *floats, int64_t stride, double *doubles) {
    const struct ArrowArray *array = batch->children[self->position];
    const void *items = self->type == ARROW_NULL ? NULL : array->buffers[1];
    const int64_t at = array->offset + batch->offset + first;
#define CONVERT(condition, value)                                                                  \
    for (int64_t i = 0; i < count; i++)                                                            \
        if (condition)                                                                             \
            (void)(stride ? floats[i * stride] = clamp_finite((float)(value))                      \
                          : (doubles[i] = (double)(value)));
#define CASE(name, c_type)                                                                         \
    case name:                                                                                     \
        CONVERT(true, ITEM(c_type, items, at + i))                                                 \
        break;
    switch (items ? self->type : ARROW_NULL) {
        FOR_EACH_INTEGER(CASE)
        CASE(ARROW_FLOAT, float)
        CASE(ARROW_DOUBLE, double)
    case ARROW_HALF:
        CONVERT(true, from_half(ITEM(uint16_t, items, at + i)))
        break;
    default:
        CONVERT(true, NAN)
        return;
    }
    if (has_nulls(array) || has_nulls(batch))
        CONVERT(is_null(batch, first + i) || is_null(array, batch->offset + first + i), NAN)
}

void arrow_floats(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                  int64_t count, float *values, int64_t stride) {
    if (stride > 0)
        convert(self, batch, first, count, values, stride, NULL);
}

void arrow_doubles(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                   int64_t count, double *values) {
    convert(self, batch, first, count, NULL, 0, values);
}
