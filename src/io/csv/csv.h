/* Reads CSV text into typed columns. */
#ifndef GBT_IO_CSV_CSV_H
#define GBT_IO_CSV_CSV_H

#include "io/columns/columns.h"

enum { MARK_POINT, MARK_COMMA, MARKS };

/* What a column's numbers in the first rows show. */
typedef struct column_marks {
    bool decimal[MARKS];     /* that one is surely the decimal mark */
    bool grouped, whole;     /* some number surely has thousands separators; or has only digits */
    int64_t doubtful[MARKS]; /* the first line with a number such as 1.234, or 0 */
    int64_t padded[MARKS];   /* likewise for one that ends in 0 */
} column_marks;

typedef struct csv {
    column_set set;
    reading *owner;
    char separator;
    span header;    /* as written, in the owner's head; empty if there is none */
    int32_t titles; /* rows above the header */
    text_position body;
    column_marks *marks;      /* [width] */
    atomic_bool spare_filled; /* the spare column has values after all */
} csv;

gbt_status read_csv(reading *owner);

/* Finds the title rows, the header and the columns in the file's first records. */
gbt_status csv_find_shape(csv *self);

void marks_note(column_marks *self, span number, int64_t line);
number_style marks_style(const csv *self);

/* Reports the planned columns whose marks could be of either kind. */
void marks_check_columns(const csv *self);

/* Once all is parsed, reports a mixture of decimal marks, and sets up a reader for the same rows.
 * Collective. */
gbt_status marks_settle(const csv *self, number_reader *numbers);

/* Parses a chunk of the csv `context`: for the first time, or for its features alone. */
chunk_task csv_parse_chunk;
gbt_status csv_reload_chunk(const reloader *format, reload *job);

/* Predictions must line up with the rows, so an empty one counts. */
static inline bool csv_keeps_blanks(const csv *self) {
    return self->owner->request->like && !self->owner->request->objective;
}

/* With one column and no header, so does a blank line at the start of a file. */
static inline bool csv_starts_at_blanks(const csv *self) {
    return csv_keeps_blanks(self) && self->set.width == 1 && self->set.names.count == 0;
}

/* Whether all its cells are empty. */
bool csv_is_blank(span record, char separator);

/* Reports a quote that is faulty or makes the record too long, and says whether there is one. */
bool csv_report_quote(input *file, const csv_record *record);

/* A cell of the latest record, as written. */
PORTABLE span csv_raw_cell(const csv_splitter *self, int64_t column) {
    return (span){self->starts[column], self->starts[column + 1] - 1};
}

/* Whether a cell as written may be a category as it is. */
PORTABLE bool csv_is_bare(span raw) {
    return *raw.begin != '"' && raw.begin < raw.end;
}

/* Undoubles the quotes within a quoted cell, and makes its line ends LF, in place. */
span csv_unescape(span quoted);

/* A cell without its quotes. It may rewrite the text, so ask only once for each. */
PORTABLE span csv_written_cell(const csv_splitter *self, int64_t column) {
    const span raw = csv_raw_cell(self, column), text = span_trim(raw);
    if (*text.begin != '"' || span_length(text) < 2)
        return raw;
    const char *odd = find_quote(text.begin + 1);
    return odd == text.end - 1 ? (span){text.begin + 1, odd} : csv_unescape(text);
}

/* Likewise, and without outer spaces. */
PORTABLE span csv_cell(const csv_splitter *self, int64_t column) {
    return span_trim(csv_written_cell(self, column));
}

#endif
