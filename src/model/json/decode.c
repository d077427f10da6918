/* Decodes UBJSON (draft 12) into values, and gives checked access to them. No count is believed
 * beyond the bytes that are left. */
#include <stdlib.h>

#include "model/json/document.h"

typedef struct decoder {
    const uint8_t *begin, *at, *end;
} decoder;

static bool is_integer_type(uint8_t type) {
    return number_width(type) > 0 && type != DOC_FLOAT && type != DOC_DOUBLE;
}

/* Extends the sign, so that an integer of any type is the int64_t of these bits. */
static uint64_t number_bits(uint8_t type, const uint8_t *bytes) {
    uint64_t bits = type != DOC_UINT8 && bytes[0] > INT8_MAX ? UINT64_MAX : 0;
    for (int i = 0; i < number_width(type); i++)
        bits = bits << 8 | bytes[i];
    return bits;
}

static gbt_status fault(const decoder *self, const char *what) {
    return DAMAGED("%s at byte %lld of its UBJSON", what, (long long)(self->at - self->begin));
}

static gbt_status take(decoder *self, int64_t size, const uint8_t **bytes) {
    *bytes = self->at;
    if (size > self->end - self->at)
        return CUT_SHORT(self->end - self->begin);
    self->at += size;
    return GBT_OK;
}

static gbt_status take_marker(decoder *self, uint8_t *marker) {
    const uint8_t *byte;
    TRY(take(self, 1, &byte));
    *marker = *byte;
    return GBT_OK;
}

/* Steps over `marker` if it comes next. */
static bool skip(decoder *self, int marker) {
    bool found = self->at < self->end && *self->at == marker;
    self->at += found;
    return found;
}

static gbt_status take_length(decoder *self, int64_t *length) {
    uint8_t type;
    const uint8_t *number;
    TRY(take_marker(self, &type));
    if (!is_integer_type(type))
        return fault(self, "a length is not an integer");
    TRY(take(self, number_width(type), &number));
    *length = (int64_t)number_bits(type, number);
    if (*length > self->end - self->at)
        return CUT_SHORT(self->end - self->begin);
    return *length >= 0 && *length < INT32_MAX ? GBT_OK : fault(self, "a length is out of range");
}

/* A character has no length before it. */
static gbt_status take_string(decoder *self, bool character, span *text) {
    int64_t length = 1;
    const uint8_t *bytes;
    if (!character)
        TRY(take_length(self, &length));
    TRY(take(self, length, &bytes));
    *text = (span){(const char *)bytes, (const char *)self->at};
    return GBT_OK;
}

/* Packs an array without a count if all its items have one marker, as those from JSON have. */
static bool take_uniform_items(decoder *self, doc_value *array) {
    const uint8_t *at = self->at, type = at < self->end ? *at : DOC_ANY;
    const int stride = 1 + number_width(type);
    while (stride > 1 && self->end - at > stride && *at == type)
        at += stride;
    if (at == self->at || *at != ']' || (at - self->at) / stride >= INT32_MAX)
        return false;
    array->packed = type;
    array->stride = (uint8_t)stride;
    array->count = (int32_t)((at - self->at) / stride);
    array->numbers = self->at + 1;
    self->at = at + 1;
    return true;
}

static gbt_status take_value(decoder *self, int depth, doc_value *result);

/* `type` is DOC_ANY if each has its own marker, and `count` is -1 if a bracket ends them. */
static gbt_status take_children(decoder *self, uint8_t type, int64_t count, int depth,
                                doc_value *parent) {
    const bool members = parent->type == DOC_OBJECT;
    for (int64_t room = 0; count < 0 ? !skip(self, members ? '}' : ']') : parent->count < count;) {
        if (parent->count == INT32_MAX - 1)
            return fault(self, "a container is too long");
        TRY(RESERVE(parent->items, room, parent->count + 1));
        doc_value *child = &parent->items[parent->count++];
        *child = (doc_value){.type = type};
        if (members)
            TRY(take_string(self, false, &child->name));
        if (type == DOC_ANY)
            TRY(take_marker(self, &child->type));
        TRY(take_value(self, depth + 1, child));
    }
    return GBT_OK;
}

static gbt_status take_container(decoder *self, int depth, doc_value *result) {
    if (depth >= MAX_NESTING)
        return TOO_DEEP();
    if (result->type == DOC_ARRAY && take_uniform_items(self, result))
        return GBT_OK;
    uint8_t type = DOC_ANY;
    int64_t count = -1;
    if (skip(self, '$'))
        TRY(take_marker(self, &type));
    if (skip(self, '#'))
        TRY(take_length(self, &count));
    else if (type)
        return self->at < self->end ? fault(self, "a typed container has no count")
                                    : CUT_SHORT(self->end - self->begin);
    if (type && strchr("ZTF", type)) /* these take no bytes, so their counts have no bound */
        return fault(self, "a container is typed as a constant");
    if (result->type == DOC_OBJECT || number_width(type) == 0)
        return take_children(self, type, count, depth, result);
    result->packed = type;
    result->stride = (uint8_t)number_width(type);
    result->count = (int32_t)count;
    return take(self, count * result->stride, &result->numbers);
}

/* The value's marker was read into its type. */
static gbt_status take_value(decoder *self, int depth, doc_value *result) {
    const uint8_t type = result->type;
    if (type == DOC_ARRAY || type == DOC_OBJECT)
        return take_container(self, depth, result);
    if (number_width(type) > 0 || type == DOC_NULL || type == DOC_TRUE || type == DOC_FALSE)
        return take(self, number_width(type), &result->numbers);
    if (type != DOC_STRING && type != 'C' && type != 'H') /* a character, a long number's digits */
        return fault(self, "there is an unknown type");
    span text;
    TRY(take_string(self, type == 'C', &text));
    result->type = DOC_STRING;
    result->text = string_copy(text.begin, span_length(text));
    return result->text ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status ubjson_parse(span bytes, doc_value *root) {
    const uint8_t *begin = (const uint8_t *)bytes.begin;
    decoder self = {begin, begin, (const uint8_t *)bytes.end};
    *root = (doc_value){0};
    TRY(take_marker(&self, &root->type));
    TRY(take_value(&self, 0, root));
    return self.at == self.end ? GBT_OK : fault(&self, "there is more after its end");
}

void doc_value_free(doc_value *self) {
    for (int32_t i = 0; self->items && i < self->count; i++)
        doc_value_free(&self->items[i]);
    memory_free(self->items);
    memory_free(self->text);
}

/* Of two members with one name the later counts, and one that is null is absent. */
const doc_value *field_find(const doc_value *parent, const char *name) {
    const span wanted = span_of(name);
    for (int32_t i = parent && parent->type == DOC_OBJECT ? parent->count : 0; i-- > 0;)
        if (span_equal(parent->items[i].name, wanted))
            return parent->items[i].type == DOC_NULL ? NULL : &parent->items[i];
    return NULL;
}

gbt_status field_require(const doc_value *parent, const char *name, doc_type type,
                         const doc_value **found) {
    *found = field_find(parent, name);
    if (*found && (*found)->type == type)
        return GBT_OK;
    const char *noun = type == DOC_OBJECT ? "object" : type == DOC_ARRAY ? "array" : "string";
    return DAMAGED("it lacks the %s '%s'", noun, name);
}

const char *field_text(const doc_value *parent, const char *name) {
    const doc_value *found = field_find(parent, name);
    return found && found->text ? found->text : "";
}

gbt_status field_integer(const doc_value *parent, const char *name, int32_t low, int32_t high,
                         int32_t *value) {
    const doc_value *found = field_find(parent, name);
    const bool bare = found && is_integer_type(found->type);
    const char *text = found && found->text ? found->text : "";
    char *end;
    long long number = strtoll(text, &end, 10);
    if (bare)
        number = (int64_t)number_bits(found->type, found->numbers);
    else if (end == text || *end)
        return DAMAGED("%s is '%.40s', not an integer from %d to %d", name, text, low, high);
    if (number < low || number > high)
        return DAMAGED("%s is '%lld', not an integer from %d to %d", name, number, low, high);
    *value = (int32_t)number;
    return GBT_OK;
}

gbt_status field_optional_integer(const doc_value *parent, const char *name, int32_t low,
                                  int32_t high, int32_t *value) {
    return field_find(parent, name) ? field_integer(parent, name, low, high, value) : GBT_OK;
}

gbt_status field_array(const doc_value *parent, const char *name, doc_value *array) {
    const doc_value *found = field_find(parent, name);
    *array = found ? *found : (doc_value){.name = span_of(name)};
    return found && found->type != DOC_ARRAY ? field_require(parent, name, DOC_ARRAY, &found)
                                             : GBT_OK;
}

gbt_status field_sized_array(const doc_value *parent, const char *name, int64_t count,
                             bool optional, doc_value *array) {
    TRY(field_array(parent, name, array));
    if (array->count != count && !(optional && array->count == 0))
        return DAMAGED("%s has %d items where %lld are due", name, array->count, (long long)count);
    return GBT_OK;
}

/* The item's type, and its bits if it is a number. */
static uint8_t item_bits(const doc_value *array, int64_t at, uint64_t *bits) {
    const doc_value *item = item_find(array, at);
    const uint8_t type = item ? item->type : at < array->count ? array->packed : DOC_ANY;
    *bits = number_width(type) == 0
                ? type == DOC_TRUE
                : number_bits(type, item ? item->numbers : array->numbers + at * array->stride);
    return type;
}

bool item_is_integer(const doc_value *array, int64_t at, int64_t *value) {
    const uint8_t type = item_bits(array, at, (uint64_t *)value);
    return is_integer_type(type) || type == DOC_TRUE || type == DOC_FALSE;
}

gbt_status any_item_integer(const doc_value *array, int64_t at, int32_t low, int32_t high,
                            int32_t *value) {
    int64_t number;
    if (!item_is_integer(array, at, &number) || number < low || number > high)
        return DAMAGED("%.*s[%lld] is not an integer from %d to %d", SHOWN(array->name),
                       (long long)at, low, high);
    *value = (int32_t)number;
    return GBT_OK;
}

gbt_status any_item_float(const doc_value *array, int64_t at, float *value) {
    uint64_t bits;
    const uint8_t type = item_bits(array, at, &bits);
    if (number_width(type) == 0)
        return DAMAGED("%.*s[%lld] is not a number", SHOWN(array->name), (long long)at);
    *value = type == DOC_FLOAT    ? float_from_bits((uint32_t)bits)
             : type == DOC_DOUBLE ? (float)double_from_bits(bits)
                                  : (float)(int64_t)bits;
    return GBT_OK;
}
