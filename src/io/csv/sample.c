/* Samples a CSV file, and finds its separator and width. */
#include "io/csv/sample.h"

#include "base/memory.h"

/* Splits the next record, however wide it is. */
static gbt_status split_whole(csv_sample *self, input *file, csv_splitter *splitter,
                              csv_record *record) {
    for (;;) {
        TRY(RESERVE(self->starts, self->starts_capacity, splitter->kept + SPARE_STARTS));
        splitter->starts = self->starts;
        csv_splitter before = *splitter;
        *record = csv_split(splitter);
        if (record->cells <= splitter->kept)
            return GBT_OK;
        if (record->cells > MAX_COLUMNS)
            return INPUT_FAIL(file, record->line, "more than %d columns; write such data as libsvm",
                              MAX_COLUMNS);
        *splitter = before;
        splitter->kept = record->cells;
    }
}

static gbt_status add_row(csv_sample *self, const csv_splitter *splitter, sample_row row) {
    TRY(RESERVE(self->cells, self->cell_capacity, self->cell_count + row.record.cells));
    row.first_cell = self->cell_count;
    for (int64_t column = 0; column < row.record.cells; column++) {
        span text = csv_cell(splitter, column);
        double value;
        cell_type type = cell_classify(text, self->separator == ';', &value);
        self->cells[self->cell_count++] = (sample_cell){text, type};
        row.filled += type != CELL_BLANK;
    }
    if (row.filled > 0)
        self->rows[self->row_count++] = row;
    return GBT_OK;
}

static gbt_status split_head(csv_sample *self, reading *source) {
    int64_t length = source->head.end - source->head.begin;
    self->text = memory_copy(source->head.begin, length + TEXT_PADDING, 1);
    if (!self->text)
        return OUT_OF_MEMORY();
    csv_splitter splitter = {
        {self->text, self->text + length}, source->head_start.line, self->separator, 0, NULL};
    self->start = source->head_start;
    bool leading = true;
    while (splitter.rest.begin < splitter.rest.end && self->row_count < SAMPLE_ROWS &&
           self->cell_count <= MAX_COLUMNS) {
        sample_row row = {0};
        TRY(split_whole(self, &source->file, &splitter, &row.record));
        if (row.record.open_line) {
            self->unclosed = row.record;
            break;
        }
        int64_t taken = min_i64(splitter.rest.begin - self->text, length);
        row.next = (text_position){source->head_start.offset + taken, splitter.line};
        leading &= row.record.cells == 1 && span_length(span_trim(row.record.text)) == 0;
        if (leading)
            self->start = row.next;
        else
            TRY(add_row(self, &splitter, row));
    }
    return GBT_OK;
}

/* Sets the width, the larger of two that are equally common. Returns the share of the rows that
 * have it plus the share of their cells that are numbers, or 0 for a single column. */
static double judge(csv_sample *self) {
    int64_t most = 0, numbers = 0;
    for (int32_t i = 0; i < self->row_count; i++) {
        int64_t cells = self->rows[i].record.cells, alike = 0;
        for (int32_t j = 0; j < self->row_count; j++)
            alike += self->rows[j].record.cells == cells;
        if (alike > most || (alike == most && cells > self->width)) {
            most = alike;
            self->width = cells;
        }
    }
    if (self->width < 2)
        return 0;
    for (int32_t i = 0; i < self->row_count; i++)
        for (int64_t c = 0; self->rows[i].record.cells == self->width && c < self->width; c++)
            numbers += sample_cells(self, i)[c].type == CELL_NUMBER;
    return (double)most / self->row_count + (double)numbers / (double)(most * self->width);
}

gbt_status csv_take_sample(reading *source, csv_sample **sample) {
    double best = 0;
    *sample = NULL;
    /* Commas turn up inside the cells of the other two, so the later separator wins a tie. */
    for (const char *separator = ",;\t"; *separator; separator++) {
        if (*sample && !memchr(source->head.begin, *separator, span_length(source->head)))
            continue;
        csv_sample *trial = ALLOCATE_ZEROED(csv_sample, 1);
        if (!trial)
            return OUT_OF_MEMORY();
        trial->separator = *separator;
        gbt_status status = split_head(trial, source);
        double score = status == GBT_OK ? judge(trial) : 0;
        if (!*sample || (score > 0 && score >= best)) {
            csv_sample_free(*sample);
            *sample = trial;
            best = score;
        } else {
            csv_sample_free(trial);
        }
        TRY(status);
    }
    return GBT_OK;
}

void csv_sample_free(csv_sample *self) {
    if (!self)
        return;
    memory_free(self->text);
    memory_free(self->cells);
    memory_free(self->starts);
    memory_free(self);
}
