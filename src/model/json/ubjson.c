/* Decodes UBJSON (draft 12). No count is believed beyond the bytes that are left. */
#include "model/json/ubjson.h"

#include "base/maths.h"
#include "base/memory.h"
#include "model/json/read.h"

typedef struct decoder {
    const uint8_t *begin, *at, *end;
} decoder;

static uint64_t packed_bits(const packed_array *self, int64_t at) {
    int width = item_width(self->type);
    uint64_t bits = 0;
    for (int i = 0; i < width; i++)
        bits = bits << 8 | self->bytes[at * width + i];
    return bits;
}

int64_t packed_integer(const packed_array *self, int64_t at) {
    int spare = self->type == ITEMS_UINT8 ? 0 : (64 - 8 * item_width(self->type)) % 64;
    return (int64_t)(packed_bits(self, at) << spare) >> spare;
}

double packed_real(const packed_array *self, int64_t at) {
    if (self->type == ITEMS_FLOAT)
        return float_from_bits((uint32_t)packed_bits(self, at));
    return self->type == ITEMS_DOUBLE ? double_from_bits(packed_bits(self, at))
                                      : (double)packed_integer(self, at);
}

static gbt_status fault(const decoder *self, const char *what) {
    return DAMAGED("%s at byte %lld of its UBJSON", what, (long long)(self->at - self->begin));
}

/* Steps over `count` items of `width` bytes. take_length keeps their product from overflowing. */
static gbt_status take(decoder *self, int64_t count, int width, const uint8_t **bytes) {
    *bytes = self->at;
    if (count * width > self->end - self->at)
        return CUT_SHORT(self->end - self->begin);
    self->at += count * width;
    return GBT_OK;
}

static gbt_status take_marker(decoder *self, int *marker) {
    const uint8_t *byte;
    TRY(take(self, 1, 1, &byte));
    *marker = *byte;
    return GBT_OK;
}

/* Steps over `marker` if it comes next. */
static bool skip(decoder *self, int marker) {
    bool found = self->at < self->end && *self->at == marker;
    self->at += found;
    return found;
}

static gbt_status take_numbers(decoder *self, int type, int64_t count, packed_array *numbers) {
    *numbers = (packed_array){.type = (item_type)type, .count = count};
    return take(self, count, item_width(type), &numbers->bytes);
}

static gbt_status take_length(decoder *self, int64_t *length) {
    int type;
    packed_array number;
    TRY(take_marker(self, &type));
    if (!is_integer_type(type))
        return fault(self, "a length is not an integer");
    TRY(take_numbers(self, type, 1, &number));
    *length = packed_integer(&number, 0);
    if (*length > self->end - self->at)
        return CUT_SHORT(self->end - self->begin);
    return *length >= 0 && *length < INT32_MAX ? GBT_OK : fault(self, "a length is out of range");
}

static gbt_status made(json_object *value, json_object **result) {
    *result = value;
    return value ? GBT_OK : OUT_OF_MEMORY();
}

/* A character has no length before it. */
static gbt_status take_string(decoder *self, bool character, json_object **result) {
    int64_t length = 1;
    const uint8_t *bytes;
    if (!character)
        TRY(take_length(self, &length));
    TRY(take(self, length, 1, &bytes));
    return made(json_object_new_string_len((const char *)bytes, (int)length), result);
}

static void free_packed(json_object *owner, void *numbers) {
    (void)owner;
    memory_free(numbers);
}

void packed_attach(json_object *array, packed_array *numbers) {
    json_object_set_userdata(array, numbers, free_packed);
}

static gbt_status take_packed(decoder *self, int type, int64_t count, json_object *array) {
    packed_array numbers;
    TRY(take_numbers(self, type, count, &numbers));
    packed_array *kept = memory_copy(&numbers, 1, sizeof numbers);
    packed_attach(array, kept);
    return kept ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status take_value(decoder *self, int marker, int depth, json_object **result);

/* `type` is 0 if the child has its own marker. */
static gbt_status take_child(decoder *self, int type, int depth, json_object *parent) {
    json_object *name = NULL, *child = NULL;
    bool member = json_object_is_type(parent, json_type_object);
    gbt_status status = member ? take_string(self, false, &name) : GBT_OK;
    if (status == GBT_OK && !type)
        status = take_marker(self, &type);
    if (status == GBT_OK)
        status = take_value(self, type, depth + 1, &child);
    if (status == GBT_OK &&
        (member ? json_object_object_add(parent, json_object_get_string(name), child)
                : json_object_array_add(parent, child)) != 0)
        status = OUT_OF_MEMORY();
    if (status != GBT_OK)
        json_object_put(child);
    json_object_put(name);
    return status;
}

static gbt_status take_container(decoder *self, bool array, int depth, json_object **result) {
    if (depth >= MAX_NESTING)
        return TOO_DEEP();
    TRY(made(array ? json_object_new_array_ext(1) : json_object_new_object(), result));
    int type = 0;
    int64_t count = -1;
    if (skip(self, '$'))
        TRY(take_marker(self, &type));
    if (skip(self, '#'))
        TRY(take_length(self, &count));
    else if (type)
        return self->at < self->end ? fault(self, "a typed container has no count")
                                    : CUT_SHORT(self->end - self->begin);
    if (array && item_width(type) > 0)
        return take_packed(self, type, count, *result);
    if (type && strchr("ZTF", type)) /* these take no bytes, so their counts have no bound */
        return fault(self, "a container is typed as a constant");
    for (int64_t i = 0; count < 0 ? !skip(self, array ? ']' : '}') : i < count; i++)
        TRY(take_child(self, type, depth, *result));
    return GBT_OK;
}

static gbt_status take_value(decoder *self, int marker, int depth, json_object **result) {
    if (marker == '[' || marker == '{')
        return take_container(self, marker == '[', depth, result);
    if (marker == 'S' || marker == 'H' || marker == 'C')
        return take_string(self, marker == 'C', result);
    if (marker == 'T' || marker == 'F')
        return made(json_object_new_boolean(marker == 'T'), result);
    if (item_width(marker) == 0)
        return marker == 'Z' ? GBT_OK : fault(self, "there is an unknown type");
    packed_array number;
    TRY(take_numbers(self, marker, 1, &number));
    return made(is_integer_type(marker) ? json_object_new_int64(packed_integer(&number, 0))
                                        : json_object_new_double(packed_real(&number, 0)),
                result);
}

gbt_status ubjson_parse(const char *bytes, int64_t size, json_object **result) {
    const uint8_t *begin = (const uint8_t *)bytes;
    decoder self = {begin, begin, begin + size};
    int marker;
    *result = NULL;
    TRY(take_marker(&self, &marker));
    TRY(take_value(&self, marker, 0, result));
    return self.at == self.end ? GBT_OK : fault(&self, "there is more after its end");
}
