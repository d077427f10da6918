/* Finds a CSV file's title rows, header and columns in its first records. */
#include "base/memory.h"
#include "io/csv/csv.h"

typedef enum row_role { ROW_DATA, ROW_HEADER, ROW_UNCLEAR } row_role;

typedef struct scan {
    csv *file;
    const csv_sample *sample;
} scan;

/* A header may have or lack the separator that ends the other rows. */
static bool is_full_width(const scan *self, int32_t row) {
    int64_t cells = self->sample->rows[row].record.cells;
    return cells == self->file->columns ||
           (cells == self->file->columns + 1 &&
            sample_cells(self->sample, row)[cells - 1].type == CELL_BLANK);
}

static bool has_spare_column(const csv_sample *sample) {
    for (int32_t row = 0; row < sample->row_count; row++)
        if (sample->rows[row].record.cells == sample->width &&
            sample_cells(sample, row)[sample->width - 1].type != CELL_BLANK)
            return false;
    return true;
}

/* Whether most of a column's cells from `row` down are numbers or text; else it is blank. */
static cell_type type_from(const scan *self, int32_t row, int32_t column) {
    int32_t counts[CELL_TYPES] = {0};
    for (; row < self->sample->row_count; row++)
        if (is_full_width(self, row))
            counts[sample_cells(self->sample, row)[column].type]++;
    if (counts[CELL_NUMBER] > counts[CELL_TEXT])
        return CELL_NUMBER;
    return counts[CELL_TEXT] ? CELL_TEXT : CELL_BLANK;
}

/* How many of a row's cells of each type stand above numeric columns. */
typedef struct heading {
    int32_t cells[CELL_TYPES];
} heading;

static heading heading_of(const scan *self, int32_t row) {
    heading above = {{0}};
    for (int32_t column = 0; column < self->file->columns; column++) {
        cell_type own = sample_cells(self->sample, row)[column].type;
        cell_type below = type_from(self, row + 1, column);
        if (below == CELL_NUMBER || (below == CELL_BLANK && own == CELL_NUMBER))
            above.cells[own]++;
    }
    return above;
}

static bool names_numeric_columns(heading above) {
    return above.cells[CELL_TEXT] > 0 && above.cells[CELL_NUMBER] + above.cells[CELL_MARKER] == 0;
}

static bool comes_again(const scan *self, int32_t row, int32_t column) {
    span text = sample_cells(self->sample, row)[column].text;
    for (row++; row < self->sample->row_count && text.begin < text.end; row++)
        if (is_full_width(self, row) &&
            span_equal(sample_cells(self->sample, row)[column].text, text))
            return true;
    return false;
}

static row_role role_among_texts(const scan *self, int32_t row) {
    int64_t again = 0;
    for (int32_t column = 0; column < self->file->columns; column++)
        again += comes_again(self, row, column);
    if (again == 0)
        return ROW_HEADER;
    return 2 * again > self->sample->rows[row].filled ? ROW_DATA : ROW_UNCLEAR;
}

/* 0,1,2,... is what pandas writes above unnamed columns, perhaps after its own blank cell. */
static bool counts_columns(const scan *self, int32_t row) {
    const sample_cell *cells = sample_cells(self->sample, row);
    int32_t first = cells[0].type == CELL_BLANK;
    for (int32_t column = first; column < self->file->columns; column++)
        if (span_whole_number(cells[column].text) != column - first)
            return false;
    return self->file->columns - first >= 3;
}

static gbt_status count_matches(const scan *self, int32_t row, name_index *index, int32_t *count) {
    const string_list *names = &self->file->owner->request->like->names;
    for (int32_t f = 0; f < names->count; f++)
        TRY(name_index_add(index, span_trim(span_of(names->items[f])), f));
    for (int32_t column = 0; column < self->file->columns; column++) {
        const sample_cell *cell = &sample_cells(self->sample, row)[column];
        int32_t feature = NAME_ABSENT;
        if (cell->type != CELL_BLANK)
            TRY(name_index_find(index, cell->text, &feature));
        count[cell->type] += feature != NAME_ABSENT;
    }
    return GBT_OK;
}

static gbt_status find_role(const scan *self, int32_t row, row_role *role) {
    const schema *like = self->file->owner->request->like;
    bool named = like && like->names.count > 0;
    int32_t known[CELL_TYPES] = {0}; /* its cells that are names of features */
    if (named) {
        name_index index = {0};
        gbt_status status = count_matches(self, row, &index, known);
        name_index_free(&index);
        TRY(status);
    }
    heading above = heading_of(self, row);
    bool all_known = named && known[CELL_TEXT] > 0 &&
                     known[CELL_TEXT] + known[CELL_MARKER] + known[CELL_NUMBER] >= like->features;
    if (all_known || names_numeric_columns(above))
        *role = ROW_HEADER;
    else if (above.cells[CELL_TEXT] > 0 || counts_columns(self, row))
        *role = ROW_UNCLEAR;
    else if (above.cells[CELL_NUMBER] + above.cells[CELL_MARKER] + above.cells[CELL_BLANK] > 0)
        *role = ROW_DATA;
    else if (named)
        *role = known[CELL_TEXT] > 0 ? ROW_HEADER : ROW_DATA;
    else
        *role = role_among_texts(self, row);
    return GBT_OK;
}

static bool starts_with_number(const scan *self, int32_t row) {
    const sample_cell *cell = sample_cells(self->sample, row);
    while (cell->type == CELL_BLANK)
        cell++;
    return cell->type == CELL_NUMBER;
}

/* The first full-width row. A spreadsheet pads its titles to full width, so a row that is fuller
 * than all before it and plainly a header comes first. */
static int32_t find_first_row(const scan *self) {
    enum { MOST_TITLES = 32 };
    int32_t first = 0;
    while (first + 1 < self->sample->row_count && !is_full_width(self, first))
        first++;
    int64_t fullest = self->sample->rows[first].filled;
    for (int32_t row = first + 1; row < min_i32(self->sample->row_count, MOST_TITLES); row++) {
        if (fullest >= self->file->columns || starts_with_number(self, row - 1))
            break;
        int64_t filled = self->sample->rows[row].filled;
        if (filled > fullest && is_full_width(self, row) &&
            names_numeric_columns(heading_of(self, row)))
            return row;
        fullest = max_i64(fullest, filled);
    }
    return first;
}

static gbt_status take_header(const scan *self, int32_t row) {
    csv *file = self->file;
    input *source = &file->owner->file;
    const sample_row *rows = self->sample->rows;
    for (int32_t title = 0; title <= row; title++) {
        if (csv_report_quote(source, &rows[title].record))
            return input_verdict(source);
        if (title < row && rows[title].filled > 1 && starts_with_number(self, title))
            return INPUT_FAIL(source, rows[title].record.line,
                              "this looks like a row of data, but the header is on line %lld; "
                              "remove what is above the header",
                              line_number(rows[row].record.line));
    }
    for (int32_t column = 0; column < file->width; column++) {
        span name =
            column < file->columns ? sample_cells(self->sample, row)[column].text : span_of("");
        TRY(string_list_add(&file->names, name.begin, span_length(name)));
        if (column < file->columns)
            TRY(name_index_add(&file->by_name, name, column));
    }
    const span written = rows[row].record.text; /* in a copy, which has been unescaped */
    const char *begin = file->owner->head.begin + (written.begin - self->sample->text);
    file->header = (span){begin, begin + span_length(written)};
    file->titles = row;
    file->body = rows[row].next;
    return GBT_OK;
}

/* Whether `text` is like 1.250 or 12,500: a number, but perhaps not the one that was meant. */
static bool may_group_thousands(span text, char mark) {
    text.begin += *text.begin == '-';
    span whole = span_take(&text, mark);
    return span_whole_number(whole) > 0 && span_length(whole) <= 3 && span_length(text) == 3 &&
           span_whole_number(text) >= 0;
}

/* No program writes both 1.250 and 800 in one column unless the point groups thousands. */
static void check_thousands(const scan *self, int32_t first_row, int32_t column, char mark) {
    int32_t padded = -1;
    bool whole = false;
    for (int32_t row = self->sample->row_count - 1; row >= first_row; row--) {
        const sample_cell *cell = sample_cells(self->sample, row) + column;
        if (!is_full_width(self, row) || cell->type != CELL_NUMBER)
            continue;
        if (!memchr(cell->text.begin, mark, span_length(cell->text)))
            whole |= span_whole_number(cell->text) > 0;
        else if (!may_group_thousands(cell->text, mark))
            return;
        else if (cell->text.end[-1] == '0')
            padded = row;
    }
    if (whole && padded >= 0)
        self->file->grouped_line[column] = self->sample->rows[padded].record.line;
}

static gbt_status scan_columns(const scan *self, int32_t first_row) {
    csv *file = self->file;
    file->has_text = ALLOCATE_ZEROED(bool, file->width);
    file->grouped_line = ALLOCATE_ZEROED(int64_t, file->width);
    if (!file->has_text || !file->grouped_line)
        return OUT_OF_MEMORY();
    for (int32_t column = 0; column < file->columns; column++) {
        file->has_text[column] = type_from(self, first_row, column) == CELL_TEXT;
        if (file->separator == ';') {
            check_thousands(self, first_row, column, '.');
            check_thousands(self, first_row, column, ',');
        }
    }
    return GBT_OK;
}

static gbt_status scan_sample(const scan *self) {
    csv *file = self->file;
    const csv_sample *sample = self->sample;
    input *source = &file->owner->file;
    if (sample->row_count == 0) {
        (void)csv_report_quote(source, &sample->unclosed);
        TRY(input_verdict(source));
        return FAIL(GBT_ERROR_DATA, "%s: the file has no rows of data", source->path);
    }
    file->separator = sample->separator;
    file->width = (int32_t)sample->width;
    file->columns = file->width - has_spare_column(sample);
    file->body = sample->start;
    int32_t row = find_first_row(self);
    file->first_line = sample->rows[row].record.line;
    header_mode mode = file->owner->params->header;
    row_role role = mode == HEADER_YES ? ROW_HEADER : ROW_DATA;
    if (mode == HEADER_AUTO)
        TRY(find_role(self, row, &role));
    if (role == ROW_UNCLEAR)
        return INPUT_FAIL(source, file->first_line,
                          "this row could be a header or data; add header=1 if it names the "
                          "columns, or header=0 if it doesn't");
    if (role == ROW_HEADER)
        TRY(take_header(self, row));
    return scan_columns(self, role == ROW_HEADER ? row + 1 : 0);
}

gbt_status csv_find_shape(csv *self) {
    csv_sample *sample;
    gbt_status status = csv_take_sample(self->owner, &sample);
    if (status == GBT_OK)
        status = scan_sample(&(scan){self, sample});
    csv_sample_free(sample);
    return status;
}
