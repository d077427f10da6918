/* Appends JSON tokens to a text. */
#include "io/model_text.h"

#include <json.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* Appends `size` bytes, after a comma if they start a value that follows another. */
static void append(json_text *self, const char *bytes, size_t size, bool starts_value) {
    int64_t needed = self->size + (int64_t)size + 1;
    if (!self->failed && needed > self->capacity)
        self->failed = RESERVE(self->bytes, self->capacity, needed) != GBT_OK;
    if (self->failed)
        return;
    if (starts_value && self->size > 0) {
        char last = self->bytes[self->size - 1];
        if (last != '[' && last != '{' && last != ':')
            self->bytes[self->size++] = ',';
    }
    memcpy(self->bytes + self->size, bytes, size);
    self->size += (int64_t)size;
}

void text_open(json_text *self, const char *literal) {
    append(self, literal, strlen(literal), true);
}

void text_close(json_text *self, const char *literal) {
    append(self, literal, strlen(literal), false);
}

void text_integer(json_text *self, int64_t value) {
    char digits[NUMBER_TEXT_SIZE], *end = digits + sizeof digits, *start = end;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + size % 10);
    while ((size /= 10) > 0);
    if (value < 0)
        *--start = '-';
    append(self, start, (size_t)(end - start), true);
}

void text_float(json_text *self, float value) {
    if (!isfinite(value)) {
        text_open(self, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
        return;
    }
    char digits[NUMBER_TEXT_SIZE];
    append(self, digits, (size_t)format_float(value, digits), true);
    if (!strpbrk(digits, ".e"))
        text_close(self, ".0");
}

/* XGBoost refuses a file with the escapes \b or \f, so they take their long form. */
static void put_quoted(json_text *self, const char *quoted) {
    text_open(self, "");
    while (*quoted) {
        size_t length = *quoted == '\\' ? 2 : strcspn(quoted, "\\");
        if (*quoted == '\\' && (quoted[1] == 'b' || quoted[1] == 'f'))
            text_close(self, quoted[1] == 'b' ? "\\u0008" : "\\u000c");
        else
            append(self, quoted, length, false);
        quoted += length;
    }
}

void text_string(json_text *self, const char *bytes, size_t length) {
    json_object *string =
        length < INT32_MAX ? json_object_new_string_len(bytes, (int)length) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        put_quoted(self, quoted);
    else
        self->failed = true;
    json_object_put(string);
}

void text_key(json_text *self, const char *name) {
    text_open(self, "\"");
    text_close(self, name);
    text_close(self, "\":");
}

void text_parameter(json_text *self, const char *name, int64_t value) {
    char quoted[NUMBER_TEXT_SIZE];
    snprintf(quoted, sizeof quoted, "\"%lld\"", (long long)value);
    text_key(self, name);
    text_open(self, quoted);
}

void text_string_list(json_text *self, const char *name, const string_list *list) {
    text_key(self, name);
    text_open(self, "[");
    for (int64_t i = 0; i < list->count; i++)
        text_string(self, list->items[i], strlen(list->items[i]));
    text_close(self, "]");
}

void text_nested(json_text *self, const char *name, json_text *inner) {
    text_key(self, name);
    if (inner->failed)
        self->failed = true;
    else
        text_string(self, inner->bytes, (size_t)inner->size);
    memory_free(inner->bytes);
    *inner = (json_text){0};
}
