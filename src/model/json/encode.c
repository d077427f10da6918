/* Encodes a document's tokens as JSON or as UBJSON. */
#include <json.h>
#include <stdio.h>

#include "base/number.h"
#include "model/json/document.h"

static void start_value(document *self) {
    if (self->follows && !self->binary)
        buffer_add(self->out, ",");
    self->follows = true;
}

void put_counted(byte_buffer *out, const char *bytes, size_t length) {
    put_binary(out, DOC_INT64, length, sizeof(int64_t));
    buffer_append(out, bytes, length);
}

/* XGBoost refuses a file with the escapes \b or \f, so they take their long form. */
static void add_quoted(byte_buffer *out, const char *quoted) {
    while (*quoted) {
        size_t length = *quoted == '\\' ? 2 : strcspn(quoted, "\\");
        if (*quoted == '\\' && (quoted[1] == 'b' || quoted[1] == 'f'))
            buffer_add(out, quoted[1] == 'b' ? "\\u0008" : "\\u000c");
        else
            buffer_append(out, quoted, length);
        quoted += length;
    }
}

void put_quoted(byte_buffer *out, const char *bytes, size_t length) {
    json_object *string =
        length < INT32_MAX ? json_object_new_string_len(bytes, (int)length) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        add_quoted(out, quoted);
    else
        buffer_fail(out, OUT_OF_MEMORY());
    json_object_put(string);
}

static void put_name(document *self, const char *name, bool any_text) {
    start_value(self);
    self->follows = false;
    if (self->binary) {
        put_counted(self->out, name, strlen(name));
    } else if (any_text) {
        put_quoted(self->out, name, strlen(name));
        buffer_add(self->out, ":");
    } else {
        buffer_add(self->out, "\"");
        buffer_add(self->out, name);
        buffer_add(self->out, "\":");
    }
}

static void open_container(document *self, const char *name, const char *bracket) {
    if (name)
        put_name(self, name, false);
    start_value(self);
    buffer_add(self->out, bracket);
    self->follows = false;
}

void doc_open_object(document *self, const char *name) {
    open_container(self, name, "{");
}

void doc_close_object(document *self) {
    buffer_add(self->out, "}");
    self->follows = true;
}

void doc_open_array(document *self, const char *name, doc_type items) {
    open_container(self, name, "[");
    self->items = items;
    if (!self->binary || items == DOC_ANY)
        return;
    buffer_append(self->out, (char[]){'$', (char)items, '#'}, 3);
    put_binary(self->out, DOC_INT64, 0, sizeof(int64_t)); /* doc_close_array sets this count */
    self->first_item = self->out->size;
}

void doc_close_array(document *self) {
    byte_buffer *out = self->out;
    const int width = self->binary ? number_width(self->items) : 0;
    if (width == 0) {
        buffer_add(out, "]");
    } else if (out->status == GBT_OK) {
        uint64_t count = htobe64((uint64_t)((out->size - self->first_item) / width));
        memcpy(out->bytes + self->first_item - sizeof count, &count, sizeof count);
    }
    self->items = DOC_ANY;
    self->follows = true;
}

void doc_integer(document *self, int64_t value) {
    start_value(self);
    if (self->binary) {
        const doc_type fit = value == (int32_t)value ? DOC_INT32 : DOC_INT64;
        put_binary(self->out, self->items ? DOC_ANY : fit, (uint64_t)value,
                   number_width(self->items ? self->items : fit));
        return;
    }
    char digits[NUMBER_TEXT_SIZE], *end = digits + sizeof digits, *start = end;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + size % 10);
    while ((size /= 10) > 0);
    if (value < 0)
        *--start = '-';
    buffer_append(self->out, start, (size_t)(end - start));
}

void doc_float(document *self, float value) {
    start_value(self);
    if (self->binary) {
        put_binary(self->out, DOC_FLOAT, float_bits(value), sizeof value);
    } else if (isfinite(value)) {
        char digits[NUMBER_TEXT_SIZE];
        buffer_append(self->out, digits, (size_t)format_float(value, digits));
        if (!strpbrk(digits, ".e"))
            buffer_add(self->out, ".0");
    } else {
        buffer_add(self->out, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    }
}

void doc_words(document *self, const int32_t *words, int64_t count) {
    for (int64_t i = 0; !self->binary && i < count; i++)
        if (self->items == DOC_FLOAT)
            doc_float(self, float_from_bits((uint32_t)words[i]));
        else
            doc_integer(self, words[i]);
    const int width = number_width(self->items);
    if (!self->binary || !buffer_reserve(self->out, count * width + (int64_t)sizeof(uint64_t)))
        return;
    char *place = self->out->bytes + self->out->size;
    for (int64_t i = 0; i < count; i++, place += width) {
        const uint64_t big = htobe64((uint64_t)words[i] << (64 - 8 * width));
        memcpy(place, &big, sizeof big);
    }
    self->out->size += count * width;
}

static void put_bytes(document *self, const char *bytes, size_t length) {
    start_value(self);
    if (self->binary) {
        buffer_add(self->out, "S");
        put_counted(self->out, bytes, length);
    } else {
        put_quoted(self->out, bytes, length);
    }
}

void doc_string(document *self, const char *text) {
    put_bytes(self, text, strlen(text));
}

void doc_text(document *self, const char *name, const char *text) {
    put_name(self, name, true);
    doc_string(self, text);
}

void doc_number(document *self, const char *name, int64_t value) {
    put_name(self, name, false);
    doc_integer(self, value);
}

void doc_parameter(document *self, const char *name, int64_t value) {
    char digits[NUMBER_TEXT_SIZE];
    snprintf(digits, sizeof digits, "%lld", (long long)value);
    put_name(self, name, false);
    doc_string(self, digits);
}

void doc_string_list(document *self, const char *name, const string_list *list) {
    PUT_ARRAY(self, name, DOC_ANY, list->count, doc_string, list->items[i]);
}

void doc_nested(document *self, const char *name, document *inner) {
    put_name(self, name, false);
    if (inner->out->status == GBT_OK)
        put_bytes(self, inner->out->bytes, (size_t)inner->out->size);
    buffer_fail(self->out, inner->out->status);
    memory_free(inner->out->bytes);
}
