/* Cuts a CSV input into chunks, and checks that each of its files begins like the head. */
#include "io/csv/csv.h"
#include "io/source/chunker.h"

static bool is_header(const csv *self, const csv_splitter *splitter, const csv_record *record) {
    if (record->cells < self->columns || record->cells > self->columns + 1 || record->stray_line)
        return false;
    for (int32_t column = 0; column < record->cells; column++)
        if (!span_equal(csv_cell(splitter, column),
                        span_of(column < self->columns ? self->names.items[column] : "")))
            return false;
    return true;
}

/* Whether it has text above every numeric column. */
static bool seems_a_header(const csv *self, const csv_splitter *splitter,
                           const csv_record *record) {
    if (record->cells != self->width || self->owner->params->header == HEADER_NO)
        return false;
    int32_t texts = 0;
    for (int32_t column = 0; column < self->columns; column++) {
        double value;
        if (self->has_text[column])
            continue;
        if (cell_classify(csv_cell(splitter, column), self->owner->either_mark, &value) !=
            CELL_TEXT)
            return false;
        texts++;
    }
    return texts > 0;
}

static bool find_first_row(const csv *self, csv_splitter *splitter, text_position *body) {
    input *file = &self->owner->file;
    const char *lead = input_file_of(file, self->first_line);
    const span head = splitter->rest;
    int64_t first = 0;
    for (int32_t titles = 0; splitter->rest.begin < head.end && titles <= self->titles;) {
        const text_position before = *body;
        csv_record record = csv_split(splitter);
        *body = (text_position){body->offset + (splitter->rest.begin - record.text.begin),
                                splitter->line};
        if (record.cells == 1 && span_length(span_trim(record.text)) == 0)
            continue;
        if (self->names.count == 0) {
            *body = before;
            if (!seems_a_header(self, splitter, &record))
                return true;
            input_fault(file, record.line,
                        "this file has a header, but %s has none; give every file the same", lead);
            return false;
        }
        if (csv_is_blank(splitter, &record))
            continue;
        if (is_header(self, splitter, &record))
            return true;
        first = titles++ ? first : record.line;
    }
    const int64_t size = file->shards->items[shard_of_line(splitter->line)].size;
    if (!first && (self->names.count == 0 || body->offset >= size))
        return true;
    input_fault(file, first ? first : body->line,
                "this file doesn't begin with the header of %s (%s); give every file the same, or "
                "name only those that belong together by a pattern",
                lead, list_briefly(&self->names).text);
    return false;
}

static gbt_status find_body(void *context, span head, text_position *body, bool *found) {
    const csv *self = context;
    const char **starts = ALLOCATE(const char *, self->width + 1 + SPARE_STARTS);
    if (!starts)
        return OUT_OF_MEMORY();
    csv_splitter splitter = {head, body->line, self->separator, self->width + 1, starts};
    *found = find_first_row(self, &splitter, body);
    memory_free(starts);
    return GBT_OK;
}

/* In a file of one column, "" is how pandas writes a missing cell. */
static bool is_void(void *context, span line) {
    const csv *self = context;
    if (self->width == 1 && memchr(line.begin, '"', span_length(line)))
        return false;
    return csv_is_blank(&(csv_splitter){.separator = self->separator}, &(csv_record){.text = line});
}

gbt_status csv_cut(csv *self) {
    return cut_part(self->owner, &(cut_rules){.context = self,
                                              .separator = self->separator,
                                              .body = self->body,
                                              .find_body = find_body,
                                              .is_void = csv_keeps_blanks(self) ? is_void : NULL});
}
