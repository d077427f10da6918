/* Documents in JSON and UBJSON, whatever they are about. One set of calls writes both encodings,
 * and one reads both: JSON is first turned into UBJSON. An object of json-c for every number would
 * take ten times as long, and twenty times the room. */
#ifndef GBT_MODEL_JSON_DOCUMENT_H
#define GBT_MODEL_JSON_DOCUMENT_H

#include <endian.h>

#include "base/maths.h"
#include "io/source/text.h"

/* UBJSON's markers. XGBoost insists on a certain one for the items of each array. */
typedef enum doc_type {
    DOC_ANY = 0,
    DOC_NULL = 'Z',
    DOC_TRUE = 'T',
    DOC_FALSE = 'F',
    DOC_INT8 = 'i',
    DOC_UINT8 = 'U',
    DOC_INT16 = 'I',
    DOC_INT32 = 'l',
    DOC_INT64 = 'L',
    DOC_FLOAT = 'd',
    DOC_DOUBLE = 'D',
    DOC_STRING = 'S',
    DOC_ARRAY = '[',
    DOC_OBJECT = '{'
} doc_type;

/* The bytes of such a number; 0 for any other marker. */
static inline int number_width(uint8_t marker) {
    static const uint8_t widths[UINT8_MAX + 1] = {
        [DOC_INT8] = 1,  [DOC_UINT8] = 1, [DOC_INT16] = 2, [DOC_INT32] = 4,
        [DOC_INT64] = 8, [DOC_FLOAT] = 4, [DOC_DOUBLE] = 8};
    return widths[marker];
}

/* A document that is being written. Set the first two fields. Commas come unasked. */
typedef struct document {
    byte_buffer *out; /* not to be drained inside an array of numbers */
    bool binary;      /* UBJSON */
    bool follows;     /* a value came last */
    doc_type items;   /* of the open array; DOC_ANY outside one */
    int64_t first_item;
} document;

/* In each of these, `name` makes the value a member; it is NULL for an item, or for the root. */
void doc_open_object(document *self, const char *name);
void doc_close_object(document *self);
void doc_open_array(document *self, const char *name, doc_type items);
void doc_close_array(document *self);

/* A number of UBJSON, which is big-endian. In a typed array it has no marker: give DOC_ANY. */
PORTABLE void put_binary(byte_buffer *out, doc_type marker, uint64_t bits, int width) {
    const uint64_t big = htobe64(bits << (64 - 8 * width));
    const int64_t at = out->size + (marker != DOC_ANY);
    if (at + (int64_t)sizeof big > out->capacity && !buffer_reserve(out, 1 + sizeof big))
        return;
    char *place = out->bytes + at;
    if (marker != DOC_ANY)
        place[-1] = (char)marker;
    memcpy(place, &big, sizeof big);
    out->size = at + width;
}

/* A name, or a string after its marker. XGBoost reads no length that isn't 64 bits wide. */
void put_counted(byte_buffer *out, const char *bytes, size_t length);
/* A string of JSON, with its quotes. */
void put_quoted(byte_buffer *out, const char *bytes, size_t length);

void doc_integer(document *self, int64_t value);
/* In JSON always a float's token (2.0, not 2), which XGBoost insists on. For no typed array. */
void doc_float(document *self, float value);
/* Items of the open typed array: integers, or the bits of floats. */
void doc_words(document *self, const int32_t *words, int64_t count);
void doc_string(document *self, const char *text);

/* Members. Only in doc_text may the name be one that needs escapes. */
void doc_text(document *self, const char *name, const char *text);
void doc_number(document *self, const char *name, int64_t value);
/* A number in a string, as XGBoost's parameters are. */
void doc_parameter(document *self, const char *name, int64_t value);
void doc_string_list(document *self, const char *name, const string_list *list);
/* All of `inner`'s text, as a string. Frees that text. */
void doc_nested(document *self, const char *name, document *inner);

/* An empty JSON document for doc_nested, which lasts until the end of the block. */
#define INNER_DOCUMENT (&(document){.out = &(byte_buffer){0}})

/* A member that holds what `put` writes of expressions in `i`, for each i below `count`. */
#define PUT_ARRAY(self, name, items, count, put, ...)                                              \
    do {                                                                                           \
        doc_open_array(self, name, items);                                                         \
        for (int64_t i = 0; i < (count); i++)                                                      \
            put(self, __VA_ARGS__);                                                                \
        doc_close_array(self);                                                                     \
    } while (0)

/* Nothing in a document that is read is trusted. */
enum { MAX_NESTING = 32 };

#define DAMAGED(format, ...) FAIL(GBT_ERROR_MODEL, "the model is damaged: " format, __VA_ARGS__)
#define CUT_SHORT(size)                                                                            \
    DAMAGED("it is cut short after %lld bytes; copy it again", (long long)(size))
#define TOO_DEEP() DAMAGED("it nests deeper than the limit of %d levels", MAX_NESTING)

/* A value that was read. Numbers stay in the document's bytes, and so do whole arrays of one type
 * of number, which are called packed. */
typedef struct doc_value {
    span name;               /* of a member */
    uint8_t type;            /* a doc_type; DOC_ANY if the value is absent */
    uint8_t packed, stride;  /* a packed array's type of item, and the step between two; or 0 */
    int32_t count;           /* of items or members */
    const uint8_t *numbers;  /* borrowed */
    struct doc_value *items; /* [count], unless they are packed */
    char *text;              /* of a string */
} doc_value;

/* Each sets `root`, which is for doc_value_free even after a failure. It borrows from `bytes`, or
 * from `converted`, which starts empty and which the caller frees. */
gbt_status ubjson_parse(span bytes, doc_value *root);
gbt_status json_parse(span text, byte_buffer *converted, doc_value *root);
void doc_value_free(doc_value *self);

/* A member of an object, or NULL; `parent` may be anything, NULL included. */
const doc_value *field_find(const doc_value *parent, const char *name);
gbt_status field_require(const doc_value *parent, const char *name, doc_type type,
                         const doc_value **found);
/* A string member's text, or "" if there is none. */
const char *field_text(const doc_value *parent, const char *name);

/* An integer member, bare or in a string, that must lie from `low` to `high`. */
gbt_status field_integer(const doc_value *parent, const char *name, int32_t low, int32_t high,
                         int32_t *value);
/* Likewise, but an absent member leaves `value` as it is. */
gbt_status field_optional_integer(const doc_value *parent, const char *name, int32_t low,
                                  int32_t high, int32_t *value);

/* A view of an array member, which is empty if the member is absent. */
gbt_status field_array(const doc_value *parent, const char *name, doc_value *array);
/* Likewise, but it must hold `count` items, or else none if `optional`. */
gbt_status field_sized_array(const doc_value *parent, const char *name, int64_t count,
                             bool optional, doc_value *array);

/* An item that is no number, or else NULL. */
static inline const doc_value *item_find(const doc_value *array, int64_t at) {
    return array->items && at < array->count ? &array->items[at] : NULL;
}

/* Whether the item is an integer. Booleans count as 0 and 1. */
bool item_is_integer(const doc_value *array, int64_t at, int64_t *value);

/* Each takes an item however it is held. */
gbt_status any_item_integer(const doc_value *array, int64_t at, int32_t low, int32_t high,
                            int32_t *value);
gbt_status any_item_float(const doc_value *array, int64_t at, float *value);

PORTABLE uint32_t packed_word(const doc_value *array, int64_t at) {
    uint32_t word;
    memcpy(&word, array->numbers + at * array->stride, sizeof word);
    return be32toh(word);
}

/* Likewise, and without a call for the types that trees are saved in. */
PORTABLE gbt_status item_integer(const doc_value *array, int64_t at, int32_t low, int32_t high,
                                 int32_t *value) {
    const int packed = at < array->count ? array->packed : DOC_ANY;
    const int64_t number = packed == DOC_INT32   ? (int32_t)packed_word(array, at)
                           : packed == DOC_UINT8 ? array->numbers[at * array->stride]
                                                 : INT64_MAX;
    if (number < low || number > high)
        return any_item_integer(array, at, low, high, value);
    *value = (int32_t)number;
    return GBT_OK;
}

PORTABLE gbt_status item_float(const doc_value *array, int64_t at, float *value) {
    if (array->packed != DOC_FLOAT || at >= array->count)
        return any_item_float(array, at, value);
    *value = float_from_bits(packed_word(array, at));
    return GBT_OK;
}

#endif
