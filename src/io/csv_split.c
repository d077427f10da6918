/* Splits CSV text into records and cells, 64 bytes at a time. */
#include "io/csv_split.h"

#include "io/byte_masks.h"

/* A bit for each of 64 bytes. */
typedef struct block_masks {
    uint64_t separators;
    uint64_t stops; /* line ends and quotes */
} block_masks;

/* Leaves out the quotes that do no more than enclose a whole cell within this block and on one
 * line, and the separators between them. The result holds up to its first stop. */
PORTABLE block_masks drop_simple_quotes(const char *at, bool at_cell_start, block_masks masks) {
    uint64_t quotes = match_any(at, '"', '"', '"'), line_ends = masks.stops & ~quotes;
    uint64_t inside = quotes; /* from each opening quote to just before its closing one */
    for (int shift = 1; shift < 64; shift *= 2)
        inside ^= inside << shift;
    uint64_t opening = quotes & inside, closing = quotes & ~inside;
    uint64_t stops = line_ends | (opening & ~(masks.separators << 1 | at_cell_start)) |
                     (closing & ~((masks.separators | line_ends) >> 1)) |
                     (inside & UINT64_C(1) << 63);
    uint64_t first = stops & -stops;
    if (first & (inside | closing)) /* that cell isn't simple: stop where it opens */
        first = UINT64_C(1) << (63 - __builtin_clzll(opening & (first | (first - 1))));
    return (block_masks){masks.separators & ~inside, first};
}

static bool is_padding(const csv_splitter *self, char c) {
    return is_space(c) && c != self->separator;
}

/* Steps over the quote at `at`, and if it begins a cell, over all that it encloses. */
static const char *pass_quote(csv_splitter *self, csv_record *record, const char *at) {
    const char *before = at;
    while (before > record->text.begin && is_padding(self, before[-1]))
        before--;
    if (before > record->text.begin && before[-1] != self->separator)
        return at + 1;
    int64_t opening_line = self->line;
    for (at++; at < self->rest.end; at++) {
        if (*at == '"' && *++at != '"') {
            while (is_padding(self, *at))
                at++;
            if (*at != self->separator && !is_line_end(*at) && !record->stray_line)
                record->stray_line = opening_line;
            return at;
        }
        self->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    record->open_line = opening_line;
    return self->rest.end;
}

csv_record csv_split(csv_splitter *self) {
    const char *at = self->rest.begin;
    csv_record record = {.text.begin = at, .line = self->line};
    const char separator = self->separator;
    int64_t cells = 1;
    self->starts[0] = at;
    for (;;) {
        block_masks masks = {match_any(at, separator, separator, separator),
                             match_any(at, '\n', '\r', '"')};
        if (masks.stops && at[__builtin_ctzll(masks.stops)] == '"')
            masks = drop_simple_quotes(at, at == record.text.begin || at[-1] == separator, masks);
        const char **first = self->starts + min_i64(cells, self->kept + 1), **next = first;
        for (uint64_t bits = masks.separators & (masks.stops - 1) & ~masks.stops; bits;
             bits &= bits - 1)
            *next++ = at + __builtin_ctzll(bits) + 1;
        cells += next - first;
        if (!masks.stops) {
            at += 64;
            continue;
        }
        at += __builtin_ctzll(masks.stops);
        if (*at != '"')
            break;
        at = pass_quote(self, &record, at);
    }
    self->starts[min_i64(cells, self->kept + 1)] = at + 1;
    self->rest.begin = skip_line_end(at);
    self->line++;
    record.text.end = at;
    record.cells = cells;
    return record;
}

bool csv_is_blank(const csv_splitter *self, const csv_record *record) {
    int quotes = 0; /* in this cell */
    for (const char *at = record->text.begin; at < record->text.end; at++) {
        if (*at == self->separator && quotes != 1)
            quotes = 0;
        else if (*at == '"' ? ++quotes > 2 : !is_space(*at))
            return false;
    }
    return quotes != 1;
}

bool csv_report_quote(input *file, const csv_record *record) {
    if (span_length(record->text) > MAX_RECORD) {
        input_fault(file, record->line,
                    "a quote opens in this row, which then goes on for more than %d MiB; close or "
                    "remove the quote",
                    MAX_RECORD >> 20);
        return true;
    }
    if (record->stray_line)
        input_fault(file, record->stray_line,
                    "a quote opens here and doesn't close at the end of its cell; close it, and "
                    "write a quote inside quotes twice");
    else if (record->open_line)
        input_fault(file, record->open_line,
                    "a quote opens here and is never closed; close or remove it");
    return record->stray_line || record->open_line;
}

span csv_unescape(span quoted) {
    char *begin = (char *)quoted.begin + 1, *out = begin;
    for (const char *at = begin; at < quoted.end - 1; at++) {
        at += at[0] == '"' || (at[0] == '\r' && at[1] == '\n');
        *out++ = (char)(*at == '\r' ? '\n' : *at);
    }
    return span_trim((span){begin, out});
}
