/* Encodes a document's tokens as JSON or as UBJSON. */
#include "model/json/document.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"

static void start_value(document *self) {
    if (self->follows && !self->binary)
        buffer_add(self->out, ",");
    self->follows = true;
}

static void put_binary(document *self, char marker, uint64_t bits) {
    buffer_append(self->out, &marker, 1);
    put_big_endian(self->out, bits, item_width(marker));
}

/* XGBoost reads no length that isn't 64 bits wide. */
static void put_counted(document *self, const char *bytes, size_t length) {
    put_binary(self, ITEMS_INT64, length);
    buffer_append(self->out, bytes, length);
}

static void put_name(document *self, const char *name, bool any_text) {
    start_value(self);
    self->follows = false;
    if (self->binary) {
        put_counted(self, name, strlen(name));
    } else if (any_text) {
        text_quote(self->out, name, strlen(name));
        buffer_add(self->out, ":");
    } else {
        buffer_add(self->out, "\"");
        buffer_add(self->out, name);
        buffer_add(self->out, "\":");
    }
}

void doc_key(document *self, const char *name) {
    put_name(self, name, false);
}

static void open_container(document *self, const char *name, const char *bracket) {
    if (name)
        doc_key(self, name);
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

void doc_open_array(document *self, const char *name, item_type items) {
    open_container(self, name, "[");
    if (!self->binary || items == ITEMS_ANY)
        return;
    buffer_append(self->out, (char[]){'$', (char)items, '#'}, 3);
    put_binary(self, ITEMS_INT64, 0); /* doc_close_array sets this count */
    self->width = item_width((int)items);
    self->first_item = self->out->size;
}

void doc_close_array(document *self) {
    byte_buffer *out = self->out;
    int width = self->width;
    if (width == 0) {
        buffer_add(out, "]");
    } else if (out->status == GBT_OK) {
        uint64_t count = htobe64((uint64_t)((out->size - self->first_item) / width));
        memcpy(out->bytes + self->first_item - sizeof count, &count, sizeof count);
    }
    self->width = 0;
    self->follows = true;
}

void doc_lone_integer(document *self, int64_t value) {
    start_value(self);
    if (self->binary) {
        put_binary(self, value == (int32_t)value ? ITEMS_INT32 : ITEMS_INT64, (uint64_t)value);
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

void doc_lone_float(document *self, float value) {
    start_value(self);
    if (self->binary) {
        put_binary(self, ITEMS_FLOAT, float_bits(value));
    } else if (isfinite(value)) {
        char digits[NUMBER_TEXT_SIZE];
        buffer_append(self->out, digits, (size_t)format_float(value, digits));
        if (!strpbrk(digits, ".e"))
            buffer_add(self->out, ".0");
    } else {
        buffer_add(self->out, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    }
}

static void put_bytes(document *self, const char *bytes, size_t length) {
    start_value(self);
    if (self->binary) {
        buffer_add(self->out, "S");
        put_counted(self, bytes, length);
    } else {
        text_quote(self->out, bytes, length);
    }
}

void doc_string(document *self, const char *text) {
    put_bytes(self, text, strlen(text));
}

void doc_text(document *self, const char *name, const char *text) {
    put_name(self, name, true);
    doc_string(self, text);
}

void doc_parameter(document *self, const char *name, int64_t value) {
    char digits[NUMBER_TEXT_SIZE];
    snprintf(digits, sizeof digits, "%lld", (long long)value);
    doc_key(self, name);
    doc_string(self, digits);
}

void doc_string_list(document *self, const char *name, const string_list *list) {
    PUT_ARRAY(self, name, ITEMS_ANY, list->count, doc_string, list->items[i]);
}

void doc_nested(document *self, const char *name, document *inner) {
    doc_key(self, name);
    if (inner->out->status == GBT_OK)
        put_bytes(self, inner->out->bytes, (size_t)inner->out->size);
    buffer_fail(self->out, inner->out->status);
    memory_free(inner->out->bytes);
}
