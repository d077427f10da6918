/* Parses the records of a CSV file into the result's rows. */
#include <math.h>

#include "base/memory.h"
#include "io/columns/categories.h"
#include "io/columns/labels.h"
#include "io/columns/queries.h"
#include "io/csv/csv.h"
#include "io/csv/records.h"
#include "io/source/chunks.h"

/* The record being parsed. */
typedef struct row_parser {
    csv *file;
    worker *reader;
    csv_worker *own;
    const csv_splitter *splitter;
    int64_t line;
    const span *cells; /* of typed columns, where there is no splitter */
} row_parser;

PORTABLE span cell_of(const row_parser *self, int32_t column) {
    return self->splitter ? csv_cell(self->splitter, column) : self->cells[column];
}

static gbt_status read_number(row_parser *self, int32_t feature, span text, float *value) {
    cell_type type = cell_read_feature(&self->reader->numbers, text, self->line, value);
    const field *source = &self->file->fields[feature];
    if (source->kind == FIELD_CODE &&
        (type == CELL_TEXT || (type == CELL_NUMBER && !is_code(*value, MAX_CATEGORIES))))
        input_fault(&self->file->owner->file, self->line,
                    "column %s has \"%.*s\", but the model knows its categories only by their "
                    "codes; write whole numbers from 0 to %d",
                    csv_column_name(self->file, source->column).text, SHOWN(text),
                    MAX_CATEGORIES - 1);
    else if (type == CELL_TEXT && self->file->owner->request->like)
        input_fault(&self->file->owner->file, self->line,
                    "column %s has \"%.*s\", but it was numeric in the training data; write a "
                    "plain number or leave the cell empty",
                    csv_column_name(self->file, source->column).text, SHOWN(text));
    if (type == CELL_NUMBER)
        return GBT_OK;
    return column_stats_add(&self->own->thread_stats[feature], type, text, self->line, 1);
}

static gbt_status read_new_level(row_parser *self, column_stats *seen, span text, float *value) {
    if (seen->levels.count > MAX_CATEGORIES) { /* enough to locate the fault */
        double number;
        *value = NAN;
        cell_type type = cell_classify(text, self->file->owner->either_mark, &number);
        return column_stats_add(seen, type, text, self->line, 1);
    }
    term *found;
    TRY(dictionary_add(&seen->levels, text, self->line, 1, &found));
    *value = found->value = (float)(seen->levels.count - 1);
    return GBT_OK;
}

static gbt_status read_unseen_level(row_parser *self, int32_t feature, span text, float *value) {
    TRY(levels_find_alike(&self->file->known[feature], text, value));
    column_stats *seen = &self->own->thread_stats[feature];
    return isnan(*value) ? column_stats_add(seen, CELL_TEXT, text, self->line, 1) : GBT_OK;
}

PORTABLE const dictionary *levels_of(const row_parser *self, field_kind kind, int32_t feature) {
    return kind == FIELD_TEXT ? &self->own->thread_stats[feature].levels
                              : &self->file->known[feature];
}

static void warm_levels(const row_parser *self, const csv_records *all) {
    const field *fields = self->file->fields;
    for (int32_t f = 0; f < self->file->features; f += max_i32(fields[f].run, 1))
        if (fields[f].kind == FIELD_TEXT || fields[f].kind == FIELD_KNOWN)
            csv_records_warm(all, fields[f].column, levels_of(self, fields[f].kind, f));
}

/* Whether `text` is a level that the feature already has. */
PORTABLE bool read_level(const row_parser *self, field_kind kind, int32_t feature, span text,
                         float *value) {
    term *found = dictionary_find_padded(levels_of(self, kind, feature), text);
    if (!found)
        return false;
    if (kind == FIELD_TEXT)
        found->count++;
    *value = found->value;
    return true;
}

/* Any cell; kept out of line so that the loop over the usual ones stays in registers. */
__attribute__((noinline)) static gbt_status read_cell(row_parser *self, int32_t feature,
                                                      float *value) {
    field source = self->file->fields[feature];
    span text = cell_of(self, source.column);
    column_stats *seen = &self->own->thread_stats[feature];
    if (text.begin == text.end) {
        *value = NAN;
        seen->cells[CELL_BLANK]++;
        return GBT_OK;
    }
    if (source.kind == FIELD_NUMBER && parse_plain(text, self->reader->numbers.mark, value))
        return GBT_OK; /* it only had quotes or spaces round it */
    if (source.kind == FIELD_NUMBER || source.kind == FIELD_CODE)
        return read_number(self, feature, text, value);
    if (read_level(self, source.kind, feature, text, value))
        return GBT_OK;
    return source.kind == FIELD_TEXT ? read_new_level(self, seen, text, value)
                                     : read_unseen_level(self, feature, text, value);
}

/* Goes back to the cells of a run that weren't plainly numbers. Missing ones may be many, and at
 * random. */
static gbt_status mend_run(row_parser *self, int32_t first, float *values) {
    const field source = self->file->fields[first];
    const char *const *starts = self->splitter->starts + source.column;
    column_stats *thread_stats = self->own->thread_stats + first;
    for (int32_t i = 0; i < source.run; i++) {
        const span raw = {starts[i], starts[i + 1] - 1};
        const bool blank = raw.begin == raw.end;
        const bool marker = is_latest_marker(&self->reader->numbers, raw);
        thread_stats[i].cells[CELL_BLANK] += blank;
        thread_stats[i].cells[CELL_MARKER] += marker;
        if ((isnan(values[first + i]) != 0) > (blank | marker))
            TRY(read_cell(self, first + i, &values[first + i]));
    }
    return GBT_OK;
}

static gbt_status read_features(row_parser *self, const float *numbers, float *restrict values) {
    const field *fields = self->file->fields;
    const csv_splitter splitter = *self->splitter;
    for (int32_t f = 0, features = self->file->features; f < features;) {
        const field source = fields[f];
        if (source.kind == FIELD_NUMBER) {
            if (!copy_numbers(numbers + source.column, source.run, values + f))
                TRY(mend_run(self, f, values));
            f += source.run;
            continue;
        }
        span raw = csv_raw_cell(&splitter, source.column);
        if (source.kind == FIELD_CODE || !csv_is_bare(raw) ||
            !read_level(self, source.kind, f, raw, &values[f]))
            TRY(read_cell(self, f, &values[f]));
        f++;
    }
    return GBT_OK;
}

static void check_spare(row_parser *self) {
    span text = cell_of(self, self->file->columns);
    if (text.begin == text.end)
        return;
    if (self->file->names.count || self->file->owner->request->like)
        input_fault(&self->file->owner->file, self->line,
                    "\"%.*s\" lies beyond the last column; remove it, or quote the cell that has "
                    "a separator in it",
                    SHOWN(text));
    else
        self->own->spare_filled = true;
}

PORTABLE span role_cell(row_parser *self, column_role role, int32_t which) {
    return cell_of(self, self->file->roles[role].items[which]);
}

/* The labels, the weight and the query. */
PORTABLE gbt_status read_targets(row_parser *self, chunk *part, int64_t row) {
    const column_list *roles = self->file->roles;
    reading *owner = self->file->owner;
    int64_t line = self->line;
    for (int32_t c = 0; c < roles[ROLE_LABEL].count; c++)
        TRY(label_read(owner, self->reader, &(row_cell){role_cell(self, ROLE_LABEL, c), line, row},
                       c));
    if (roles[ROLE_LOWER_BOUND].count > 0)
        bounds_read(owner, self->reader,
                    &(row_cell){role_cell(self, ROLE_LOWER_BOUND, 0), line, row},
                    role_cell(self, ROLE_UPPER_BOUND, 0));
    if (roles[ROLE_WEIGHT].count > 0)
        store_weight(owner, row, line,
                     weight_read(&owner->file, &self->reader->numbers,
                                 role_cell(self, ROLE_WEIGHT, 0), line));
    if (roles[ROLE_GROUP].count == 0)
        return GBT_OK;
    span id = role_cell(self, ROLE_GROUP, 0);
    if (id.begin == id.end)
        input_fault(&owner->file, line, "the query id is blank; fill it in or remove the row");
    return queries_note(self->reader, part, id, line);
}

/* Adds a row to `part`, with all but its features. */
PORTABLE gbt_status add_row(row_parser *self, chunk *part, bool blank) {
    const csv *file = self->file;
    table *result = file->owner->result;
    int64_t row = part->first_row + part->rows;
    if (file->columns < file->width)
        check_spare(self);
    if (result->labels)
        TRY(read_targets(self, part, row));
    for (int32_t c = 0; !blank && c < result->margin_columns; c++)
        result->base_margins[row * result->margin_columns + c] =
            margin_read(&file->owner->file, &self->reader->numbers, role_cell(self, ROLE_MARGIN, c),
                        self->line);
    if (blank && result->margin_columns > 0)
        input_fault(&file->owner->file, self->line,
                    "this row is blank, so it has no base margin; fill that in or remove the row");
    part->rows++;
    return GBT_OK;
}

static gbt_status read_row(row_parser *self, chunk *part, const float *numbers, bool blank) {
    float *values = self->file->owner->result->values;
    const int64_t row = part->first_row + part->rows;
    TRY(add_row(self, part, blank));
    return read_features(self, numbers,
                         values ? values + row * self->file->features : self->own->unkept);
}

static void report_ragged(const csv *self, const csv_record *record) {
    input_fault(&self->owner->file, record->line,
                "this row has %lld cell%s where the others have %d; %s", (long long)record->cells,
                plural(record->cells), self->width,
                record->cells < self->width
                    ? "give every column a cell, even an empty one, or remove the row"
                    : "remove the extra ones, or quote the cell that has a separator in it");
}

/* Files that were joined bring their headers, each perhaps after a byte-order mark. */
static bool report_second_header(const csv *self, const csv_record *record) {
    const span text = {record->text.begin + byte_order_mark(record->text.begin), record->text.end};
    if (self->names.count < 2 || !span_equal(text, self->header))
        return false;
    input_fault(&self->owner->file, record->line,
                "the header comes again, as in files that were joined; remove this line, or give "
                "the files' folder as data=");
    return true;
}

static gbt_status start_parser(csv *file, int thread, row_parser *self) {
    csv_worker *own = &file->workers[thread];
    if (!own->unkept) {
        own->unkept = ALLOCATE(float, file->features);
        own->thread_stats = own->unkept ? ALLOCATE_ZEROED(column_stats, file->features) : NULL;
    }
    *self = (row_parser){.file = file, .reader = &file->owner->workers[thread], .own = own};
    return own->thread_stats ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status parse_chunk(void *context, chunk *part, int thread) {
    csv *self = context;
    reading *owner = self->owner;
    row_parser parser;
    TRY(start_parser(self, thread, &parser));
    csv_records all = {{.line = part->line, .separator = self->separator, .kept = self->width},
                       .loops = text_loops_for(owner->params->cpu_level)};
    TRY(csv_records_start(&all, &parser.own->scratch, &parser.own->scratch_bytes));
    TRY(chunk_load(owner, part, thread, &all.splitter.rest));
    parser.splitter = &all.splitter;
    const bool keeps_blanks = csv_keeps_blanks(self);
    for (const csv_record *record; (record = csv_next_record(&all, parser.reader->numbers.mark));) {
        if (csv_batch_is_new(&all))
            warm_levels(&parser, &all);
        if ((record->stray_line || record->open_line || span_length(record->text) > MAX_RECORD) &&
            csv_report_quote(&owner->file, record))
            continue;
        const bool numeric = is_digit(*record->text.begin);
        if (!numeric && report_second_header(self, record))
            continue;
        bool blank = !numeric && csv_is_blank(&all.splitter, record);
        if (record->cells != self->width || (blank && !keeps_blanks)) {
            if (!blank)
                report_ragged(self, record);
            continue;
        }
        if (part->rows == part->row_room)
            return input_changed(&owner->file, part->line);
        parser.line = record->line;
        TRY(read_row(&parser, part, all.numbers, blank));
    }
    return GBT_OK;
}

gbt_status csv_take_cells(csv *self, chunk *part, const span *cells) {
    row_parser parser;
    TRY(start_parser(self, part->thread, &parser));
    parser.line = part->line + part->rows;
    parser.cells = cells;
    for (int32_t i = 0; i < self->others.count; i++)
        TRY(read_cell(&parser, self->others.items[i], &(float){0}));
    return add_row(&parser, part, false);
}

static gbt_status sort_fields(csv *self) {
    field *fields = self->fields;
    for (int32_t f = self->features - 1; f >= 0; f--) {
        const bool joined = f + 1 < self->features && fields[f + 1].column == fields[f].column + 1;
        fields[f].run = fields[f].kind != FIELD_NUMBER ? 0 : joined ? fields[f + 1].run + 1 : 1;
    }
    self->others.count = 0;
    for (int32_t f = 0; self->owner->request->typed && f < self->features; f++)
        if (fields[f].kind != FIELD_NUMBER || self->has_text[fields[f].column])
            TRY(column_list_add(&self->others, f));
    return GBT_OK;
}

gbt_status csv_parse(csv *self) {
    TRY(sort_fields(self));
    const row_shape shape = {.least_bytes = self->width,
                             .labels = self->roles[ROLE_LABEL].count,
                             .margins = self->roles[ROLE_MARGIN].count,
                             .weighted = self->roles[ROLE_WEIGHT].count > 0,
                             .features = self->features};
    const typed_steps *typed = self->owner->request->typed;
    return chunks_parse(self->owner, shape, typed ? typed->parse : parse_chunk, self);
}
