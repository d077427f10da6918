/* Stable radix sorts on 32-bit keys. */
#include "base/base.h"

#include <stdlib.h>

/* One body serves both item sizes: `wide` is a constant wherever these are inlined. */
PORTABLE uint64_t load(const void *items, int64_t at, bool wide) {
    return wide ? ((const uint64_t *)items)[at] : ((const uint32_t *)items)[at];
}

PORTABLE void store(void *items, int64_t at, uint64_t item, bool wide) {
    if (wide)
        ((uint64_t *)items)[at] = item;
    else
        ((uint32_t *)items)[at] = (uint32_t)item;
}

PORTABLE uint32_t key_of(uint64_t item, bool wide) {
    return (uint32_t)(wide ? item >> 32 : item);
}

PORTABLE void insertion_sort(void *items, int64_t count, bool wide) {
    for (int64_t i = 1; i < count; i++) {
        uint64_t item = load(items, i, wide);
        int64_t at = i;
        for (; at > 0 && key_of(load(items, at - 1, wide), wide) > key_of(item, wide); at--)
            store(items, at, load(items, at - 1, wide), wide);
        store(items, at, item, wide);
    }
}

PORTABLE void radix_sort(void *items, void *scratch, int64_t count, bool wide) {
    enum { PASSES = 4, DIGITS = 256, FEW = 48 };
    if (count <= FEW) {
        insertion_sort(items, count, wide);
        return;
    }
    int64_t places[PASSES][DIGITS] = {{0}};
    for (int64_t i = 0; i < count; i++)
        for (int pass = 0; pass < PASSES; pass++)
            places[pass][key_of(load(items, i, wide), wide) >> 8 * pass & 255]++;

    void *from = items, *to = scratch;
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t *place = places[pass];
        if (place[key_of(load(from, 0, wide), wide) >> 8 * pass & 255] == count)
            continue; /* all have the same digit */
        for (int64_t digit = 0, before = 0; digit < DIGITS; digit++) {
            before += place[digit];
            place[digit] = before - place[digit];
        }
        for (int64_t i = 0; i < count; i++) {
            uint64_t item = load(from, i, wide);
            store(to, place[key_of(item, wide) >> 8 * pass & 255]++, item, wide);
        }
        void *emptied = from;
        from = to;
        to = emptied;
    }
    if (from != items)
        memcpy(items, from, (size_t)count * (wide ? sizeof(uint64_t) : sizeof(uint32_t)));
}

void sort_u32(uint32_t *items, uint32_t *scratch, int64_t count) {
    radix_sort(items, scratch, count, false);
}

int64_t sort_distinct(uint32_t *items, uint32_t *scratch, int64_t count) {
    sort_u32(items, scratch, count);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || items[i] != items[kept - 1])
            items[kept++] = items[i];
    return kept;
}

void sort_by_high_half(uint64_t *items, uint64_t *scratch, int64_t count) {
    radix_sort(items, scratch, count, true);
}

static int compare_strings(const void *a, const void *b, void *strings) {
    const char *const *all = strings;
    return strcmp(all[(uint32_t) * (const uint64_t *)a], all[(uint32_t) * (const uint64_t *)b]);
}

/* The first four bytes, with the first on top, and zeros beyond the end. */
static uint64_t leading_bytes(const char *text) {
    uint64_t key = 0;
    for (int i = 0; i < 4; i++) {
        key = key << 8 | (uint8_t)*text;
        text += *text != '\0';
    }
    return key;
}

/* For strings that agree in their first `depth` bytes. */
static void sort_tails(const char *const *strings, uint64_t *items, uint64_t *scratch,
                       int64_t count, int depth) {
    enum { DEEPEST = 64 };
    if (depth == DEEPEST) {
        qsort_r(items, (size_t)count, sizeof *items, compare_strings, (void *)strings);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        items[i] = leading_bytes(strings[(uint32_t)items[i]] + depth) << 32 | (uint32_t)items[i];
    sort_by_high_half(items, scratch, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        const uint32_t key = key_of(items[first], true);
        while (end < count && key_of(items[end], true) == key)
            end++;
        if (end - first > 1 && (key & 255) != 0)
            sort_tails(strings, items + first, scratch, end - first, depth + 4);
    }
}

void sort_strings(const char *const *strings, uint64_t *items, uint64_t *scratch, int64_t count) {
    sort_tails(strings, items, scratch, count, 0);
    for (int64_t i = 0; i < count; i++)
        items[i] = (uint32_t)items[i];
}
