/* The words of one libsvm line: label[:weight] [qid:n] index:value ... [# comment]. */
#ifndef GBT_IO_LIBSVM_LINE_H
#define GBT_IO_LIBSVM_LINE_H

#include "io/columns/text_loops.h"
#include "io/reading.h"

typedef struct libsvm_line {
    input *file; /* for faults */
    number_reader *numbers;
    char **scratch; /* the thread's, for RESERVE */
    int64_t *scratch_bytes;
    const text_loops *loops;

    const char *at; /* in padded text */
    int64_t line;
    span query;     /* its id without leading zeros; empty if it has none */
    int32_t *index; /* [room]: where its entries go */
    float *values;  /* likewise; NULL if they need only be checked */
    int64_t count, room;
} libsvm_line;

/* The next word of the line at `*at`; empty at its end or at a comment. */
static inline span take_word(const char **at) {
    while (is_space(**at))
        ++*at;
    span word = {*at, *at};
    while (!is_space(*word.end) && !is_line_end(*word.end) && *word.end != '#')
        word.end++;
    *at = word.end;
    return word;
}

/* Takes all that follows the label, and sorts the entries. Any beyond `room` are a fault. */
gbt_status libsvm_take_entries(libsvm_line *self);

/* Drops the entries from index `features` up, and says how many they were. */
static inline int64_t libsvm_drop_unknown(libsvm_line *self, int32_t features) {
    const int64_t all = self->count;
    while (self->count > 0 && self->index[self->count - 1] >= features)
        self->count--;
    return all - self->count;
}

/* Gives the joined result a source of its features. */
gbt_status libsvm_attach_source(reading *self);

#endif
