/* The growing buffer of bytes, and the records that ranks and files exchange in it. Their numbers
 * are little-endian. Both ends remember a failure, so that a caller tests for it once. */
#ifndef GBT_BASE_BYTES_H
#define GBT_BASE_BYTES_H

#include "base/portable.h"
#include "base/string_list.h"

/* Start from {0}, and memory_free `bytes`. */
typedef struct byte_buffer {
    char *bytes; /* [size] */
    int64_t size, capacity;
    gbt_status status; /* of the first failure, after which the bytes mean nothing */
    /* Optional: where buffer_drain sends the bytes. */
    gbt_status (*sink)(void *context, const void *bytes, size_t size);
    void *context;
} byte_buffer;

/* Keeps `status` if it is the first failure. */
void buffer_fail(byte_buffer *self, gbt_status status);
/* Whether there is room for `more` bytes now. */
bool buffer_reserve(byte_buffer *self, int64_t more);

static inline void buffer_append(byte_buffer *self, const void *bytes, size_t size) {
    if (self->size + (int64_t)size >= self->capacity && !buffer_reserve(self, (int64_t)size + 1))
        return;
    memcpy(self->bytes + self->size, bytes, size);
    self->size += (int64_t)size;
}

/* Adds no NUL. */
static inline void buffer_add(byte_buffer *self, const char *text) {
    buffer_append(self, text, strlen(text));
}

/* Likewise, for numbers and short literals: the result is cut at MESSAGE_SIZE. */
void buffer_format(byte_buffer *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Moves the bytes to the sink, if there is one. The first waits until they are worth a write. */
void buffer_drain(byte_buffer *self);
void buffer_flush(byte_buffer *self);

void put_items(byte_buffer *self, const void *items, int64_t count, size_t size);
void put_number(byte_buffer *self, int64_t number);
/* NULL is written like the empty text. */
void put_text(byte_buffer *self, const char *text);
void put_texts(byte_buffer *self, const string_list *texts);

typedef struct byte_reader {
    const char *at, *end;
    bool failed; /* the bytes ran out, or a number was out of range */
} byte_reader;

/* The items in place, which may be unaligned; NULL after a failure. */
const void *take_items(byte_reader *self, int64_t count, size_t size);
/* `low` after a failure. */
int64_t take_number(byte_reader *self, int64_t low, int64_t high);
/* A count of items that each take at least `least_size` of the remaining bytes. */
int64_t take_count(byte_reader *self, size_t least_size);
/* In place; empty after a failure. */
const char *take_text(byte_reader *self);

/* Each of these fails only if memory runs out. `result` is the address of a pointer, which gets a
 * copy for memory_free, or NULL if the bytes ran out. */
gbt_status take_copy(byte_reader *self, int64_t count, size_t size, void *result);
gbt_status take_texts(byte_reader *self, string_list *texts);

#endif
