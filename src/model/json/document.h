/* Writes a document as JSON or as UBJSON, through one set of calls. Building json-c's objects for
 * every number would take ten times as long. */
#ifndef GBT_MODEL_JSON_DOCUMENT_H
#define GBT_MODEL_JSON_DOCUMENT_H

#include <endian.h>

#include "base/maths.h"
#include "model/json/text.h"

/* What an array holds, by UBJSON's markers. XGBoost insists on a certain one for each array. */
typedef enum item_type {
    ITEMS_ANY = 0,
    ITEMS_INT8 = 'i',
    ITEMS_UINT8 = 'U',
    ITEMS_INT16 = 'I',
    ITEMS_INT32 = 'l',
    ITEMS_INT64 = 'L',
    ITEMS_FLOAT = 'd',
    ITEMS_DOUBLE = 'D'
} item_type;

/* The bytes of such a number in UBJSON; 0 for any other marker. */
static inline int item_width(int marker) {
    switch (marker) {
    case ITEMS_INT8:
    case ITEMS_UINT8:
        return 1;
    case ITEMS_INT16:
        return 2;
    case ITEMS_INT32:
    case ITEMS_FLOAT:
        return 4;
    default:
        return marker == ITEMS_INT64 || marker == ITEMS_DOUBLE ? 8 : 0;
    }
}

/* Set the first two fields. Values and keys get their commas unasked. */
typedef struct document {
    byte_buffer *out; /* not to be drained inside an array of numbers */
    bool binary;      /* UBJSON */
    bool follows;     /* a value came last */
    int width;        /* of the open array's items, if it is a typed one of UBJSON; else 0 */
    int64_t first_item;
} document;

/* In each of these, `name` makes the value a member; it is NULL for an item, or for the root. */
void doc_open_object(document *self, const char *name);
void doc_close_object(document *self);
void doc_open_array(document *self, const char *name, item_type items);
void doc_close_array(document *self);

/* Starts a member. The name needs no escapes. */
void doc_key(document *self, const char *name);

/* For doc_integer and doc_float: a number that is no item of a typed array. */
void doc_lone_integer(document *self, int64_t value);
void doc_lone_float(document *self, float value);

/* UBJSON's numbers are big-endian. */
PORTABLE void put_big_endian(byte_buffer *out, uint64_t bits, int width) {
    const uint64_t big = htobe64(bits << (64 - 8 * width));
    const int64_t at = out->size;
    if (at + (int64_t)sizeof big >= out->capacity && !buffer_reserve(out, sizeof big + 1))
        return;
    memcpy(out->bytes + at, &big, sizeof big);
    out->size = at + width;
}

PORTABLE void doc_integer(document *self, int64_t value) {
    if (self->width)
        put_big_endian(self->out, (uint64_t)value, self->width);
    else
        doc_lone_integer(self, value);
}

/* In JSON always a float's token (2.0, not 2), which XGBoost insists on. */
PORTABLE void doc_float(document *self, float value) {
    if (self->width)
        put_big_endian(self->out, float_bits(value), self->width);
    else
        doc_lone_float(self, value);
}

void doc_string(document *self, const char *text);

/* A member whose name and value may be any text. */
void doc_text(document *self, const char *name, const char *text);
/* A member whose value is a number in a string, as XGBoost's parameters are. */
void doc_parameter(document *self, const char *name, int64_t value);
void doc_string_list(document *self, const char *name, const string_list *list);
/* A member whose value is all of `inner`'s text, as a string. Frees that text. */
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

#endif
