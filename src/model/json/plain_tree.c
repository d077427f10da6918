/* Packs a tree's arrays straight from their text. json-c gets the outline that remains, in which
 * each array has only its own number. */
#include "model/json/plain_tree.h"

#include <endian.h>
#include <errno.h>

#include "base/maths.h"
#include "base/memory.h"
#include "base/number.h"
#include "model/json/ubjson.h"

enum { MOST_ARRAYS = 32 };

typedef struct outline {
    byte_buffer text;
    packed_array *arrays[MOST_ARRAYS];
    int count;
} outline;

static const char *skip_blanks(const char *at) {
    while (is_space(*at) || is_line_end(*at))
        at++;
    return at;
}

/* Each returns the end of the number, or NULL if there is none of its type. */
static const char *take_integer(const char *at, uint32_t *word) {
    const bool negative = *at == '-';
    const char *first = at += negative;
    int64_t value = 0;
    for (; is_digit(*at) && value <= INT32_MAX; at++)
        value = 10 * value + (*at - '0');
    *word = (uint32_t)(negative ? -value : value);
    return at > first && value <= INT32_MAX ? at : NULL;
}

static const char *take_float(const char *at, const char *end, uint32_t *word) {
    const char *after = at + (*at == '-');
    float value;
    while (is_digit(*after))
        after++;
    const bool numeral =
        after > at && is_digit(after[-1]) && (*after == '.' || (*after | 32) == 'e');
    if (!numeral && !(end - at >= 3 && memcmp(at, "NaN", 3) == 0))
        return NULL;
    after = parse_float(at, numeral ? end : at + 3, '.', &value);
    *word = float_bits(value);
    return after;
}

/* `items` lies between the brackets, and `result` has room for one more than its commas. */
static bool take_array(span items, packed_array *result) {
    uint32_t *words = (uint32_t *)(result + 1), word;
    const char *at = skip_blanks(items.begin);
    const item_type type = take_float(at, items.end, &word) ? ITEMS_FLOAT : ITEMS_INT32;
    *result = (packed_array){type, (const uint8_t *)words, 0};
    if (at == items.end)
        return true;
    for (;; at = skip_blanks(at + 1)) {
        at = type == ITEMS_FLOAT ? take_float(at, items.end, &word) : take_integer(at, &word);
        if (!at)
            return false;
        words[result->count++] = htobe32(word);
        if (*(at = skip_blanks(at)) != ',')
            return at == items.end;
    }
}

static bool add_array(outline *self, span items) {
    int64_t room = 1;
    for (const char *at = items.begin; at < items.end; at++)
        room += *at == ',';
    packed_array *added = memory_allocate(sizeof *added + room * sizeof(uint32_t), 1);
    buffer_format(&self->text, "[%d]", self->count);
    self->arrays[self->count++] = added;
    if (!added)
        buffer_fail(&self->text, OUT_OF_MEMORY());
    return added && take_array(items, added);
}

static bool draw_outline(outline *self, span rest) {
    enum { USUAL_BYTES = 1024 };
    if (!buffer_reserve(&self->text, USUAL_BYTES))
        return false;
    for (;;) {
        const span before = span_take(&rest, '[');
        buffer_append(&self->text, before.begin, span_length(before));
        if (before.end == rest.end)
            return self->text.status == GBT_OK && self->text.size < INT32_MAX;
        const span items = span_take(&rest, ']');
        if (items.end == rest.end || self->count == MOST_ARRAYS || !add_array(self, items))
            return false;
    }
}

/* Fails if some brackets were not a member's, as in a string or a comment. */
static bool attach_arrays(outline *self, json_object *parsed) {
    int attached = 0;
    json_object_iter each;
    json_object_object_foreachC(parsed, each) {
        if (!json_object_is_type(each.val, json_type_array))
            continue;
        const int number = json_object_get_int(json_object_array_get_idx(each.val, 0));
        packed_attach(each.val, self->arrays[number]);
        self->arrays[number] = NULL;
        (void)json_object_array_del_idx(each.val, 0, 1);
        attached++;
    }
    return attached == self->count;
}

gbt_status parse_plain_tree(json_tokener *tokener, span text, json_object **result) {
    outline self = {0};
    *result = NULL;
    if (draw_outline(&self, text)) {
        errno = 0;
        json_object *parsed = json_tokener_parse_ex(tokener, self.text.bytes, (int)self.text.size);
        if (errno == ENOMEM)
            buffer_fail(&self.text, OUT_OF_MEMORY());
        if (parsed && self.text.status == GBT_OK &&
            (int64_t)json_tokener_get_parse_end(tokener) == self.text.size &&
            attach_arrays(&self, parsed))
            *result = parsed;
        else
            json_object_put(parsed);
        json_tokener_reset(tokener);
    }
    for (int i = 0; i < self.count; i++)
        memory_free(self.arrays[i]);
    memory_free(self.text.bytes);
    return self.text.status;
}
