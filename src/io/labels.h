/* Reading labels and weights. */
#ifndef GBT_IO_LABELS_H
#define GBT_IO_LABELS_H

#include "io/reading.h"

/* Each reads one padded, trimmed cell and reports its faults. A class label gets a provisional
 * code, since what it means depends on all the others. */
gbt_status label_read(reading *self, worker *reader, span text, int64_t line, float *label);
float weight_read(input *file, number_reader *numbers, span text, int64_t line);

/* Decides the classes, and replaces the provisional codes in chunks that are yet to be joined.
 * Fails if the file has any fault by then. */
gbt_status labels_finish(reading *self);

/* Says what the classes are, if the labels were recoded. */
gbt_status labels_describe(reading *self);

#endif
