/* Checked access to the members of a model's document. */
#include <stdlib.h>

#include "base/number.h"
#include "model/json/read.h"

json_object *field_find(json_object *parent, const char *name) {
    json_object *found = NULL;
    json_object_object_get_ex(parent, name, &found);
    return found;
}

gbt_status field_require(json_object *parent, const char *name, json_type type,
                         json_object **found) {
    *found = field_find(parent, name);
    if (!json_object_is_type(*found, type))
        return DAMAGED("it lacks the %s '%s'", json_type_to_name(type), name);
    return GBT_OK;
}

const char *field_text(json_object *parent, const char *name) {
    json_object *found = field_find(parent, name);
    return json_object_is_type(found, json_type_string) ? json_object_get_string(found) : "";
}

gbt_status field_integer(json_object *parent, const char *name, int32_t low, int32_t high,
                         int32_t *value) {
    json_object *found = field_find(parent, name);
    const char *text = found ? json_object_get_string(found) : "";
    if (!text)
        return OUT_OF_MEMORY();
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < low || number > high)
        return DAMAGED("%s is '%.40s', not an integer from %d to %d", name, text, low, high);
    *value = (int32_t)number;
    return GBT_OK;
}

gbt_status field_optional_integer(json_object *parent, const char *name, int32_t low, int32_t high,
                                  int32_t *value) {
    return field_find(parent, name) ? field_integer(parent, name, low, high, value) : GBT_OK;
}

gbt_status field_array(json_object *parent, const char *name, array_field *result) {
    *result = (array_field){.name = name};
    if (!field_find(parent, name))
        return GBT_OK;
    TRY(field_require(parent, name, json_type_array, &result->items));
    result->packed = json_object_get_userdata(result->items);
    result->count =
        result->packed ? result->packed->count : (int64_t)json_object_array_length(result->items);
    return result->count < INT32_MAX ? GBT_OK : DAMAGED("%s is too long", name);
}

gbt_status field_sized_array(json_object *parent, const char *name, int64_t count, bool optional,
                             array_field *result) {
    TRY(field_array(parent, name, result));
    if (result->count != count && !(optional && result->count == 0))
        return DAMAGED("%s has %lld items where %lld are due", name, (long long)result->count,
                       (long long)count);
    return GBT_OK;
}

static json_object *item(const array_field *self, int64_t at) {
    return at < self->count ? json_object_array_get_idx(self->items, (size_t)at) : NULL;
}

bool item_is_integer(const array_field *self, int64_t at, int64_t *value) {
    if (self->packed && at < self->count && is_integer_type(self->packed->type)) {
        *value = packed_integer(self->packed, at);
        return true;
    }
    json_object *found = item(self, at);
    json_type type = json_object_get_type(found);
    *value = json_object_get_int64(found);
    return type == json_type_int || type == json_type_boolean;
}

gbt_status any_item_integer(const array_field *self, int64_t at, int32_t low, int32_t high,
                            int32_t *value) {
    int64_t number;
    if (!item_is_integer(self, at, &number) || number < low || number > high)
        return DAMAGED("%s[%lld] is not an integer from %d to %d", self->name, (long long)at, low,
                       high);
    *value = (int32_t)number;
    return GBT_OK;
}

gbt_status any_item_float(const array_field *self, int64_t at, float *value) {
    if (self->packed && at < self->count) {
        *value = (float)packed_real(self->packed, at);
        return GBT_OK;
    }
    json_object *found = item(self, at);
    if (json_object_is_type(found, json_type_int)) {
        *value = (float)json_object_get_int64(found);
        return GBT_OK;
    }
    if (!json_object_is_type(found, json_type_double))
        return DAMAGED("%s[%lld] is not a number", self->name, (long long)at);
    /* json-c keeps a parsed number's token as its user data. Its double would round twice. */
    const char *token = json_object_get_userdata(found);
    if (!token || !parse_float(token, token + strlen(token), '.', value))
        *value = (float)json_object_get_double(found); /* NaN and the infinities */
    return GBT_OK;
}
