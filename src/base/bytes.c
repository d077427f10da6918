/* Writes and reads records of bytes. */
#include "base/bytes.h"

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

void put_items(byte_writer *self, const void *items, int64_t count, size_t size) {
    const int64_t bytes = count * (int64_t)size;
    self->failed =
        self->failed || RESERVE(self->bytes, self->capacity, self->size + bytes) != GBT_OK;
    if (self->failed || bytes == 0)
        return;
    memcpy(self->bytes + self->size, items, (size_t)bytes);
    self->size += bytes;
}

void put_number(byte_writer *self, int64_t number) {
    put_items(self, &number, 1, sizeof number);
}

void put_text(byte_writer *self, const char *text) {
    put_items(self, text ? text : "", text ? (int64_t)strlen(text) + 1 : 1, 1);
}

void put_texts(byte_writer *self, const string_list *texts) {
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
