/* Splits records 64 bytes at a time, and takes checksums. It is compiled once for each instruction
 * set. */
#include "io/source/text_loops.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t checksum(const char *text, int64_t length) {
    return XXH3_64bits(text, (size_t)length);
}

PORTABLE bool is_padding(const csv_splitter *self, char c) {
    return is_space(c) && c != self->separator;
}

/* Steps over the quote at `at`, and if it begins a cell, over all that it encloses. */
__attribute__((noinline)) static const char *pass_quote(csv_splitter *self, csv_record *record,
                                                        const char *at) {
    const char *before = at;
    while (before > record->text.begin && is_padding(self, before[-1]))
        before--;
    if (before > record->text.begin && before[-1] != self->separator)
        return at + 1;
    int64_t opening_line = self->line;
    for (at = find_quote(at + 1); at < self->rest.end; at = find_quote(at + 1)) {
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

/* A bit for each of 64 bytes. */
typedef struct block_masks {
    uint64_t separators;
    uint64_t stops; /* line ends and quotes */
} block_masks;

/* From each odd quote to just before the next. */
PORTABLE uint64_t between_quotes(uint64_t quotes) {
    for (int shift = 1; shift < 64; shift *= 2)
        quotes ^= quotes << shift;
    return quotes;
}

/* Leaves out the quotes that do no more than enclose a whole cell within this block and on one
 * line, and the separators between them. The result holds up to its first stop. */
PORTABLE block_masks drop_simple_quotes(const char *at, bool at_cell_start, block_masks masks) {
    uint64_t quotes = match_byte(at, '"'), line_ends = masks.stops & ~quotes;
    uint64_t inside = between_quotes(quotes);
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
        at = pass_quote(self, &record, at);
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

/* As long as every odd quote begins a cell or is the second of two, counting them tells which line
 * ends end a record. From a record's start, gives that of the last one that is found so. */
PORTABLE const char *skip_by_parity(const char *start, const char *until, char separator) {
    uint64_t within = 0, may_open = 1, irregular = 0;
    const char *last_end = NULL;
    for (const char *at = start; until - at >= 64 && !irregular; at += 64) {
        const uint64_t quotes = match_byte(at, '"'), line_ends = match_any(at, '\n', '\r', '\r');
        const uint64_t inside = between_quotes(quotes) ^ within;
        const uint64_t marks = quotes | line_ends | match_byte(at, separator);
        irregular = quotes & inside & ~(marks << 1 | may_open);
        const uint64_t ends = line_ends & ~inside & (irregular - 1) & ~irregular;
        last_end = ends ? at + 63 - __builtin_clzll(ends | 1) : last_end;
        within = -(inside >> 63);
        may_open = marks >> 63;
    }
    return last_end ? skip_line_end(last_end) : start;
}

static inline const char *skip_records(span text, const char *until, char separator) {
    const char *starts[SPARE_STARTS];
    csv_splitter splitter = {text, 1, separator, 0, starts};
    for (const bool by_parity = takes_path(PATH_QUOTE_PARITY);;) {
        if (by_parity)
            splitter.rest.begin = skip_by_parity(splitter.rest.begin, until, separator);
        if (splitter.rest.begin >= until)
            return splitter.rest.begin;
        (void)split_record(&splitter);
    }
}
