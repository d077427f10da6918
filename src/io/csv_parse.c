/* Parses the records of a CSV file into the result's rows. */
#include <math.h>

#include "base/memory.h"
#include "io/chunks.h"
#include "io/csv.h"
#include "io/labels.h"
#include "io/levels.h"
#include "io/queries.h"

/* The record being parsed. */
typedef struct row_parser {
    csv *file;
    worker *reader;
    csv_worker *own;
    csv_splitter splitter;
    int64_t line;
} row_parser;

gbt_status tally_add(tally *self, cell_type type, span text, int64_t line, int64_t count) {
    self->cells[type] += count;
    if (type != CELL_TEXT || (self->text_line && self->text_line <= line))
        return GBT_OK;
    memory_free(self->text);
    self->text = string_copy(text.begin, (size_t)shown_length(text));
    self->text_line = line;
    return self->text ? GBT_OK : OUT_OF_MEMORY();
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
    if (type == CELL_NUMBER)
        return GBT_OK;
    return tally_add(&self->own->tallies[feature], type, text, self->line, 1);
}

static gbt_status read_new_level(row_parser *self, tally *seen, span text, float *value) {
    if (seen->levels.count > MAX_CATEGORIES) { /* enough to locate the fault */
        double number;
        *value = NAN;
        cell_type type = cell_classify(text, self->file->owner->either_mark, &number);
        return tally_add(seen, type, text, self->line, 1);
    }
    term *found;
    TRY(dictionary_add(&seen->levels, text, self->line, 1, &found));
    *value = found->value = (float)(seen->levels.count - 1);
    return GBT_OK;
}

static gbt_status read_unseen_level(row_parser *self, int32_t feature, span text, float *value) {
    TRY(levels_find_alike(&self->file->known[feature], text, value));
    tally *seen = &self->own->tallies[feature];
    return isnan(*value) ? tally_add(seen, CELL_TEXT, text, self->line, 1) : GBT_OK;
}

/* Whether `text` is a level that the feature already has. */
PORTABLE bool read_level(const row_parser *self, field_kind kind, int32_t feature, span text,
                         float *value) {
    term *found = dictionary_find_padded(kind == FIELD_TEXT ? &self->own->tallies[feature].levels
                                                            : &self->file->known[feature],
                                         text);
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
    span text = csv_cell(&self->splitter, source.column);
    tally *seen = &self->own->tallies[feature];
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

static gbt_status read_features(row_parser *self, float *restrict values) {
    const field *fields = self->file->fields;
    const csv_splitter splitter = self->splitter;
    const char mark = self->reader->numbers.mark;
    for (int32_t f = 0, features = self->file->features; f < features; f++) {
        span raw = csv_raw_cell(&splitter, fields[f].column);
        field_kind kind = fields[f].kind;
        bool usual = kind == FIELD_NUMBER
                         ? parse_plain(raw, mark, &values[f])
                         : kind != FIELD_CODE && *raw.begin != '"' && raw.begin < raw.end &&
                               read_level(self, kind, f, raw, &values[f]);
        if (!usual)
            TRY(read_cell(self, f, &values[f]));
    }
    return GBT_OK;
}

static void check_spare(row_parser *self) {
    span text = csv_cell(&self->splitter, self->file->columns);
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

static span role_cell(row_parser *self, column_role role, int32_t which) {
    return csv_cell(&self->splitter, self->file->roles[role].items[which]);
}

/* The labels, the weight and the query. */
static gbt_status read_targets(row_parser *self, chunk *part, int64_t row) {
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

static gbt_status read_row(row_parser *self, chunk *part, bool blank) {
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
    if (blank && !part->blank_line) {
        part->blank_row = part->rows;
        part->blank_line = self->line;
    }
    part->rows++;
    return read_features(self, result->values + row * file->features);
}

static void report_ragged(const csv *self, const csv_record *record) {
    input_fault(&self->owner->file, record->line,
                "this row has %lld cell%s where the others have %d; %s", (long long)record->cells,
                plural(record->cells), self->width,
                record->cells < self->width
                    ? "give every column a cell, even an empty one, or remove the row"
                    : "remove the extra ones, or quote the cell that has a separator in it");
}

static gbt_status start_worker(const csv *self, csv_worker *own) {
    if (!own->starts) {
        own->starts = ALLOCATE(const char *, self->width + SPARE_STARTS);
        own->tallies = ALLOCATE_ZEROED(tally, self->features);
    }
    return own->starts && own->tallies ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status parse_chunk(void *context, chunk *part, int thread) {
    csv *self = context;
    reading *owner = self->owner;
    row_parser parser = {.file = self, &owner->workers[thread], &self->workers[thread]};
    csv_splitter *splitter = &parser.splitter;
    span text;
    TRY(start_worker(self, parser.own));
    TRY(chunk_load(owner, part, thread, &text));
    *splitter = (csv_splitter){text, part->line, self->separator, self->width, parser.own->starts};
    /* Predictions must line up with the rows, so an empty one counts. */
    bool keeps_blanks = owner->request->like && !owner->request->objective;
    while (splitter->rest.begin < splitter->rest.end) {
        csv_record record = csv_split(splitter);
        if ((record.stray_line || record.open_line) && csv_report_quote(&owner->file, &record))
            continue;
        bool blank = !is_digit(*record.text.begin) && csv_is_blank(splitter, &record);
        if (record.cells != self->width || (blank && !keeps_blanks)) {
            if (!blank)
                report_ragged(self, &record);
            continue;
        }
        if (part->rows == part->row_room)
            return INPUT_CHANGED(&owner->file);
        parser.line = record.line;
        TRY(read_row(&parser, part, blank));
        if (!blank)
            part->solid_rows = part->rows;
    }
    return GBT_OK;
}

gbt_status csv_parse(csv *self) {
    reading *owner = self->owner;
    TRY(chunks_make_room(owner, (row_shape){self->width, self->roles[ROLE_LABEL].count,
                                            self->roles[ROLE_MARGIN].count,
                                            self->roles[ROLE_WEIGHT].count > 0}));
    owner->result->values =
        memory_allocate(owner->row_room, (size_t)self->features * sizeof(float));
    if (!owner->result->values)
        return OUT_OF_MEMORY();
    for (int t = 0; t < owner->threads; t++)
        owner->workers[t].numbers = number_reader_start(owner->either_mark);
    return chunks_each(owner, parse_chunk, self);
}
