/* Records as bytes, for other ranks and for files. Numbers are little-endian. Both ends remember a
 * failure, so that a caller tests `failed` once. */
#ifndef GBT_BASE_BYTES_H
#define GBT_BASE_BYTES_H

#include "base/portable.h"
#include "base/string_list.h"

/* Start from {0}, and memory_free `bytes`. */
typedef struct byte_writer {
    char *bytes;
    int64_t size, capacity;
    bool failed; /* memory ran out */
} byte_writer;

void put_items(byte_writer *self, const void *items, int64_t count, size_t size);
void put_number(byte_writer *self, int64_t number);
/* NULL is written like the empty text. */
void put_text(byte_writer *self, const char *text);
void put_texts(byte_writer *self, const string_list *texts);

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
