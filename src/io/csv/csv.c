/* Reads CSV files: checks that each begins like the first, and takes the steps in order. */
#include "io/csv/csv.h"

static bool is_header(const csv *self, const csv_splitter *splitter, const csv_record *record) {
    if (record->cells < self->set.columns || record->cells > self->set.columns + 1 ||
        record->stray_line)
        return false;
    for (int32_t column = 0; column < record->cells; column++)
        if (!span_equal(csv_cell(splitter, column),
                        span_of(column < self->set.columns ? self->set.names.items[column] : "")))
            return false;
    return true;
}

/* Whether it has text above every numeric column. */
static bool seems_a_header(const csv *self, const csv_splitter *splitter,
                           const csv_record *record) {
    if (record->cells != self->set.width || self->owner->params->header == HEADER_NO)
        return false;
    int32_t texts = 0;
    for (int32_t column = 0; column < self->set.columns; column++) {
        double value;
        if (self->set.has_text[column])
            continue;
        if (cell_classify(csv_cell(splitter, column), self->owner->style, &value) != CELL_TEXT)
            return false;
        texts++;
    }
    return texts > 0;
}

static bool find_first_row(const csv *self, csv_splitter *splitter, text_position *body) {
    input *file = &self->owner->file;
    const char *lead = input_file_of(file, self->set.first_line);
    const span head = splitter->rest;
    int64_t first = 0;
    for (int32_t titles = 0; splitter->rest.begin < head.end && titles <= self->titles;) {
        const text_position before = *body;
        csv_record record = csv_split(splitter);
        *body = (text_position){body->offset + (splitter->rest.begin - record.text.begin),
                                splitter->line};
        if (record.cells == 1 && span_length(span_trim(record.text)) == 0 &&
            !csv_starts_at_blanks(self))
            continue;
        if (self->set.names.count == 0) {
            *body = before;
            if (!seems_a_header(self, splitter, &record))
                return true;
            input_fault(file, record.line,
                        "this file has a header, but %s has none; give every file the same", lead);
            return false;
        }
        if (csv_is_blank(record.text, self->separator))
            continue;
        if (is_header(self, splitter, &record))
            return true;
        first = titles++ ? first : record.line;
    }
    const int64_t size = file->shards->items[shard_of_line(splitter->line)].size;
    if (!first && (self->set.names.count == 0 || body->offset >= size))
        return true;
    input_fault(file, first ? first : body->line,
                "this file doesn't begin with the header of %s (%s); give every file the same, or "
                "name only those that belong together by a pattern",
                lead, list_briefly(&self->set.names).text);
    return false;
}

static gbt_status find_body(void *context, span head, text_position *body, bool *found) {
    const csv *self = context;
    const char **starts = ALLOCATE(const char *, self->set.width + 1 + SPARE_STARTS);
    if (!starts)
        return OUT_OF_MEMORY();
    csv_splitter splitter = {head, body->line, self->separator, self->set.width + 1, starts};
    *found = find_first_row(self, &splitter, body);
    memory_free(starts);
    return GBT_OK;
}

/* The sample can mislead: a column may turn to text, or a spare one get values, further down. The
 * plan is then corrected, and the file is parsed again. */
static gbt_status parse_as_planned(csv *self) {
    for (;;) {
        TRY(columns_parse(&self->set, csv_parse_chunk, self));
        int64_t spare_filled = atomic_exchange(&self->spare_filled, false);
        TRY(share_sums(self->owner->params->cluster, &spare_filled, 1));
        bool again = spare_filled > 0;
        if (again)
            self->set.columns = self->set.width;
        else
            TRY(columns_judge(&self->set, &again));
        if (!again)
            return GBT_OK;
        TRY(columns_plan(&self->set));
    }
}

static gbt_status attach_source(csv *self, number_reader numbers) {
    reloader format = {csv_reload_chunk, .numbers = numbers, .separator = self->separator,
                       .width = self->set.width};
    const gbt_status status = columns_lend_fields(&self->set, &format.fields);
    if (status == GBT_OK)
        return chunk_source_attach(self->owner, format);
    fields_free(&format.fields);
    return status;
}

static gbt_status describe(const csv *self) {
    const column_set *set = &self->set;
    const long long rows = job_rows(self->owner), missing = set->missing;
    TRY(NOTE(self->owner, "%lld row%s, %d feature%s, %lld missing cell%s (CSV %s a header%s%s)",
             rows, plural(rows), set->fields.features, plural(set->fields.features), missing,
             plural(missing), set->names.count ? "with" : "without", set->matching ? "; " : "",
             set->matching ? set->matching : ""));
    if (self->owner->style >= STYLE_GROUPED_POINT)
        TRY(NOTE(self->owner, "numbers are written as in %s",
                 self->owner->style == STYLE_GROUPED_POINT ? "1,234.5" : "1.234,5"));
    if (self->titles > 0)
        TRY(NOTE(self->owner, "skipped %d title row%s above the header on line %lld", self->titles,
                 plural(self->titles), line_number(set->first_line)));
    return columns_describe(set);
}

static gbt_status take_steps(csv *self) {
    reading *owner = self->owner;
    TRY(csv_find_shape(self));
    TRY(columns_plan(&self->set));
    const column_list *labels = &self->set.roles[ROLE_LABEL];
    if (labels->count == 1 && self->set.has_text[labels->items[0]])
        labels_expect_text(owner);
    TRY(part_cut(&owner->part,
                 &(cut_rules){self, self->separator, self->body, .find_body = find_body}));
    if (owner->request->on_batch) /* before any rows are delivered */
        marks_check_columns(self);
    TRY(parse_as_planned(self));
    number_reader numbers;
    TRY(marks_settle(self, &numbers));
    marks_check_columns(self);
    TRY(columns_finish(&self->set));
    if (needs_source(owner))
        TRY(attach_source(self, numbers));
    return describe(self);
}

gbt_status read_csv(reading *owner) {
    csv self = {.set.owner = owner, .owner = owner};
    const gbt_status status = take_steps(&self);
    columns_free(&self.set);
    memory_free(self.marks);
    return status;
}
