/* Finds a CSV file's separator, title rows, header and columns in its first records. */
#include "io/csv/csv.h"

typedef struct sample_cell {
    span text;
    cell_type type;
    bool plain; /* a number that has only digits, and perhaps a minus sign and a point */
} sample_cell;

typedef struct sample_row {
    csv_record record;
    text_position next;
    int64_t first_cell; /* its place in `cells` */
    int64_t filled;     /* how many of its cells aren't blank: at least one */
} sample_row;

/* The first records, split by one separator. */
typedef struct csv_sample {
    csv *file;
    char separator;
    int64_t width;       /* the commonest number of cells */
    text_position start; /* after any leading blank lines */
    sample_row rows[LEADING_ROWS];
    int32_t row_count;
    csv_record unclosed; /* the record whose open quote ended the sample, if one did */

    char *text;          /* a copy of the head, which `cells` point into */
    int64_t most_cells;  /* of any record of the head that isn't too wide */
    const char **starts; /* with room for those */
    sample_cell *cells;
    int64_t cell_count, cell_capacity;
} csv_sample;

static inline const sample_cell *sample_cells(const csv_sample *self, int32_t row) {
    return self->cells + self->rows[row].first_cell;
}

static void set_type(sample_cell *cell, number_style style) {
    double value;
    cell->type = cell->plain && style != STYLE_GROUPED_COMMA
                     ? CELL_NUMBER
                     : cell_classify(cell->text, style, &value);
}

static gbt_status add_row(csv_sample *self, const csv_splitter *splitter, sample_row row) {
    /* Room is made for all rows at once, as wide ones take tens of megabytes. */
    const int64_t rows =
        (splitter->rest.end - splitter->rest.begin) / (int64_t)(span_length(row.record.text) + 1);
    const int64_t likely =
        min_i64(min_i64(rows + rows / 16 + 2, LEADING_ROWS) * row.record.cells, MAX_COLUMNS);
    TRY(RESERVE(self->cells, self->cell_capacity,
                max_i64(self->cell_count + row.record.cells, self->cell_count ? 0 : likely)));
    row.first_cell = self->cell_count;
    for (int64_t column = 0; column < row.record.cells; column++) {
        sample_cell *cell = &self->cells[self->cell_count++];
        float number;
        cell->text = csv_cell(splitter, column);
        cell->plain = parse_plain(cell->text, '.', &number);
        set_type(cell, STYLE_EITHER);
        row.filled += cell->type != CELL_BLANK;
    }
    if (row.filled > 0)
        self->rows[self->row_count++] = row;
    return GBT_OK;
}

static int64_t most_cells(span head) {
    int64_t cells = 1;
    for (const char *at = head.begin; at < head.end; at++)
        cells += (*at == ',') | (*at == ';') | (*at == '\t');
    return min_i64(cells, MAX_COLUMNS);
}

static gbt_status split_head(csv_sample *self, char separator) {
    reading *source = self->file->owner;
    const int64_t length = source->part.head.end - source->part.head.begin;
    memcpy(self->text, source->part.head.begin, (size_t)length + TEXT_PADDING);
    csv_splitter splitter = {{self->text, self->text + length},
                             source->part.head_start.line,
                             self->separator = separator,
                             self->most_cells,
                             self->starts};
    self->width = self->cell_count = self->row_count = 0;
    self->unclosed = (csv_record){0};
    self->start = source->part.head_start;
    bool leading = true;
    while (splitter.rest.begin < splitter.rest.end && self->row_count < LEADING_ROWS &&
           self->cell_count <= MAX_COLUMNS) {
        sample_row row = {.record = csv_split(&splitter)};
        if (row.record.cells > MAX_COLUMNS)
            return INPUT_FAIL(&source->file, row.record.line,
                              "more than %d columns; write such data as libsvm", MAX_COLUMNS);
        if (row.record.open_line) {
            self->unclosed = row.record;
            break;
        }
        int64_t taken = min_i64(splitter.rest.begin - self->text, length);
        row.next = (text_position){source->part.head_start.offset + taken, splitter.line};
        leading &= row.record.cells == 1 && span_length(span_trim(row.record.text)) == 0;
        if (leading)
            self->start = row.next;
        else
            TRY(add_row(self, &splitter, row));
    }
    return GBT_OK;
}

/* A wrong separator cuts numbers, or joins them. An amount with its unit is whole too. */
static bool is_whole(const sample_cell *cell) {
    int joints = 0;
    for (const char *at = cell->text.begin; at < cell->text.end; at++)
        joints += (*at == ',') + 2 * (*at == ';' || *at == '\t');
    return cell->type == CELL_NUMBER || (joints < 2 && looks_like_formatted_number(cell->text));
}

/* The share of the digits that are in such cells, in the rows that have the width. */
static double share_of_digits(const csv_sample *self) {
    int64_t digits = 0, whole = 0;
    for (int32_t i = 0; i < self->row_count; i++)
        for (int64_t c = 0; self->rows[i].record.cells == self->width && c < self->width; c++) {
            const sample_cell *cell = &sample_cells(self, i)[c];
            int64_t own = 0;
            for (const char *at = cell->text.begin; at < cell->text.end; at++)
                own += is_digit(*at);
            digits += own;
            whole += is_whole(cell) ? own : 0;
        }
    return (double)whole / (double)max_i64(digits, 1);
}

/* Sets the width, the larger of two that are equally common, and returns how many rows have it. */
static int64_t choose_width(csv_sample *self) {
    int64_t most = 0;
    for (int32_t i = 0; i < self->row_count && 2 * most <= self->row_count; i++) {
        int64_t cells = self->rows[i].record.cells, alike = 0;
        for (int32_t j = 0; j < self->row_count; j++)
            alike += self->rows[j].record.cells == cells;
        if (alike > most || (alike == most && cells > self->width)) {
            most = alike;
            self->width = cells;
        }
    }
    return most;
}

/* How well the separator suits the rows: 0 if it leaves a single column. One that fits every row,
 * and so the header too, beats any that doesn't. */
static double judge(const csv_sample *self, int64_t alike) {
    if (self->width < 2)
        return 0;
    return 2 * (alike == self->row_count) + (double)alike / self->row_count + share_of_digits(self);
}

/* Splits them by the separator that suits them best. */
static gbt_status take_sample(csv_sample *self, span head) {
    const size_t length = span_length(head);
    const bool rivals = memchr(head.begin, ';', length) || memchr(head.begin, '\t', length);
    char chosen = ',';
    double best = 0;
    /* Commas turn up inside the cells of the other two, so the later separator wins a tie. */
    for (const char *separator = ",;\t"; rivals && *separator; separator++) {
        if (*separator != ',' && !memchr(head.begin, *separator, length))
            continue;
        TRY(split_head(self, *separator));
        const double score = judge(self, choose_width(self));
        chosen = score > 0 && score >= best ? *separator : chosen;
        best = fmax(best, score);
    }
    if (chosen == self->separator)
        return GBT_OK;
    TRY(split_head(self, chosen));
    (void)choose_width(self);
    return GBT_OK;
}

typedef enum row_role { ROW_DATA, ROW_HEADER, ROW_UNCLEAR } row_role;

/* A header may have or lack the separator that ends the other rows. */
static bool is_full_width(const csv_sample *self, int32_t row) {
    int64_t cells = self->rows[row].record.cells;
    return cells == self->file->set.columns ||
           (cells == self->file->set.columns + 1 &&
            sample_cells(self, row)[cells - 1].type == CELL_BLANK);
}

static bool has_spare_column(const csv_sample *sample) {
    for (int32_t row = 0; row < sample->row_count; row++)
        if (sample->rows[row].record.cells == sample->width &&
            sample_cells(sample, row)[sample->width - 1].type != CELL_BLANK)
            return false;
    return true;
}

/* Whether most of a column's cells from `row` down are numbers or text; else it is blank. */
static cell_type type_from(const csv_sample *self, int32_t row, int32_t column) {
    int32_t counts[CELL_TYPES] = {0};
    for (; row < self->row_count; row++)
        if (is_full_width(self, row))
            counts[sample_cells(self, row)[column].type]++;
    if (counts[CELL_NUMBER] > counts[CELL_TEXT])
        return CELL_NUMBER;
    return counts[CELL_TEXT] ? CELL_TEXT : CELL_BLANK;
}

/* How many of a row's cells of each type stand above numeric columns. */
typedef struct heading {
    int32_t cells[CELL_TYPES];
} heading;

static heading heading_of(const csv_sample *self, int32_t row) {
    heading above = {{0}};
    for (int32_t column = 0; column < self->file->set.columns; column++) {
        cell_type own = sample_cells(self, row)[column].type;
        cell_type below = type_from(self, row + 1, column);
        if (below == CELL_NUMBER || (below == CELL_BLANK && own == CELL_NUMBER))
            above.cells[own]++;
    }
    return above;
}

static bool names_numeric_columns(heading above) {
    return above.cells[CELL_TEXT] > 0 && above.cells[CELL_NUMBER] + above.cells[CELL_MARKER] == 0;
}

static bool comes_again(const csv_sample *self, int32_t row, int32_t column) {
    span text = sample_cells(self, row)[column].text;
    for (row++; row < self->row_count && text.begin < text.end; row++)
        if (is_full_width(self, row) && span_equal(sample_cells(self, row)[column].text, text))
            return true;
    return false;
}

static row_role role_among_texts(const csv_sample *self, int32_t row) {
    int64_t again = 0;
    for (int32_t column = 0; column < self->file->set.columns; column++)
        again += comes_again(self, row, column);
    if (again == 0)
        return ROW_HEADER;
    return 2 * again > self->rows[row].filled ? ROW_DATA : ROW_UNCLEAR;
}

/* 0,1,2,... is what pandas writes above unnamed columns, perhaps after its own blank cell. */
static bool counts_columns(const csv_sample *self, int32_t row) {
    const sample_cell *cells = sample_cells(self, row);
    int32_t first = cells[0].type == CELL_BLANK;
    for (int32_t column = first; column < self->file->set.columns; column++)
        if (span_whole_number(cells[column].text) != column - first)
            return false;
    return self->file->set.columns - first >= 3;
}

static gbt_status count_matches(const csv_sample *self, int32_t row, name_index *index,
                                int32_t *count) {
    const string_list *names = &self->file->owner->request->like->names;
    for (int32_t f = 0; f < names->count; f++)
        TRY(name_index_add(index, span_trim(span_of(names->items[f])), f));
    for (int32_t column = 0; column < self->file->set.columns; column++) {
        const sample_cell *cell = &sample_cells(self, row)[column];
        int32_t feature = NAME_ABSENT;
        if (cell->type != CELL_BLANK)
            TRY(name_index_find(index, cell->text, &feature));
        count[cell->type] += feature != NAME_ABSENT;
    }
    return GBT_OK;
}

static gbt_status find_role(const csv_sample *self, int32_t row, row_role *role) {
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
    bool all_known =
        named && known[CELL_TEXT] > 0 &&
        known[CELL_TEXT] + known[CELL_MARKER] + known[CELL_NUMBER] >= schema_inputs(like);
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

static bool starts_with_number(const csv_sample *self, int32_t row) {
    const sample_cell *cell = sample_cells(self, row);
    while (cell->type == CELL_BLANK)
        cell++;
    return cell->type == CELL_NUMBER;
}

/* The first full-width row. A spreadsheet pads its titles to full width, so a row that is fuller
 * than all before it and plainly a header comes first. */
static int32_t find_first_row(const csv_sample *self) {
    enum { MOST_TITLES = 32 };
    int32_t first = 0;
    while (first + 1 < self->row_count && !is_full_width(self, first))
        first++;
    int64_t fullest = self->rows[first].filled;
    for (int32_t row = first + 1; row < min_i32(self->row_count, MOST_TITLES); row++) {
        if (fullest >= self->file->set.columns || starts_with_number(self, row - 1))
            break;
        int64_t filled = self->rows[row].filled;
        if (filled > fullest && is_full_width(self, row) &&
            names_numeric_columns(heading_of(self, row)))
            return row;
        fullest = max_i64(fullest, filled);
    }
    return first;
}

static gbt_status take_header(const csv_sample *self, int32_t row) {
    csv *file = self->file;
    input *source = &file->owner->file;
    const sample_row *rows = self->rows;
    for (int32_t title = 0; title <= row; title++) {
        if (csv_report_quote(source, &rows[title].record))
            return input_verdict(source);
        if (title < row && rows[title].filled > 1 && starts_with_number(self, title))
            return INPUT_FAIL(source, rows[title].record.line,
                              "this looks like a row of data, but the header is on line %lld; "
                              "remove what is above the header",
                              line_number(rows[row].record.line));
    }
    for (int32_t column = 0; column < file->set.width; column++) {
        span name = column < file->set.columns ? sample_cells(self, row)[column].text : span_of("");
        TRY(columns_add_name(&file->set, name));
    }
    const span written = rows[row].record.text; /* in a copy, which has been unescaped */
    const char *begin = file->owner->part.head.begin + (written.begin - self->text);
    file->header = (span){begin, begin + span_length(written)};
    file->titles = row;
    file->body = rows[row].next;
    return GBT_OK;
}

/* Chooses the style of numbers from the columns that have mostly those, and types the cells by it.
 */
static gbt_status find_style(csv_sample *self) {
    csv *file = self->file;
    file->marks = ALLOCATE_ZEROED(column_marks, file->set.width);
    if (!file->marks)
        return OUT_OF_MEMORY();
    for (int32_t column = 0; column < file->set.columns; column++) {
        const bool numeric = type_from(self, self->row_count > 1, column) == CELL_NUMBER;
        for (int32_t row = 0; numeric && row < self->row_count; row++)
            if (is_full_width(self, row) && sample_cells(self, row)[column].type == CELL_NUMBER)
                marks_note(&file->marks[column], sample_cells(self, row)[column].text,
                           self->rows[row].record.line);
    }
    file->owner->style = marks_style(file);
    for (sample_cell *cell = self->cells; cell < self->cells + self->cell_count; cell++)
        set_type(cell, file->owner->style);
    return GBT_OK;
}

static gbt_status scan_sample(csv_sample *self) {
    csv *file = self->file;
    input *source = &file->owner->file;
    if (self->row_count == 0) {
        (void)csv_report_quote(source, &self->unclosed);
        TRY(input_verdict(source));
        return FAIL(GBT_ERROR_DATA, "%s: the file has no rows of data", source->path);
    }
    file->separator = self->separator;
    TRY(columns_start(&file->set, (int32_t)self->width));
    file->set.columns -= has_spare_column(self);
    TRY(find_style(self));
    int32_t row = find_first_row(self);
    file->set.first_line = self->rows[row].record.line;
    header_mode mode = file->owner->params->header;
    row_role role = mode == HEADER_YES ? ROW_HEADER : ROW_DATA;
    if (mode == HEADER_AUTO)
        TRY(find_role(self, row, &role));
    if (role == ROW_UNCLEAR)
        return INPUT_FAIL(source, file->set.first_line,
                          "this row could be a header or data; add header=1 if it names the "
                          "columns, or header=0 if it doesn't");
    if (role == ROW_HEADER)
        TRY(take_header(self, row));
    else
        file->body = csv_starts_at_blanks(file) ? file->owner->part.head_start : self->start;
    for (int32_t column = 0; column < file->set.columns; column++)
        file->set.has_text[column] =
            type_from(self, role == ROW_HEADER ? row + 1 : 0, column) == CELL_TEXT;
    return GBT_OK;
}

gbt_status csv_find_shape(csv *self) {
    const span head = self->owner->part.head;
    csv_sample sample = {self, .text = ALLOCATE(char, head.end - head.begin + TEXT_PADDING),
                         .most_cells = most_cells(head)};
    sample.starts = ALLOCATE(const char *, sample.most_cells + SPARE_STARTS);
    gbt_status status = sample.text && sample.starts ? take_sample(&sample, head) : OUT_OF_MEMORY();
    if (status == GBT_OK)
        status = scan_sample(&sample);
    memory_free(sample.text);
    memory_free(sample.starts);
    memory_free(sample.cells);
    return status;
}
