/* Binary searches in ascending arrays, without data-dependent branches. */
#ifndef GBT_BASE_SEARCH_H
#define GBT_BASE_SEARCH_H

#include "base/portable.h"

/* Defines `name`, which gives the last position whose item is at most `key`, or 0 if none is. */
#define DEFINE_LAST_AT_MOST(name, type)                                                            \
    PORTABLE int32_t name(const type *items, int32_t count, type key) {                            \
        int32_t at = 0;                                                                            \
        for (; count > 1; count -= count / 2)                                                      \
            at += items[at + count / 2] <= key ? count / 2 : 0;                                    \
        return at;                                                                                 \
    }

DEFINE_LAST_AT_MOST(last_at_most_float, float)
DEFINE_LAST_AT_MOST(last_at_most_i32, int32_t)
DEFINE_LAST_AT_MOST(last_at_most_u32, uint32_t)
DEFINE_LAST_AT_MOST(last_at_most_u64, uint64_t)

/* The position of `key`, or -1. */
PORTABLE int32_t find_i32(const int32_t *items, int32_t count, int32_t key) {
    int32_t at = last_at_most_i32(items, count, key);
    return count > 0 && items[at] == key ? at : -1;
}

#endif
