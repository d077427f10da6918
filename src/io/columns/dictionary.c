/* A set of texts, as a hash table with linear probing. */
#include "io/columns/dictionary.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/source/input.h"

uint64_t dictionary_key(span text) {
    const size_t length = span_length(text);
    if (length > FOUR_WORDS)
        return XXH3_64bits(text.begin, length) | UINT64_C(1) << 63;
    if (length > LONGEST_SHORT_KEY)
        return four_word_key(text);
    if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, text.begin, sizeof head);
        memcpy(&tail, text.end - sizeof tail, sizeof tail);
        return head | (uint64_t)tail << 8 * (length - sizeof tail);
    }
    uint64_t key = 0;
    for (size_t i = 0; i < length; i++)
        key |= (uint64_t)(uint8_t)text.begin[i] << 8 * i;
    return key;
}

term *dictionary_find(const dictionary *self, span text) {
    return self->slots ? dictionary_probe(self, text, dictionary_key(text))->found : NULL;
}

static dictionary_slot *home_of(const dictionary *self, uint64_t key) {
    return &self->slots[dictionary_spread(key) >> (64 - self->slot_bits)];
}

void dictionary_warm(const dictionary *self, const span *texts, int64_t count) {
    const dictionary_slot *homes[MOST_WARMED];
    for (int64_t i = 0; i < count; i++)
        __builtin_prefetch(homes[i] = home_of(self, dictionary_key(texts[i])));
    const term *terms[MOST_WARMED];
    int64_t filled = 0;
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(terms[filled] = homes[i]->found);
        filled += homes[i]->found != NULL;
    }
    /* True loads, as a compiler drops calls to a function that only prefetches. */
    for (int64_t i = 0; i < filled; i++) {
        (void)*(const volatile float *)&terms[i]->value;
        if (span_length(terms[i]->text) > LONGEST_SHORT_KEY)
            (void)*(const volatile char *)terms[i]->text.begin;
    }
}

/* For a term that has no slot yet. */
static void place(dictionary *self, dictionary_slot filled) {
    dictionary_slot *slot = home_of(self, filled.key);
    while (slot->found)
        slot = slot + 1 < self->slots + (INT64_C(1) << self->slot_bits) ? slot + 1 : self->slots;
    *slot = filled;
}

/* A collision costs a mispredicted branch, so a small table uses a sixteenth of its slots, and a
 * larger one a quarter. Far beyond the caches, memory costs more, and half are used. */
static int64_t terms_in(int slot_bits) {
    enum { FIRST_LARGE = 13, FIRST_DENSE = 18 };
    return INT64_C(1) << (slot_bits - (slot_bits < FIRST_LARGE   ? 4
                                       : slot_bits < FIRST_DENSE ? 2
                                                                 : 1));
}

gbt_status dictionary_reserve(dictionary *self, int64_t terms) {
    if (terms <= self->capacity)
        return GBT_OK;
    const dictionary old = *self;
    int bits = 7;
    while (terms_in(bits) < terms)
        bits++;
    self->slot_bits = bits;
    self->capacity = terms_in(bits);
    self->slots = ALLOCATE_ZEROED(dictionary_slot, INT64_C(1) << bits);
    self->terms = ALLOCATE(term, self->capacity);
    if (!self->slots || !self->terms) {
        memory_free(self->slots);
        memory_free(self->terms);
        *self = old;
        return OUT_OF_MEMORY();
    }
    if (!old.slots)
        return GBT_OK;
    memcpy(self->terms, old.terms, (size_t)old.count * sizeof(term));
    /* Slots are nearly in the order of their homes, in a table of any size. */
    for (dictionary_slot *slot = old.slots; slot < old.slots + (INT64_C(1) << old.slot_bits);
         slot++)
        if (slot->found)
            place(self, (dictionary_slot){slot->key, self->terms + (slot->found - old.terms)});
    memory_free(old.slots);
    memory_free(old.terms);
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
    const uint64_t key = dictionary_key(text);
    term *item = self->slots ? dictionary_probe(self, text, key)->found : NULL;
    if (!item) {
        TRY(dictionary_reserve(self, self->count + 1));
        char *copy = keep_text(self, text);
        if (!copy)
            return OUT_OF_MEMORY();
        item = &self->terms[self->count++];
        *item = (term){.text = {copy, copy + span_length(text)}, .line = line};
        place(self, (dictionary_slot){key, item});
    }
    item->line = min_i64(item->line, line);
    item->count += count;
    if (found)
        *found = item;
    return GBT_OK;
}

/* Call it before each search for the terms of `part`, in their order. */
static void warm_for_term(const dictionary *self, const dictionary *part, int64_t at) {
    if (at % MOST_WARMED != 0 || !dictionary_needs_warming(self))
        return;
    span texts[MOST_WARMED];
    const int64_t count = min_i64(part->count - at, MOST_WARMED);
    for (int64_t i = 0; i < count; i++)
        texts[i] = part->terms[at + i].text;
    dictionary_warm(self, texts, count);
}

gbt_status dictionary_absorb(dictionary *self, const dictionary *part) {
    TRY(dictionary_reserve(self, part->count));
    for (int64_t i = 0; i < part->count; i++) {
        const term *item = &part->terms[i];
        warm_for_term(self, part, i);
        TRY(dictionary_add(self, item->text, item->line, item->count, NULL));
    }
    return GBT_OK;
}

void dictionary_take_values(dictionary *self, const dictionary *whole) {
    for (int64_t i = 0; i < self->count; i++) {
        warm_for_term(whole, self, i);
        self->terms[i].value = dictionary_find(whole, self->terms[i].text)->value;
    }
}

void dictionary_sort(dictionary *self, int (*compare)(const void *, const void *)) {
    int64_t ordered = 1;
    while (ordered < self->count && compare(&self->terms[ordered - 1], &self->terms[ordered]) <= 0)
        ordered++;
    if (ordered >= self->count)
        return;
    qsort(self->terms, (size_t)self->count, sizeof(term), compare);
    memset(self->slots, 0, sizeof(dictionary_slot) << self->slot_bits);
    for (term *item = self->terms; item < self->terms + self->count; item++)
        place(self, (dictionary_slot){dictionary_key(item->text), item});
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

void dictionary_put(const dictionary *self, byte_buffer *bytes) {
    put_number(bytes, self->count);
    for (int64_t i = 0; i < self->count; i++) {
        put_text(bytes, self->terms[i].text.begin);
        put_number(bytes, self->terms[i].line);
        put_number(bytes, self->terms[i].count);
    }
}

gbt_status dictionary_take(dictionary *self, byte_reader *bytes) {
    for (int64_t left = take_count(bytes, 1); left > 0; left--) {
        span text = span_of(take_text(bytes));
        int64_t line = take_number(bytes, 0, INT64_MAX);
        TRY(dictionary_add(self, text, line, take_number(bytes, 0, INT64_MAX), NULL));
    }
    return GBT_OK;
}

static gbt_status take_terms(void *context, byte_reader *bytes) {
    return dictionary_take(context, bytes);
}

gbt_status dictionary_share(dictionary *self, communicator *cluster) {
    byte_buffer mine = {0};
    if (worker_count(cluster) > 1)
        dictionary_put(self, &mine);
    return share_bytes(cluster, &mine, take_terms, self);
}

gbt_status name_index_add(name_index *self, span name, int32_t column) {
    char *folded;
    TRY(dictionary_add(&self->exact, name, column, 1, NULL));
    TRY(text_normalise(name, TEXT_FOLDED, &folded));
    gbt_status status = dictionary_add(&self->folded, span_of(folded), column, 1, NULL);
    memory_free(folded);
    return status;
}

gbt_status name_index_find(const name_index *self, span name, int32_t *column) {
    name = span_trim(name);
    const term *found = dictionary_find(&self->exact, name);
    if (!found) {
        char *folded;
        TRY(text_normalise(name, TEXT_FOLDED, &folded));
        found = dictionary_find(&self->folded, span_of(folded));
        memory_free(folded);
    }
    *column = !found ? NAME_ABSENT : found->count > 1 ? NAME_REPEATED : (int32_t)found->line;
    return GBT_OK;
}

void name_index_free(name_index *self) {
    dictionary_free(&self->exact);
    dictionary_free(&self->folded);
}
