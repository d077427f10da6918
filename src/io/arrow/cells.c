/* Feeds Arrow's cells to the columns: numbers as they are, one cell for all that have the same
 * code, and strings one by one. */
#include "io/arrow/arrow.h"

enum { CODE_RUN = 1024 };

/* One thread's state while it goes through some rows. */
typedef struct feeder {
    const arrow_column *columns;
    arrow_run rows;
    field_reader reader;
    byte_buffer *padded;
    chunk *part; /* NULL for rows that are read again */
} feeder;

static int64_t line_of(const feeder *self, int64_t row) {
    return self->part ? self->part->line + row - self->rows.first : 0;
}

/* Replaces what arrow_text gave by a padded copy, which is empty if the cell is faulty. */
static gbt_status pad_text(const feeder *self, int32_t column, int64_t row, bool whole,
                           span *text) {
    if (self->part && (!whole || find_invalid_text(*text) != text->end)) {
        input_fault(&self->reader.set->owner->file, line_of(self, row), "column %s has %s",
                    columns_name(self->reader.set, column).text,
                    whole ? "a NUL, or text that isn't UTF-8; mend that cell"
                          : "an index or an offset outside its array; export the data again");
        text->end = text->begin;
    }
    const int64_t length = text->end - text->begin;
    TRY(RESERVE(self->padded->bytes, self->padded->capacity, length + TEXT_PADDING));
    char *copy = memcpy(self->padded->bytes, text->begin, (size_t)length);
    memset(copy + length, '\n', TEXT_PADDING);
    *text = (span){copy, copy + length};
    return GBT_OK;
}

/* Reads a field's cell in this row of the batch, for `count` that are equal. */
static gbt_status read_cell(const feeder *self, int32_t which, int64_t row, int64_t count,
                            float *features) {
    const field *source = &self->reader.fields->items[which];
    char digits[NUMBER_TEXT_SIZE];
    span text;
    const bool whole =
        arrow_text(&self->columns[source->column], self->rows.batch, row, digits, &text);
    text = field_text_of(&self->reader, which, text);
    if (source->looks_up && text.begin < text.end &&
        field_take_term(source->kind, dictionary_find(field_names(&self->reader, which), text),
                        count, features))
        return GBT_OK;
    TRY(pad_text(self, source->column, row, whole, &text));
    return field_read(&self->reader, which, text, line_of(self, row), count, features);
}

/* The codes of the next rows from `first` on. Returns their number. */
static int64_t take_codes(const feeder *self, int32_t column, int64_t first, int32_t limit,
                          int32_t codes[CODE_RUN]) {
    const int64_t count = min_i64(CODE_RUN, self->rows.first + self->rows.count - first);
    if (limit > 0)
        arrow_codes(&self->columns[column], self->rows.batch, first, count, limit, codes);
    else
        memset(codes, UNCODED, (size_t)count * sizeof *codes);
    return count;
}

/* How many cells of a chunk have one code, and which is the first. */
typedef struct code_use {
    int32_t count, first;
} code_use;

/* Counts the cells that have each code, and then reads the first of them. */
static gbt_status fill_book(const feeder *self, int32_t which, code_use *uses) {
    const code_book *book = &self->rows.books[which];
    const field *source = &self->reader.fields->items[which];
    int32_t codes[CODE_RUN];
    for (int64_t first = self->rows.first, count;
         (count = take_codes(self, source->column, first, book->limit, codes)); first += count)
        for (int64_t i = 0; i < count; i++)
            if (codes[i] == UNCODED)
                TRY(read_cell(self, which, first + i, 1, book->features));
            else if (uses[codes[i]].count++ == 0)
                uses[codes[i]].first = (int32_t)(first + i - self->rows.first);
    int64_t used = 0;
    for (int32_t code = 0; code < book->limit; code++)
        used += uses[code].count > 0;
    if (source->kind == FIELD_TEXT)
        TRY(dictionary_reserve(&self->reader.stats[which].categories, used));
    for (int32_t code = 0; code < book->limit; code++) {
        float *features = book->features + (int64_t)code * derivations[source->how].yields;
        *features = NAN;
        if (uses[code].count > 0)
            TRY(read_cell(self, which, self->rows.first + uses[code].first, uses[code].count,
                          features));
    }
    return GBT_OK;
}

static gbt_status feed_field(const feeder *self, int32_t which) {
    const field *source = &self->reader.fields->items[which];
    const arrow_column *column = &self->columns[source->column];
    if (source->kind == FIELD_NUMBER && !arrow_has_text(column))
        return GBT_OK; /* any number will do */
    code_book *book = &self->rows.books[which];
    book->limit = arrow_code_limit(column, self->rows.batch, self->rows.count);
    memory_free(book->features); /* of an earlier pass */
    book->features = ALLOCATE(float, (book->limit + 1LL) * derivations[source->how].yields);
    code_use *uses = ALLOCATE_ZEROED(code_use, book->limit);
    const gbt_status status =
        book->features && uses ? fill_book(self, which, uses) : OUT_OF_MEMORY();
    memory_free(uses);
    return status;
}

static gbt_status read_role_text(const feeder *self, role_column source, int64_t row,
                                 row_cell cell) {
    char digits[NUMBER_TEXT_SIZE];
    const bool whole =
        arrow_text(&self->columns[source.column], self->rows.batch, row, digits, &cell.text);
    cell.text = span_trim(cell.text);
    TRY(pad_text(self, source.column, row, whole, &cell.text));
    return role_read(self->reader.set->owner, self->part, source, &cell);
}

/* A class's label is copied from the first row that has its code. */
static gbt_status feed_role(const feeder *self, role_column source) {
    enum { MOST_VALUES = 1000, MOST_CODES = 1024 };
    reading *owner = self->reader.set->owner;
    const arrow_column *column = &self->columns[source.column];
    const bool numeric = !arrow_has_text(column) && takes_path(PATH_ARROW_NUMBERS);
    const int32_t limit = source.role == ROLE_LABEL && labels_are_classes(owner)
                              ? arrow_code_limit(column, self->rows.batch, MOST_VALUES)
                              : 0;
    const float *met[MOST_CODES];
    memset(met, 0, (size_t)max_i32(limit, UNCODED + 1) * sizeof *met);
    int32_t codes[CODE_RUN];
    double numbers[CODE_RUN];
    int64_t place = self->part->first_row;
    for (int64_t first = self->rows.first, count;
         (count = take_codes(self, source.column, first, limit, codes)); first += count) {
        if (numeric)
            arrow_doubles(column, self->rows.batch, first, count, numbers);
        for (int64_t i = 0; i < count; i++, place++) {
            if (met[codes[i]]) {
                *label_place(owner, 0, place) = *met[codes[i]];
                continue;
            }
            const row_cell cell = {.line = line_of(self, first + i), .row = place};
            const bool same_query = numeric && source.role == ROLE_GROUP && i > 0 &&
                                    fabs(numbers[i]) < 0x1p53 && numbers[i] == numbers[i - 1];
            if (!same_query &&
                !(numeric && role_read_number(owner, self->part, source, &cell, numbers[i])))
                TRY(read_role_text(self, source, first + i, cell));
            if (codes[i] != UNCODED)
                met[codes[i]] = label_place(owner, 0, place);
        }
    }
    return GBT_OK;
}

static void sample_cell(const feeder *self, int32_t position, int32_t feature, int64_t row) {
    const arrow_column *column = &self->columns[position];
    if (column->index_type || !strchr("iIlLg", (int)column->type))
        return; /* a float holds it */
    double value;
    arrow_doubles(column, self->rows.batch, row, 1, &value);
    sample_number(self->reader.set->owner, self->part, feature, value);
}

static void sample_rows(const feeder *self, const column_set *set) {
    const column_list *labels = &set->roles[ROLE_LABEL];
    for (int64_t i = 0; set->owner->knots.bar > 0 && i < self->rows.count; i++) {
        const int64_t row = self->rows.first + i;
        if (!samples_row(set->owner, self->part, i, line_of(self, row)))
            continue;
        for (int32_t which = 0; which < labels->count; which++)
            sample_cell(self, labels->items[which], sampled_label(which), row);
        for (int32_t f = 0; f < set->fields.count; f++)
            if (set->fields.items[f].kind == FIELD_NUMBER)
                sample_cell(self, set->fields.items[f].column, set->fields.items[f].feature, row);
    }
}

gbt_status arrow_parse_chunk(void *context, chunk *part, int thread) {
    arrow_reader *all = context;
    column_set *set = &all->set;
    feeder self = {all->rows->columns, all->rows->chunks[part - set->owner->part.chunks],
                   .padded = &set->owner->per_thread[thread].scratch, .part = part};
    part->thread = thread;
    part->rows = part->lines;
    TRY(field_reader_start(set, thread, &self.reader));
    for (int32_t i = 0; i < set->wanted_count; i++)
        TRY(feed_role(&self, set->wanted[i]));
    for (int32_t i = 0; i < set->fields.count; i++)
        TRY(feed_field(&self, i));
    sample_rows(&self, set);
    return GBT_OK;
}

static gbt_status load_field(const feeder *self, int32_t which, float *features) {
    const field *source = &self->reader.fields->items[which];
    const int64_t width = self->reader.fields->features, yields = derivations[source->how].yields;
    const arrow_column *column = &self->columns[source->column];
    if (!field_has_names(source) && !arrow_has_text(column)) {
        const bool as_is = derivations[source->how].as_is;
        if (as_is)
            arrow_floats(column, self->rows.batch, self->rows.first, self->rows.count, features,
                         width);
        for (int64_t i = 0; !as_is && i < self->rows.count; i++, features += width) {
            double cell;
            arrow_doubles(column, self->rows.batch, self->rows.first + i, 1, &cell);
            (void)field_derive(self->reader.fields, source, cell, features);
        }
        return GBT_OK;
    }
    const code_book *book = &self->rows.books[which];
    int32_t codes[CODE_RUN];
    for (int64_t first = self->rows.first, count;
         (count = take_codes(self, source->column, first, book->limit, codes)); first += count)
        for (int64_t i = 0; i < count; i++, features += width)
            if (codes[i] == UNCODED)
                TRY(read_cell(self, which, first + i, 1, features));
            else if (yields == 1)
                *features = book->features[codes[i]];
            else
                memcpy(features, book->features + codes[i] * yields,
                       (size_t)yields * sizeof(float));
    return GBT_OK;
}

gbt_status arrow_load(const row_source *source, int64_t block, row_buffer *buffer,
                      feature_rows *rows) {
    const arrow_rows *all = (const arrow_rows *)source;
    const arrow_run run = all->blocks[block];
    TRY(row_buffer_reserve(buffer, run.count, run.count * all->fields.features, false));
    *rows = (feature_rows){run.count, all->fields.features, buffer->values, NULL, NULL};
    number_reader numbers = number_reader_start(STYLE_POINT);
    byte_buffer padded = {0};
    const feeder self = {all->columns, run, {&all->fields, &numbers, NULL, NULL}, &padded, NULL};
    gbt_status status = GBT_OK;
    for (int32_t i = 0; i < all->fields.count && status == GBT_OK; i++)
        status = load_field(&self, i, buffer->values + all->fields.items[i].feature);
    memory_free(padded.bytes);
    return status;
}

gbt_status arrow_recode_chunk(void *context, chunk *part, int thread) {
    (void)thread;
    const arrow_reader *all = context;
    const column_set *set = &all->set;
    const code_book *books = all->rows->chunks[part - set->owner->part.chunks].books;
    for (const text_column *text = set->texts; text < set->texts + set->text_count; text++)
        columns_recode(set, part, text->field, books[text->field].features,
                       books[text->field].limit,
                       derivations[set->fields.items[text->field].how].yields);
    return GBT_OK;
}
