/* Reading labels, weights and base margins. */
#ifndef GBT_IO_LABELS_H
#define GBT_IO_LABELS_H

#include "io/reading.h"

/* A padded, trimmed cell, with the row of the result that it belongs to. */
typedef struct row_cell {
    span text;
    int64_t line, row;
} row_cell;

/* Each stores what it reads in the result, and reports its faults. A class label gets a provisional
 * code, since what it means depends on all the others. One label serves as both ends of an
 * interval. */
gbt_status label_read(reading *self, worker *reader, row_cell cell, int32_t column);
void bounds_read(reading *self, worker *reader, row_cell lower, span upper);

/* Each returns the number in a padded, trimmed cell, and reports its faults. */
float weight_read(input *file, number_reader *numbers, span text, int64_t line);
float margin_read(input *file, number_reader *numbers, span text, int64_t line);

gbt_status weights_make_room(reading *self, int64_t rows);

static inline void store_weight(reading *self, int64_t row, int64_t line, float weight) {
    self->result->weights[row] = weight;
    if (self->lines)
        self->lines[row] = line;
}

/* Refuses keys that don't fit the objective or each other. */
gbt_status labels_check_keys(const reading *self);
/* Likewise for a number of label columns. */
gbt_status labels_check_columns(const reading *self, int32_t count);

/* Decides the classes, and replaces the provisional codes in chunks that are yet to be joined.
 * Fails if the file has any fault by then. */
gbt_status labels_finish(reading *self);

/* Says what the classes are, if the labels were recoded. */
gbt_status labels_describe(reading *self);

#endif
