/* The first records of a CSV file, split by the separator that suits them best. */
#ifndef GBT_IO_CSV_SAMPLE_H
#define GBT_IO_CSV_SAMPLE_H

#include "io/csv/split.h"
#include "io/reading.h"

typedef struct sample_cell {
    span text;
    cell_type type;
} sample_cell;

typedef struct sample_row {
    csv_record record;
    text_position next;
    int64_t first_cell; /* its place in `cells` */
    int64_t filled;     /* how many of its cells aren't blank: at least one */
} sample_row;

enum { SAMPLE_ROWS = 256 };

typedef struct csv_sample {
    char separator;
    int64_t width;       /* the commonest number of cells */
    text_position start; /* after any leading blank lines */
    sample_row rows[SAMPLE_ROWS];
    int32_t row_count;
    csv_record unclosed; /* the record whose open quote ended the sample, if one did */

    char *text; /* a copy of the head, which `cells` point into */
    sample_cell *cells;
    int64_t cell_count, cell_capacity;
    const char **starts;
    int64_t starts_capacity;
} csv_sample;

/* The caller frees `*sample`, even after a failure. */
gbt_status csv_take_sample(reading *source, csv_sample **sample);
void csv_sample_free(csv_sample *self);

static inline const sample_cell *sample_cells(const csv_sample *self, int32_t row) {
    return self->cells + self->rows[row].first_cell;
}

#endif
