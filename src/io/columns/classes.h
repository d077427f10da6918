/* Deciding what the distinct labels of a classification task mean. */
#ifndef GBT_IO_COLUMNS_CLASSES_H
#define GBT_IO_COLUMNS_CLASSES_H

#include "io/reading.h"

/* Binary labels that are written in more ways than this can only be probabilities. */
enum { MAX_BINARY_SPELLINGS = 1000 };

static inline bool is_probability(double value) {
    return value >= 0 && value <= 1;
}

/* `labels` has at least one, in order of first appearance. Sets each one's value, or reports a
 * fault; in a training file whose labels are recoded, also sets the schema's classes. */
gbt_status classes_decide(reading *self, dictionary *labels);

void fault_unusable_label(reading *self, span text, int64_t line);

#endif
