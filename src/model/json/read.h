/* What the parts of the model reader share. Nothing in a document is trusted. */
#ifndef GBT_MODEL_JSON_READ_H
#define GBT_MODEL_JSON_READ_H

#include "base/maths.h"
#include "model/json/ubjson.h"

enum { MAX_NESTING = 32, MAX_MODEL_GIB = 8 };

#define DAMAGED(format, ...) FAIL(GBT_ERROR_MODEL, "the model is damaged: " format, __VA_ARGS__)
#define UNSUPPORTED(format, ...)                                                                   \
    FAIL(GBT_ERROR_MODEL, "gbt can't use this model: " format, __VA_ARGS__)
#define CUT_SHORT(size)                                                                            \
    DAMAGED("it is cut short after %lld bytes; copy it again", (long long)(size))
#define TOO_DEEP() DAMAGED("it nests deeper than the limit of %d levels", MAX_NESTING)

/* `trees` is an array of those that were parsed apart from `root`, if any were. */
gbt_status read_document(json_object *root, json_object *trees, model *result);

/* Fills the schema but for `features`, which is set already, and the categories' names. */
gbt_status read_schema(json_object *learner, model *result);
/* Adds those names, once the features' kinds are known. `booster` holds the trees. */
gbt_status read_levels_by_code(json_object *learner, json_object *booster, model *result);

/* Fills `result`, which the caller frees even after a failure, with leaves times `scale`. */
gbt_status read_tree(json_object *source, int32_t features, float scale, tree *result);

/* A member of an object, or NULL; `parent` may be anything, NULL included. */
json_object *field_find(json_object *parent, const char *name);
gbt_status field_require(json_object *parent, const char *name, json_type type,
                         json_object **found);
/* A string member's text, or "" if there is none. */
const char *field_text(json_object *parent, const char *name);

/* An integer member, bare or in a string, that must lie from `low` to `high`. */
gbt_status field_integer(json_object *parent, const char *name, int32_t low, int32_t high,
                         int32_t *value);
/* Likewise, but an absent member leaves `value` as it is. */
gbt_status field_optional_integer(json_object *parent, const char *name, int32_t low, int32_t high,
                                  int32_t *value);

/* An array member, with its name for messages. */
typedef struct array_field {
    const char *name;
    json_object *items;
    const packed_array *packed; /* NULL unless it is held as numbers of one type */
    int64_t count;              /* 0 if the member is absent */
} array_field;

gbt_status field_array(json_object *parent, const char *name, array_field *result);
/* Likewise, but it must hold `count` items, or else none if `optional`. */
gbt_status field_sized_array(json_object *parent, const char *name, int64_t count, bool optional,
                             array_field *result);
/* Whether the item is an integer. Booleans count as 0 and 1. */
bool item_is_integer(const array_field *self, int64_t at, int64_t *value);

/* Each takes an item however it is held. */
gbt_status any_item_integer(const array_field *self, int64_t at, int32_t low, int32_t high,
                            int32_t *value);
gbt_status any_item_float(const array_field *self, int64_t at, float *value);

PORTABLE bool item_is_packed(const array_field *self, int64_t at, item_type type) {
    return self->packed && self->packed->type == type && at < self->count;
}

/* Likewise, and without a call for the types that trees are saved in. */
PORTABLE gbt_status item_integer(const array_field *self, int64_t at, int32_t low, int32_t high,
                                 int32_t *value) {
    const int64_t number = item_is_packed(self, at, ITEMS_INT32)
                               ? (int32_t)packed_word(self->packed, at)
                           : item_is_packed(self, at, ITEMS_UINT8) ? self->packed->bytes[at]
                                                                   : INT64_MAX;
    if (number < low || number > high)
        return any_item_integer(self, at, low, high, value);
    *value = (int32_t)number;
    return GBT_OK;
}

PORTABLE gbt_status item_float(const array_field *self, int64_t at, float *value) {
    if (!item_is_packed(self, at, ITEMS_FLOAT))
        return any_item_float(self, at, value);
    *value = float_from_bits(packed_word(self->packed, at));
    return GBT_OK;
}

#endif
