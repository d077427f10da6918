/* Checked allocation. All of the library's host memory comes from here. */
#ifndef GBT_BASE_MEMORY_H
#define GBT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "gbt/memory.h"

enum { CACHE_LINE = 64 };

/* The calling program's functions; those that it leaves to us are NULL. */
extern gbt_allocator memory_hooks;

/* `count` items aligned to 64 bytes, or NULL if that overflows or can't be had. A count of zero
 * gives a valid block. Large blocks ask for huge pages. Only memory_free can free one. */
void *memory_allocate(int64_t count, size_t size);
void *memory_zeroed(int64_t count, size_t size);
void memory_free(void *block);

/* Says that little of a block will be touched, so that it gets small pages. */
void memory_expect_gaps(void *block, size_t bytes);

#define ALLOCATE(type, count) ((type *)memory_allocate(count, sizeof(type)))
#define ALLOCATE_ZEROED(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* A copy of `count` items, or NULL if memory ran out. */
void *memory_copy(const void *items, int64_t count, size_t size);

/* Makes room for `needed` items in a growing array, at least doubling it. `array` is the address
 * of the array's pointer. On failure the array is unchanged. */
gbt_status memory_reserve(void *array, int64_t *capacity, int64_t needed, size_t size);

#define RESERVE(array, capacity, needed)                                                           \
    memory_reserve(&(array), &(capacity), needed, sizeof(__typeof__(*(array))))

/* Blocks that are freed together. Start from {0}, allocate, then test `failed` once. */
typedef struct arena {
    void **blocks;
    int64_t count, capacity;
    int64_t asked; /* bytes, granted or not */
    bool failed;
} arena;

void *arena_allocate(arena *owner, int64_t count, size_t size, bool zeroed);
void arena_free(arena *owner);

#define ARENA_ARRAY(owner, type, count) ((type *)arena_allocate(owner, count, sizeof(type), false))
#define ARENA_ZEROED(owner, type, count) ((type *)arena_allocate(owner, count, sizeof(type), true))

#endif
