/* Splits CSV text into records and cells. */
#ifndef GBT_IO_CSV_SPLIT_H
#define GBT_IO_CSV_SPLIT_H

#include "io/source/byte_masks.h"
#include "io/source/input.h"

/* The splitter writes up to this many starts beyond those that it keeps. */
enum { SPARE_STARTS = 80 };

typedef struct csv_splitter {
    span rest;    /* padded and writable; empty or less when all is split */
    int64_t line; /* where `rest` begins */
    char separator;
    int64_t kept;        /* how many cells of a record can be looked at */
    const char **starts; /* [kept + SPARE_STARTS]: cell i is starts[i] to starts[i + 1] - 1 */
} csv_splitter;

typedef struct csv_record {
    span text;
    int64_t line, cells;
    int64_t stray_line; /* where a quote opens that has text after its close; 0 if none does */
    int64_t open_line;  /* where one opens that the text doesn't close; likewise */
} csv_record;

/* Takes the next record off `rest`. A quote that doesn't begin a cell is an ordinary character. */
csv_record csv_split(csv_splitter *self);

/* Whether all its cells are empty. */
bool csv_is_blank(const csv_splitter *self, const csv_record *record);

/* Reports a quote that is faulty or makes the record too long, and says whether there is one. */
bool csv_report_quote(input *file, const csv_record *record);

/* A cell of the latest record, as written. */
PORTABLE span csv_raw_cell(const csv_splitter *self, int64_t column) {
    return (span){self->starts[column], self->starts[column + 1] - 1};
}

/* Whether a cell as written may be a level as it is. */
PORTABLE bool csv_is_bare(span raw) {
    return *raw.begin != '"' && raw.begin < raw.end;
}

/* The next quote or line end of padded text. */
PORTABLE const char *find_quote(const char *at) {
    for (;; at += 64) {
        const uint64_t found = match_any(at, '\n', '\r', '"');
        if (found)
            return at + __builtin_ctzll(found);
    }
}

/* Undoubles the quotes within a quoted cell, and makes its line ends LF, in place. */
span csv_unescape(span quoted);

/* A cell without quotes and outer spaces. It may rewrite the text, so ask only once for each. */
PORTABLE span csv_cell(const csv_splitter *self, int64_t column) {
    span text = span_trim(csv_raw_cell(self, column));
    if (*text.begin != '"' || span_length(text) < 2)
        return text;
    const char *odd = find_quote(text.begin + 1);
    return odd == text.end - 1 ? span_trim((span){text.begin + 1, odd}) : csv_unescape(text);
}

#endif
