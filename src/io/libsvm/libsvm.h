/* Reads libsvm text, whose lines are: label[:weight] [qid:n] index:value ... [# comment]. */
#ifndef GBT_IO_LIBSVM_LIBSVM_H
#define GBT_IO_LIBSVM_LIBSVM_H

#include "io/columns/columns.h"

gbt_status read_libsvm(reading *self);

/* Whether only the whole of a libsvm file can tell if its lines have labels, or what they lack. */
bool libsvm_needs_rehearsal(const reading *self);

typedef struct libsvm_line {
    input *file; /* for faults */
    number_reader *numbers;
    byte_buffer *scratch;
    const text_loops *loops;

    const char *at; /* in padded text */
    int64_t line;
    span query;     /* its id without leading zeros; empty if it has none */
    int32_t *index; /* [room]: where its entries go */
    float *values;  /* likewise */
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

/* zeros.c: what the lines show of how the file writes zeros. Start from {0}. */
typedef struct zero_survey {
    column_list written;      /* the features that have a zero, in any order and with repeats */
    column_list always;       /* those that every line lists, ascending */
    int32_t *recent;          /* NULL, or a hash table of some of the first, plus 1 */
    bool has_rows, has_first; /* any line, and the index 0 */
} zero_survey;

gbt_status zeros_note(zero_survey *self, const libsvm_line *line);
gbt_status zeros_absorb(zero_survey *self, const zero_survey *other);
/* Absorbs the other workers'. Collective. */
gbt_status zeros_share(zero_survey *self, communicator *cluster);
/* Fills an empty rule for a training file of that many features. */
gbt_status zeros_conclude(const zero_survey *self, int32_t features, missing_rule *rule);
void zeros_free(zero_survey *self);

#endif
