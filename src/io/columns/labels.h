/* Reading labels, weights and base margins. */
#ifndef GBT_IO_COLUMNS_LABELS_H
#define GBT_IO_COLUMNS_LABELS_H

#include "io/reading.h"

/* A padded, trimmed cell, with the row of the result that it belongs to. */
typedef struct row_cell {
    span text;
    int64_t line, row;
} row_cell;

/* For label_read: any label but a class that the thread has met. */
gbt_status label_read_new(reading *self, worker *reader, const row_cell *cell, int32_t column);

/* Stores an interval in the result, or reports its fault. */
void bounds_read(reading *self, worker *reader, const row_cell *lower, span upper);

/* A provisional code is negative, so that a probability can stand for itself beside it. */
static inline float provisional_code(const dictionary *seen, const term *found) {
    return (float)(seen->terms - found - 1);
}

/* Stores a label in the result, or reports its fault. A class gets a provisional code, since what
 * it means depends on all the others. One label serves as both ends of an interval. */
PORTABLE gbt_status label_read(reading *self, worker *reader, const row_cell *cell,
                               int32_t column) {
    const objective *task = self->request->objective;
    float *label = &self->result->labels[column * self->row_room + cell->row];
    const term *found =
        reader->labels.count ? dictionary_find_padded(&reader->labels, cell->text) : NULL;
    if (found) {
        *label = provisional_code(&reader->labels, found);
        return GBT_OK;
    }
    if ((task->labels == LABELS_REAL || task->labels == LABELS_RELEVANCE) &&
        parse_plain(cell->text, reader->numbers.mark, label) &&
        (task->range == RANGE_ANY || !objective_label_need(task, &self->params->loss, *label)))
        return GBT_OK;
    return label_read_new(self, reader, cell, column);
}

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
