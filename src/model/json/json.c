/* Deals a model's JSON out to two of json-c's parsers: one for each tree, and one for the rest. */
#include "model/json/json.h"

#include <endian.h>
#include <errno.h>

#include "base/maths.h"
#include "base/memory.h"
#include "model/json/plain_tree.h"
#include "model/json/read.h"

enum { LEVELS_ABOVE_TREE = 5 };

static const char list_start[] = "\"trees\":[";

gbt_status json_parser_open(json_parser *self) {
    /* json-c counts the innermost value as a level. */
    *self = (json_parser){.outer = json_tokener_new_ex(MAX_NESTING + 1),
                          .inner = json_tokener_new_ex(MAX_NESTING + 1 - LEVELS_ABOVE_TREE),
                          .trees = json_object_new_array()};
    return self->outer && self->inner && self->trees ? GBT_OK : OUT_OF_MEMORY();
}

void json_parser_close(json_parser *self) {
    json_object_put(self->root);
    json_object_put(self->trees);
    memory_free(self->held.bytes);
    if (self->outer)
        json_tokener_free(self->outer);
    if (self->inner)
        json_tokener_free(self->inner);
}

size_t json_space(const char *text, size_t size) {
    size_t count = 0;
    while (count < size && text[count] && strchr(" \t\r\n", text[count]))
        count++;
    return count;
}

/* Sets `value` once it is complete, and shortens `size` to what was used. */
static gbt_status parse(json_tokener *tokener, const char *text, size_t *size, int64_t offset,
                        json_object **value) {
    errno = 0; /* json-c has no other way to tell that memory ran out */
    *value = json_tokener_parse_ex(tokener, text, (int)*size);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    if (error == json_tokener_continue)
        return GBT_OK;
    if (errno == ENOMEM)
        return OUT_OF_MEMORY();
    if (error == json_tokener_error_depth)
        return TOO_DEEP();
    *size = json_tokener_get_parse_end(tokener);
    return *value ? GBT_OK
                  : DAMAGED("%s at byte %lld", json_tokener_error_desc(error),
                            (long long)(offset + *size));
}

/* Whether the item is of `type`, and fits it. */
static bool pack_item(const array_field *source, int64_t at, item_type type, uint32_t *word) {
    json_object *item = json_object_array_get_idx(source->items, (size_t)at);
    int64_t integer;
    float real;
    if (type == ITEMS_INT32 && item_is_integer(source, at, &integer)) {
        *word = htobe32((uint32_t)integer);
        return integer == (int32_t)integer;
    }
    if (type == ITEMS_INT32 || !json_object_is_type(item, json_type_double) ||
        item_float(source, at, &real) != GBT_OK)
        return false;
    *word = htobe32(float_bits(real));
    return true;
}

/* Turns an array of only integers or only floats into what UBJSON would have given. */
static gbt_status pack(json_object *array) {
    array_field source = {.name = "", .items = array, .count = json_object_array_length(array)};
    if (source.count == 0)
        return GBT_OK;
    packed_array *packed = memory_allocate(sizeof *packed + source.count * sizeof(uint32_t), 1);
    if (!packed)
        return OUT_OF_MEMORY();
    uint32_t *words = (uint32_t *)(packed + 1);
    bool real = json_object_is_type(json_object_array_get_idx(array, 0), json_type_double);
    *packed = (packed_array){real ? ITEMS_FLOAT : ITEMS_INT32, (uint8_t *)words, source.count};
    for (int64_t i = 0; i < source.count; i++) {
        if (!pack_item(&source, i, packed->type, &words[i])) {
            memory_free(packed);
            return GBT_OK;
        }
    }
    packed_attach(array, packed);
    (void)json_object_array_del_idx(array, 0, (size_t)source.count);
    return json_object_array_shrink(array, 0) == 0 ? GBT_OK : OUT_OF_MEMORY();
}

/* Takes over `added`, which is NULL until the tree is complete. `status` is that of parsing it. */
static gbt_status add_tree(json_parser *self, gbt_status status, json_object *added) {
    if (status == GBT_OK && added && json_object_array_add(self->trees, added) != 0)
        status = OUT_OF_MEMORY();
    if (status != GBT_OK)
        json_object_put(added);
    else if (added)
        self->place = BETWEEN_TREES;
    return status;
}

static gbt_status feed_tree(json_parser *self, const char *text, size_t *size, int64_t offset) {
    json_object *added;
    const gbt_status status = parse(self->inner, text, size, offset, &added);
    TRY(add_tree(self, status, added));
    if (!added)
        return GBT_OK;
    json_object_iter each;
    json_object_object_foreachC(added, each) {
        if (json_object_is_type(each.val, json_type_array))
            TRY(pack(each.val));
    }
    return GBT_OK;
}

gbt_status json_parser_finish(json_parser *self) {
    enum { PIECE = 1 << 20 };
    self->irregular = true;
    for (int64_t at = 0; at < self->held.size; at += PIECE)
        TRY(json_parser_feed(self, self->held.bytes + at, min_i64(PIECE, self->held.size - at),
                             self->held_offset + at));
    self->held.size = 0;
    return GBT_OK;
}

/* Takes the text up to its first closing brace. */
static gbt_status hold_tree(json_parser *self, const char *text, size_t *size, int64_t offset) {
    const char *close = memchr(text, '}', *size), *end = close ? close + 1 : text + *size;
    *size = (size_t)(end - text);
    for (const char *at = text; (at = memchr(at, '{', (size_t)(end - at))); at++)
        self->open_braces++;
    self->held_offset = offset - self->held.size;
    buffer_append(&self->held, text, *size);
    TRY(self->held.status);
    if (!close || --self->open_braces > 0)
        return GBT_OK;
    json_object *added;
    const span whole = {self->held.bytes, self->held.bytes + self->held.size};
    const gbt_status status = parse_plain_tree(self->inner, whole, &added);
    TRY(add_tree(self, status, added));
    if (!added)
        return json_parser_finish(self);
    self->held.size = 0;
    return GBT_OK;
}

/* Shortens `size` to the end of the list's start, if that is here. No string can hold it, because
 * of its quotes. */
static void find_list(json_parser *self, const char *text, size_t *size) {
    for (size_t i = 0; i < *size; i++) {
        if (text[i] == list_start[self->matched])
            self->matched++;
        else if (json_space(text + i, 1) == 0)
            self->matched = text[i] == list_start[0];
        if (!list_start[self->matched]) {
            self->place = BETWEEN_TREES;
            *size = i + 1;
        }
    }
}

/* Takes some of the text, and says how much in `size`. */
static gbt_status feed_part(json_parser *self, const char *text, size_t *size, int64_t offset) {
    if (self->root) {
        *size = json_space(text, *size);
        return *size > 0 ? GBT_OK : DAMAGED("%s", "there is more text after its end");
    }
    if (self->place == BETWEEN_TREES) {
        *size = *text == ',' ? 1 : json_space(text, *size);
        if (*size == 0)
            self->place = *text == '{' ? INSIDE_TREE : AFTER_TREES;
        return GBT_OK;
    }
    if (self->place == INSIDE_TREE)
        return (self->irregular ? feed_tree : hold_tree)(self, text, size, offset);
    if (self->place == BEFORE_TREES)
        find_list(self, text, size);
    return parse(self->outer, text, size, offset, &self->root);
}

gbt_status json_parser_feed(json_parser *self, const char *text, size_t size, int64_t offset) {
    /* json-c takes a NUL for the end, and may then give an inner value as if it were the whole. */
    const char *nul = memchr(text, '\0', size);
    if (nul)
        return DAMAGED("there is a NUL at byte %lld", (long long)(offset + (nul - text)));
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done;
        TRY(feed_part(self, text + done, &part, offset + (int64_t)done));
    }
    return GBT_OK;
}
