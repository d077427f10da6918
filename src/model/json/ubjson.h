/* Parses UBJSON into json-c's objects, so that one reader serves both encodings. */
#ifndef GBT_MODEL_JSON_UBJSON_H
#define GBT_MODEL_JSON_UBJSON_H

#include <endian.h>
#include <json.h>

#include "model/json/document.h"

/* The numbers of a typed array stay in the file's bytes: its object is an empty array that has
 * this as its user data. */
typedef struct packed_array {
    item_type type;
    const uint8_t *bytes;
    int64_t count;
} packed_array;

static inline bool is_integer_type(int type) {
    return item_width(type) > 0 && type != ITEMS_FLOAT && type != ITEMS_DOUBLE;
}

/* Gives `array` the block `numbers`, which came from memory_allocate. */
void packed_attach(json_object *array, packed_array *numbers);

/* For an array of four-byte items, as nearly all are. */
static inline uint32_t packed_word(const packed_array *self, int64_t at) {
    uint32_t word;
    memcpy(&word, self->bytes + at * (int64_t)sizeof word, sizeof word);
    return be32toh(word);
}

/* For an array of integers. */
int64_t packed_integer(const packed_array *self, int64_t at);
/* For any array. */
double packed_real(const packed_array *self, int64_t at);

/* `*result` borrows from `bytes`, and is for json_object_put even after a failure. */
gbt_status ubjson_parse(const char *bytes, int64_t size, json_object **result);

#endif
