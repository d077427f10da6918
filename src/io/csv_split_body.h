/* Splits records 64 bytes at a time. It is compiled once for each CPU level. */
#include "io/byte_masks.h"
#include "io/text_loops.h"

/* Steps over the quote at `at`, and if it begins a cell, over all that it encloses. */
const char *csv_pass_quote(csv_splitter *self, csv_record *record, const char *at);

/* A bit for each of 64 bytes. */
typedef struct block_masks {
    uint64_t separators;
    uint64_t stops; /* line ends and quotes */
} block_masks;

/* Leaves out the quotes that do no more than enclose a whole cell within this block and on one
 * line, and the separators between them. The result holds up to its first stop. */
PORTABLE block_masks drop_simple_quotes(const char *at, bool at_cell_start, block_masks masks) {
    uint64_t quotes = match_byte(at, '"'), line_ends = masks.stops & ~quotes;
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

PORTABLE csv_record split_record(csv_splitter *self) {
    const char *at = self->rest.begin;
    csv_record record = {.text.begin = at, .line = self->line};
    const char separator = self->separator;
    int64_t cells = 1;
    self->starts[0] = at;
    for (;;) {
        block_masks masks = {match_byte(at, separator), match_any(at, '\n', '\r', '"')};
        if (masks.stops && at[__builtin_ctzll(masks.stops)] == '"')
            masks = drop_simple_quotes(at, at == record.text.begin || at[-1] == separator, masks);
        cells += list_places(at + 1, masks.separators & (masks.stops - 1) & ~masks.stops,
                             self->starts + min_i64(cells, self->kept + 1));
        if (!masks.stops) {
            at += 64;
            continue;
        }
        at += __builtin_ctzll(masks.stops);
        if (*at != '"')
            break;
        at = csv_pass_quote(self, &record, at);
    }
    self->starts[min_i64(cells, self->kept + 1)] = at + 1;
    self->rest.begin = skip_line_end(at);
    self->line++;
    record.text.end = at;
    record.cells = cells;
    return record;
}

static inline int32_t split_records(csv_splitter *self, csv_record *records) {
    const char **const full = self->starts + BATCH_CELLS;
    int32_t count = 0;
    for (; count < BATCH_RECORDS && self->starts < full && self->rest.begin < self->rest.end;
         count++) {
        records[count] = split_record(self);
        self->starts += records[count].cells == self->kept ? self->kept + 1 : 0;
    }
    return count;
}
