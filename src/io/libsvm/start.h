/* Whether the lines of a libsvm file for prediction begin with labels. "3:1" at the start of a line
 * may be label:weight or a first pair, so the file or a key has to settle it. */
#ifndef GBT_IO_LIBSVM_START_H
#define GBT_IO_LIBSVM_START_H

#include "io/reading.h"

typedef enum line_start {
    START_LABEL,    /* without a weight */
    START_WEIGHTED, /* label:weight, which can't be a pair */
    START_PAIR,     /* a pair or a query id, which can't be label:weight */
    START_EITHER,
    START_KINDS
} line_start;

/* The first line that begins in each way; 0 where there is none. */
typedef struct line_starts {
    int64_t first[START_KINDS];
} line_starts;

/* `queried`: a query id follows `word`. `index` has the line's `count` other indices, ascending. */
line_start line_start_of(span word, bool queried, const int32_t *index, int64_t count);

void line_starts_add(line_starts *self, line_start kind, int64_t line);

/* Returns whether the lines have no labels, and reports a fault if that is in doubt. */
bool line_starts_lack_labels(const line_starts *self, input *file);

#endif
