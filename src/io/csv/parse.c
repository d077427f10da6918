/* Feeds the cells of CSV records to the columns. It splits a batch of records at a time, and parses
 * all their cells as numbers in one loop. */
#include "io/csv/csv.h"

/* Set the first three members, but for `splitter.starts`, and call start_records. */
typedef struct csv_records {
    csv_splitter splitter; /* `kept` is the width; `starts` are the latest record's */
    const text_loops *loops;
    field_reader reader;
    const float *numbers; /* [width]: of the latest record, or NaN; see parse_numbers */

    csv_record batch[BATCH_RECORDS];
    int32_t count, next;
    int64_t cells; /* of the batch, with one more for each record */
    int64_t cell;  /* the next record's first, in these two; one of another width has none */
    const char **all_starts;
    float *all_numbers;
    const char **inner_begins, **inner_nexts; /* the cells without quotes or a leading space */
} csv_records;

static gbt_status start_records(csv_records *self, byte_buffer *scratch) {
    const int64_t room = BATCH_CELLS + self->splitter.kept + SPARE_STARTS;
    TRY(RESERVE(scratch->bytes, scratch->capacity,
                room * (int64_t)(3 * sizeof(char *) + sizeof(float))));
    self->all_starts = (const char **)scratch->bytes;
    self->inner_begins = self->all_starts + room;
    self->inner_nexts = self->inner_begins + room;
    self->all_numbers = (float *)(self->inner_nexts + room);
    if (self->reader.fields->count > 0 && self->reader.fields->items[0].as_is)
        note_path(PATH_PLAIN_CELLS);
    return GBT_OK;
}

/* Whether numbers seem to stand in quotes or after a space. Only speed depends on the answer. */
static bool has_wrapped_numbers(cell_list cells) {
    enum { SAMPLE = 8 };
    for (int64_t i = cells.count / 2; i < min_i64(cells.count / 2 + SAMPLE, cells.count); i++) {
        const char *at = cells.begins[i];
        if ((*at == '"' || *at == ' ') && is_digit(at[1 + (at[1] == '-')]))
            return true;
    }
    return false;
}

static cell_list unwrap(csv_records *self, cell_list cells) {
    for (int64_t i = 0; i < cells.count; i++) {
        const char *begin = cells.begins[i], *next = cells.nexts[i];
        const bool wide = next - begin > 2, quoted = wide && *begin == '"' && next[-2] == '"';
        self->inner_begins[i] = begin + (quoted || (wide && *begin == ' '));
        self->inner_nexts[i] = next - quoted;
    }
    pad_places(self->inner_begins, cells.count, cells.begins[0]);
    pad_places(self->inner_nexts, cells.count, cells.begins[0]);
    return (cell_list){self->inner_begins, self->inner_nexts, cells.count};
}

static void warm_categories(const csv_records *self, int32_t column, const dictionary *names) {
    _Static_assert((int)BATCH_RECORDS <= MOST_WARMED, "a batch is warmed in one call");
    if (!dictionary_needs_warming(names))
        return;
    span texts[BATCH_RECORDS];
    int64_t count = 0;
    for (int64_t cell = column; cell < self->cells; cell += self->splitter.kept + 1) {
        const span raw = {self->all_starts[cell], self->all_starts[cell + 1] - 1};
        const bool quoted = *raw.begin == '"' && span_length(raw) >= 2;
        texts[count++] = (span){raw.begin + quoted, raw.end - quoted};
    }
    dictionary_warm(names, texts, count);
}

static void refill(csv_records *self) {
    const char **starts = self->splitter.starts = self->all_starts;
    const char *begin = self->splitter.rest.begin;
    self->count = self->loops->split_records(&self->splitter, self->batch);
    const int64_t cells = self->cells = self->splitter.starts - starts;
    pad_places(starts, cells, begin);
    const cell_list written = {starts, starts + 1, cells};
    self->loops->parse_numbers(has_wrapped_numbers(written) && takes_path(PATH_WRAPPED_NUMBERS)
                                   ? unwrap(self, written)
                                   : written,
                               self->reader.numbers->mark, self->all_numbers);
    self->cell = self->next = 0;
    const field_list *fields = self->reader.fields;
    for (int32_t i = 0; i < fields->count; i += max_i32(fields->items[i].run, 1))
        if (field_has_names(&fields->items[i]))
            warm_categories(self, fields->items[i].column, field_names(&self->reader, i));
}

/* NULL at the end. Cells can be looked at only if the record has the full width. */
PORTABLE const csv_record *next_record(csv_records *self) {
    if (self->next == self->count) {
        if (self->splitter.rest.begin >= self->splitter.rest.end)
            return NULL;
        refill(self);
    }
    const csv_record *record = &self->batch[self->next++];
    self->splitter.starts = self->all_starts + self->cell;
    self->numbers = self->all_numbers + self->cell;
    self->cell += record->cells == self->splitter.kept ? record->cells + 1 : 0;
    return record;
}

/* Copies numbers, and says whether they all are. */
PORTABLE bool copy_numbers(const float *restrict from, int32_t count, float *restrict to) {
    typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
    four sum = {0}; /* these numbers are far too small to overflow */
    if (count < 4) {
        for (int32_t i = 0; i < count; i++)
            sum[0] += to[i] = from[i];
        return !isnan(sum[0]);
    }
    for (int32_t i = 0; i < count - 4; i += 4)
        sum += *(four *)(to + i) = *(const four *)(from + i);
    sum += *(four *)(to + count - 4) = *(const four *)(from + count - 4);
    return !isnan((sum[0] + sum[2]) + (sum[1] + sum[3]));
}

/* Any cell; kept out of line so that the loop over the usual ones stays in registers. */
__attribute__((noinline)) static gbt_status read_cell(const csv_records *self, int32_t which,
                                                      int64_t line, float *features) {
    const field *source = &self->reader.fields->items[which];
    const span text =
        field_text_of(&self->reader, which, csv_written_cell(&self->splitter, source->column));
    if (source->looks_up && text.begin < text.end &&
        field_take_term(source->kind,
                        dictionary_find_padded(field_names(&self->reader, which), text), 1,
                        features))
        return GBT_OK; /* it only had quotes or spaces round it */
    return field_read(&self->reader, which, text, line, 1, features);
}

/* Goes back to the cells of a run that weren't plainly numbers. Missing ones may be many, and at
 * random. */
PORTABLE gbt_status mend_run(const csv_records *self, int32_t first, int64_t line, float *values,
                             bool counting) {
    const field source = self->reader.fields->items[first];
    const char *const *starts = self->splitter.starts + source.column;
    column_stats *stats = counting ? self->reader.stats + first : NULL;
    for (int32_t i = 0; i < source.run; i++) {
        const span raw = {starts[i], starts[i + 1] - 1};
        const bool blank = raw.begin == raw.end;
        const bool marker = is_latest_marker(self->reader.numbers, raw);
        if (counting) {
            stats[i].cells[CELL_BLANK] += blank;
            stats[i].cells[CELL_MARKER] += marker;
        }
        if ((isnan(values[i]) != 0) > (blank | marker))
            TRY(read_cell(self, first + i, line, &values[i]));
    }
    return GBT_OK;
}

/* `counting` is a constant: whether the reader has statistics. */
PORTABLE gbt_status read_features(const csv_records *self, int64_t line, float *restrict row,
                                  bool counting) {
    const field *fields = self->reader.fields->items;
    const csv_splitter splitter = self->splitter;
    const column_stats *stats = self->reader.stats;
    const dictionary *known = self->reader.fields->known;
    for (int32_t i = 0, count = self->reader.fields->count; i < count;) {
        const field *source = &fields[i];
        float *features = row + source->feature;
        if (source->run) {
            if (!copy_numbers(self->numbers + source->column, source->run, features))
                TRY(mend_run(self, i, line, features, counting));
            i += source->run;
            continue;
        }
        const span raw = csv_raw_cell(&splitter, source->column);
        const field_kind kind = counting ? source->kind : FIELD_KNOWN;
        if (!source->looks_up || !csv_is_bare(raw) ||
            !field_take_term(kind,
                             dictionary_find_padded(kind == FIELD_TEXT ? &stats[i].categories
                                                                       : &known[source->feature],
                                                    raw),
                             1, features))
            TRY(read_cell(self, i, line, features));
        i++;
    }
    return GBT_OK;
}

static void check_spare(csv *self, span text, int64_t line) {
    if (text.begin == text.end)
        return;
    if (self->set.names.count || self->owner->request->like)
        input_fault(&self->owner->file, line,
                    "\"%.*s\" lies beyond the last column; remove it, or quote the cell that has "
                    "a separator in it",
                    SHOWN(text));
    else
        atomic_store_explicit(&self->spare_filled, true, memory_order_relaxed);
}

/* csv_cell rewrites no number, so those can be looked at again. */
static void sample_row(const csv *self, const csv_splitter *splitter, const chunk *part,
                       const float *features) {
    const column_set *set = &self->set;
    const column_list *labels = &set->roles[ROLE_LABEL];
    if (reads_labels_of(self->owner, LABELS_REAL))
        for (int32_t i = 0; i < labels->count; i++)
            if (!isnan(*label_place(self->owner, i, part->first_row + part->rows - 1)))
                sample_text(self->owner, part, sampled_label(i),
                            csv_cell(splitter, labels->items[i]));
    const bool screening = self->owner->knots.stage == KNOTS_SCREENING;
    const field *const end = set->fields.items + set->fields.count;
    for (const field *source = set->fields.items; source < end; source++)
        if ((!screening || has_many_digits(csv_raw_cell(splitter, source->column))) &&
            source->kind == FIELD_NUMBER && !isnan(features[source->feature]))
            sample_text(self->owner, part, source->feature, csv_cell(splitter, source->column));
}

/* Adds a row to `part`. Unless the result keeps features, they go to `unkept`. */
static gbt_status read_row(csv *self, const csv_records *all, chunk *part, int64_t line, bool blank,
                           float *unkept) {
    const column_set *set = &self->set;
    const int64_t row = part->first_row + part->rows++;
    if (set->columns < set->width)
        check_spare(self, csv_cell(&all->splitter, set->columns), line);
    if (blank && set->wanted_count > 0)
        input_fault(&self->owner->file, line,
                    "this row is blank, so it has no base margin; fill that in or remove the row");
    for (int32_t i = 0; i < set->wanted_count; i++)
        TRY(role_read(self->owner, part, set->wanted[i],
                      &(row_cell){csv_cell(&all->splitter, set->wanted[i].column), line, row}));
    float *values = self->owner->result->values;
    float *features = values ? values + row * set->fields.features : unkept;
    TRY(read_features(all, line, features, true));
    if (samples_row(self->owner, part, part->rows - 1, line))
        sample_row(self, &all->splitter, part, features);
    return GBT_OK;
}

static void report_ragged(const csv *self, const csv_record *record) {
    input_fault(&self->owner->file, record->line,
                "this row has %lld cell%s where the others have %d; %s", (long long)record->cells,
                plural(record->cells), self->set.width,
                record->cells < self->set.width
                    ? "give every column a cell, even an empty one, or remove the row"
                    : "remove the extra ones, or quote the cell that has a separator in it");
}

/* Files that were joined bring their headers, each perhaps after a byte-order mark. */
static bool report_second_header(const csv *self, const csv_record *record) {
    const span text = {record->text.begin + byte_order_mark(record->text.begin), record->text.end};
    if (self->set.names.count < 2 || !span_equal(text, self->header))
        return false;
    input_fault(&self->owner->file, record->line,
                "the header comes again, as in files that were joined; remove this line, or give "
                "the files' folder as data=");
    return true;
}

static gbt_status read_records(csv *self, csv_records *all, chunk *part, float *unkept) {
    input *file = &self->owner->file;
    const bool keeps_blanks = csv_keeps_blanks(self);
    for (const csv_record *record; (record = next_record(all));) {
        if ((record->stray_line || record->open_line || span_length(record->text) > MAX_RECORD) &&
            csv_report_quote(file, record))
            continue;
        const bool numeric = is_digit(*record->text.begin);
        if (!numeric && report_second_header(self, record))
            continue;
        const bool blank = !numeric && csv_is_blank(record->text, self->separator);
        if (record->cells != self->set.width || (blank && !keeps_blanks)) {
            if (!blank || (keeps_blanks && record->cells > 1))
                report_ragged(self, record);
            continue;
        }
        if (part->rows == part->row_room)
            return input_changed(file, part->line);
        TRY(read_row(self, all, part, record->line, blank, unkept));
    }
    return GBT_OK;
}

gbt_status csv_parse_chunk(void *context, chunk *part, int thread) {
    csv *self = context;
    reading *owner = self->owner;
    csv_records all = {{.line = part->line, .separator = self->separator, .kept = self->set.width},
                       .loops = text_loops_for(owner->params->cpu_level)};
    TRY(field_reader_start(&self->set, thread, &all.reader));
    TRY(start_records(&all, &owner->per_thread[thread].scratch));
    TRY(chunk_load(owner, part, thread, &all.splitter.rest));
    float *unkept = ALLOCATE(float, owner->result->values ? 0 : self->set.fields.features);
    const gbt_status status = unkept ? read_records(self, &all, part, unkept) : OUT_OF_MEMORY();
    memory_free(unkept);
    return status;
}

gbt_status csv_reload_chunk(const reloader *format, reload *job) {
    number_reader numbers = format->numbers;
    csv_records all = {{job->text, 1, format->separator, format->width, NULL},
                       format->loops,
                       .reader = {&format->fields, &numbers, NULL, NULL}};
    TRY(start_records(&all, job->scratch));
    int64_t rows = 0;
    for (const csv_record *record; (record = next_record(&all));) {
        if (!is_digit(*record->text.begin) && csv_is_blank(record->text, format->separator))
            continue;
        if (record->cells != format->width || rows == job->part->rows)
            return GBT_OK;
        TRY(read_features(&all, 0, job->rows->values + rows++ * format->features, false));
    }
    job->intact = rows == job->part->rows;
    return GBT_OK;
}
