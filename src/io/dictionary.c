/* A set of texts, as a hash table with linear probing. */
#include "io/dictionary.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

uint64_t dictionary_key(span text) {
    if (span_length(text) > LONGEST_SHORT_KEY)
        return XXH3_64bits(text.begin, span_length(text)) | UINT64_C(1) << 63;
    uint64_t key = 0;
    memcpy(&key, text.begin, span_length(text));
    return key;
}

term *dictionary_find(const dictionary *self, span text) {
    return self->slots ? dictionary_probe(self, text, dictionary_key(text))->found : NULL;
}

static void place(dictionary *self, term *item) {
    uint64_t key = dictionary_key(item->text);
    *dictionary_probe(self, item->text, key) = (dictionary_slot){key, item};
}

static void place_all(dictionary *self) {
    memset(self->slots, 0, sizeof(dictionary_slot) << self->slot_bits);
    for (int64_t i = 0; i < self->count; i++)
        place(self, &self->terms[i]);
}

/* A collision costs a mispredicted branch, so at most a quarter of the slots are in use. */
static gbt_status grow(dictionary *self) {
    int bits = self->slots ? self->slot_bits + 1 : 7;
    dictionary_slot *slots = ALLOCATE(dictionary_slot, INT64_C(1) << bits);
    if (!slots || RESERVE(self->terms, self->capacity, INT64_C(1) << (bits - 2)) != GBT_OK) {
        memory_free(slots);
        return OUT_OF_MEMORY();
    }
    memory_free(self->slots);
    self->slots = slots;
    self->slot_bits = bits;
    place_all(self);
    return GBT_OK;
}

gbt_status dictionary_add(dictionary *self, span text, int64_t line, int64_t count, term **found) {
    term *item = dictionary_find(self, text);
    if (!item) {
        if (self->count == self->capacity)
            TRY(grow(self));
        char *copy = string_copy(text.begin, span_length(text));
        if (!copy)
            return OUT_OF_MEMORY();
        item = &self->terms[self->count++];
        *item = (term){.text = {copy, copy + span_length(text)}, .line = line};
        place(self, item);
    }
    item->line = min_i64(item->line, line);
    item->count += count;
    if (found)
        *found = item;
    return GBT_OK;
}

gbt_status dictionary_absorb(dictionary *self, const dictionary *part) {
    for (int64_t i = 0; i < part->count; i++) {
        const term *item = &part->terms[i];
        TRY(dictionary_add(self, item->text, item->line, item->count, NULL));
    }
    return GBT_OK;
}

void dictionary_take_values(dictionary *self, const dictionary *whole) {
    for (int64_t i = 0; i < self->count; i++)
        self->terms[i].value = dictionary_find(whole, self->terms[i].text)->value;
}

void dictionary_sort(dictionary *self, int (*compare)(const void *, const void *)) {
    if (self->count == 0)
        return;
    qsort(self->terms, (size_t)self->count, sizeof(term), compare);
    place_all(self);
}

int terms_by_line(const void *a, const void *b) {
    const term *left = a, *right = b;
    return (left->line > right->line) - (left->line < right->line);
}

int terms_by_bytes(const void *a, const void *b) {
    const term *left = a, *right = b;
    return strcmp(left->text.begin, right->text.begin);
}

void dictionary_free(dictionary *self) {
    for (int64_t i = 0; i < self->count; i++)
        memory_free((char *)self->terms[i].text.begin);
    memory_free(self->terms);
    memory_free(self->slots);
    *self = (dictionary){0};
}
