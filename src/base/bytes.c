/* Writes and reads records of bytes, and gives their checksums. */
#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

void buffer_fail(byte_buffer *self, gbt_status status) {
    if (self->status == GBT_OK)
        self->status = status;
}

bool buffer_reserve(byte_buffer *self, int64_t more) {
    if (self->status == GBT_OK)
        self->status = RESERVE(self->bytes, self->capacity, self->size + more);
    return self->status == GBT_OK;
}

void buffer_format(byte_buffer *self, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buffer_add(self, text);
}

void buffer_drain(byte_buffer *self) {
    enum { WORTH_A_WRITE = 1 << 18 };
    if (self->size >= WORTH_A_WRITE)
        buffer_flush(self);
}

void buffer_flush(byte_buffer *self) {
    if (!self->sink)
        return;
    if (self->status == GBT_OK)
        self->status = self->sink(self->context, self->bytes, (size_t)self->size);
    self->size = 0;
}

void put_items(byte_buffer *self, const void *items, int64_t count, size_t size) {
    if (count > 0 && size > 0)
        buffer_append(self, items, (size_t)count * size);
}

void put_number(byte_buffer *self, int64_t number) {
    put_items(self, &number, 1, sizeof number);
}

void put_text(byte_buffer *self, const char *text) {
    put_items(self, text ? text : "", text ? (int64_t)strlen(text) + 1 : 1, 1);
}

void put_texts(byte_buffer *self, const string_list *texts) {
    put_number(self, texts->count);
    for (int64_t i = 0; i < texts->count; i++)
        put_text(self, texts->items[i]);
}

const void *take_items(byte_reader *self, int64_t count, size_t size) {
    self->failed |= count < 0 || (size > 0 && count > (self->end - self->at) / (int64_t)size);
    if (self->failed)
        return NULL;
    self->at += count * (int64_t)size;
    return self->at - count * (int64_t)size;
}

int64_t take_number(byte_reader *self, int64_t low, int64_t high) {
    int64_t number = low;
    const void *bytes = take_items(self, 1, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    self->failed |= number < low || number > high;
    return self->failed ? low : number;
}

int64_t take_count(byte_reader *self, size_t least_size) {
    return take_number(self, 0, (self->end - self->at) / (int64_t)least_size);
}

const char *take_text(byte_reader *self) {
    const size_t length = strnlen(self->at, (size_t)(self->end - self->at));
    const char *text = take_items(self, (int64_t)length + 1, 1);
    return text ? text : "";
}

gbt_status take_copy(byte_reader *self, int64_t count, size_t size, void *result) {
    const void *items = take_items(self, count, size);
    void *copy = items ? memory_copy(items, count, size) : NULL;
    memcpy(result, &copy, sizeof copy);
    return copy || !items ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status take_texts(byte_reader *self, string_list *texts) {
    for (int64_t left = take_count(self, 1); left > 0 && !self->failed; left--) {
        const char *text = take_text(self);
        TRY(string_list_add(texts, text, strlen(text)));
    }
    return GBT_OK;
}

uint64_t digest_bytes(uint64_t so_far, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes ? bytes : "", bytes ? size : 0, so_far);
}
