/* Reads libsvm text, whose lines are: label[:weight] [qid:n] index:value ... [# comment]. */
#ifndef GBT_IO_LIBSVM_LIBSVM_H
#define GBT_IO_LIBSVM_LIBSVM_H

#include "io/columns/columns.h"

gbt_status read_libsvm(reading *self);

/* Whether only the whole of a libsvm file can tell if its lines have labels. */
bool libsvm_may_lack_labels(const reading *self);

typedef struct libsvm_line {
    input *file; /* for faults */
    number_reader *numbers;
    byte_buffer *scratch;
    const text_loops *loops;

    const char *at; /* in padded text */
    int64_t line;
    span query;     /* its id without leading zeros; empty if it has none */
    int32_t *index; /* [room]: where its entries go */
    float *values;  /* likewise; NULL if they need only be checked */
    int64_t count, room;
} libsvm_line;

/* Takes all that follows the label, and sorts the entries. Any beyond `room` are a fault. */
gbt_status libsvm_take_entries(libsvm_line *self);

/* Drops the entries from index `features` up, and says how many they were. */
static inline int64_t libsvm_drop_unknown(libsvm_line *self, int32_t features) {
    const int64_t all = self->count;
    while (self->count > 0 && self->index[self->count - 1] >= features)
        self->count--;
    return all - self->count;
}

#endif
