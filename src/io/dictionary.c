/* A set of texts, as a hash table with linear probing. */
#include "io/dictionary.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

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
static gbt_status make_room(dictionary *self, int64_t terms) {
    if (terms <= self->capacity)
        return GBT_OK;
    int bits = 7;
    while (INT64_C(1) << (bits - 2) < terms)
        bits++;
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

/* A copy that is ended by NUL, or NULL if memory ran out. Blocks grow with the number of terms. */
static char *keep_text(dictionary *self, span text) {
    enum { SMALLEST_BLOCK = 256, BYTES_PER_TERM = 4 };
    int64_t size = text.end - text.begin + 1;
    if (size > self->spare_bytes) {
        int64_t bytes = size + SMALLEST_BLOCK + BYTES_PER_TERM * self->count;
        self->spare = ARENA_ARRAY(&self->texts, char, bytes);
        self->spare_bytes = self->spare ? bytes : 0;
    }
    char *copy = self->spare;
    if (!copy)
        return NULL;
    memcpy(copy, text.begin, (size_t)size - 1);
    copy[size - 1] = '\0';
    self->spare += size;
    self->spare_bytes -= size;
    return copy;
}

gbt_status dictionary_add(dictionary *self, span text, int64_t line, int64_t count, term **found) {
    term *item = dictionary_find(self, text);
    if (!item) {
        TRY(make_room(self, self->count + 1));
        char *copy = keep_text(self, text);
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
    TRY(make_room(self, part->count));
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
    int64_t ordered = 1;
    while (ordered < self->count && compare(&self->terms[ordered - 1], &self->terms[ordered]) <= 0)
        ordered++;
    if (ordered >= self->count)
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
    arena_free(&self->texts);
    memory_free(self->terms);
    memory_free(self->slots);
    *self = (dictionary){0};
}
