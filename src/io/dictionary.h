/* A set of texts, numbered in the order they were added. Start from {0}. Any number of threads may
 * search one that nobody changes. */
#ifndef GBT_IO_DICTIONARY_H
#define GBT_IO_DICTIONARY_H

#include "base/memory.h"
#include "io/plain_number.h"

typedef struct term {
    span text;     /* owned, and ended by NUL */
    int64_t line;  /* the first on which it was seen */
    int64_t count; /* how often it was seen */
    float value;   /* what it is read as; the owner sets this */
} term;

typedef struct dictionary_slot {
    uint64_t key;
    term *found; /* NULL if the slot is free */
} dictionary_slot;

typedef struct dictionary {
    term *terms; /* [count]; adding one may move them all */
    int64_t count, capacity;
    dictionary_slot *slots; /* [2^slot_bits] */
    int slot_bits;
    arena texts; /* in blocks that never move */
    char *spare; /* [spare_bytes]: the rest of the last block */
    int64_t spare_bytes;
} dictionary;

/* Text of at most seven bytes is its own key. Longer text has a hash, with the top bit set. */
enum { LONGEST_SHORT_KEY = 7 };
uint64_t dictionary_key(span text);

/* The slot that has `text`, or the free one where it belongs. */
PORTABLE dictionary_slot *dictionary_probe(const dictionary *self, span text, uint64_t key) {
    uint64_t mask = (UINT64_C(1) << self->slot_bits) - 1;
    uint64_t at = key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - self->slot_bits);
    for (;; at = (at + 1) & mask) {
        dictionary_slot *slot = &self->slots[at];
        if (!slot->found ||
            (slot->key == key && (key >> 63 == 0 || span_equal(slot->found->text, text))))
            return slot;
    }
}

/* Each gives NULL if `text` is absent. The second is for padded text, in hot loops. */
term *dictionary_find(const dictionary *self, span text);

PORTABLE term *dictionary_find_padded(const dictionary *self, span text) {
    size_t length = span_length(text);
    uint64_t key = length <= LONGEST_SHORT_KEY
                       ? load_word(text.begin) & ((UINT64_C(1) << 8 * length) - 1)
                       : dictionary_key(text);
    return self->slots ? dictionary_probe(self, text, key)->found : NULL;
}

/* Counts `count` sightings of `text`, which has no NUL, and adds it if it is new. */
gbt_status dictionary_add(dictionary *self, span text, int64_t line, int64_t count, term **found);

/* Adds all the sightings of `part`. */
gbt_status dictionary_absorb(dictionary *self, const dictionary *part);

/* Gives each term the value that it has in `whole`, which absorbed this one. */
void dictionary_take_values(dictionary *self, const dictionary *whole);

/* Renumbers the terms. `compare` takes two of them, as for qsort. */
void dictionary_sort(dictionary *self, int (*compare)(const void *, const void *));
int terms_by_line(const void *a, const void *b);
int terms_by_bytes(const void *a, const void *b);

void dictionary_free(dictionary *self);

#endif
