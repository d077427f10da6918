/* Stable radix sorts on 32-bit keys. `scratch` has room for `count` items. */
#ifndef GBT_BASE_SORT_H
#define GBT_BASE_SORT_H

#include <stdint.h>

void sort_u32(uint32_t *items, uint32_t *scratch, int64_t count);

/* The key is an item's high half. */
void sort_by_high_half(uint64_t *items, uint64_t *scratch, int64_t count);

/* Sorts `items`, which are positions below 2^32 in `strings`, as strcmp orders those. */
void sort_strings(const char *const *strings, uint64_t *items, uint64_t *scratch, int64_t count);

#endif
