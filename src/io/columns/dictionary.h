/* A set of texts, numbered in the order they were added. Start from {0}. Any number of threads may
 * search one that nobody changes. */
#ifndef GBT_IO_COLUMNS_DICTIONARY_H
#define GBT_IO_COLUMNS_DICTIONARY_H

#include "base/fast_paths.h"
#include "collective/collective.h"
#include "io/source/plain_number.h"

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

/* Text of at most seven bytes is its own key. Longer text has a hash, with the top bit set. Up to
 * 32 bytes are covered by four words that may overlap, so that no branch depends on the length, as
 * XXH3's do: with that hash, a file of such categories takes an eighth longer to read. */
enum { LONGEST_SHORT_KEY = 7, FOUR_WORDS = 32 };
uint64_t dictionary_key(span text);

PORTABLE uint64_t covering_word(span text, int which) {
    return load_word(text.begin + min_i64(INT64_C(8) * which, text.end - text.begin - 8));
}

PORTABLE uint64_t fold_product(uint64_t a, uint64_t b) {
    __extension__ const unsigned __int128 product =
        (unsigned __int128)(a ^ UINT64_C(0xFF51AFD7ED558CCD)) * (b ^ UINT64_C(0xC4CEB9FE1A85EC53));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

PORTABLE uint64_t four_word_key(span text) {
    const uint64_t head = fold_product(covering_word(text, 0), covering_word(text, 1));
    const uint64_t tail = fold_product(covering_word(text, 2), covering_word(text, 3));
    return (head + 3 * tail + span_length(text)) | UINT64_C(1) << 63;
}

/* For texts that are longer than short keys. */
PORTABLE bool long_texts_equal(span a, span b) {
    if (span_length(a) != span_length(b) || span_length(a) > FOUR_WORDS)
        return span_equal(a, b);
    uint64_t differences = 0;
    for (int i = 0; i < 4; i++)
        differences |= covering_word(a, i) ^ covering_word(b, i);
    return differences == 0;
}

/* Its top bits depend on all of the key's. */
PORTABLE uint64_t dictionary_spread(uint64_t key) {
    return key * UINT64_C(0x9E3779B97F4A7C15);
}

/* The slot that has `text`, or the free one where it belongs. */
PORTABLE dictionary_slot *dictionary_probe(const dictionary *self, span text, uint64_t key) {
    uint64_t mask = (UINT64_C(1) << self->slot_bits) - 1;
    for (uint64_t at = dictionary_spread(key) >> (64 - self->slot_bits);; at = (at + 1) & mask) {
        dictionary_slot *slot = &self->slots[at];
        if (!slot->found ||
            (slot->key == key && (key >> 63 == 0 || long_texts_equal(slot->found->text, text))))
            return slot;
    }
}

/* Each gives NULL if `text` is absent. The second is for padded text, in hot loops. */
term *dictionary_find(const dictionary *self, span text);

PORTABLE term *dictionary_find_padded(const dictionary *self, span text) {
    const size_t length = span_length(text);
    if (!self->slots)
        return NULL;
    if (length <= LONGEST_SHORT_KEY)
        return dictionary_probe(self, text, short_word(text) & INT64_MAX)->found;
    const uint64_t key = length <= FOUR_WORDS ? four_word_key(text) : dictionary_key(text);
    return dictionary_probe(self, text, key)->found;
}

/* A search of a large dictionary waits for memory up to three times. Warming it for the next few
 * texts lets those waits overlap. */
enum { MOST_WARMED = 64 };
void dictionary_warm(const dictionary *self, const span *texts, int64_t count);

static inline bool dictionary_needs_warming(const dictionary *self) {
    enum { CACHED_TERMS = 8192 };
    return self->count > CACHED_TERMS && takes_path(PATH_WARMED_SEARCH);
}

/* Makes room for that many terms in all. */
gbt_status dictionary_reserve(dictionary *self, int64_t terms);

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

/* Adds the other ranks' sightings. */
gbt_status dictionary_share(dictionary *self, communicator *cluster);

void dictionary_put(const dictionary *self, byte_buffer *bytes);
/* Adds the sightings that dictionary_put wrote. */
gbt_status dictionary_take(dictionary *self, byte_reader *bytes);

/* Finds columns by name: as written, or else without regard to case and Unicode form. Start from
 * {0}. A term's line is the first column that has its name. */
typedef struct name_index {
    dictionary exact, folded;
} name_index;

enum { NAME_ABSENT = -1, NAME_REPEATED = -2 };

gbt_status name_index_add(name_index *self, span name, int32_t column);

/* Sets `*column` to the one with that name, or to NAME_ABSENT or NAME_REPEATED. */
gbt_status name_index_find(const name_index *self, span name, int32_t *column);

void name_index_free(name_index *self);

#endif
