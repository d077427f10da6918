/* Cuts Arrow's batches into chunks, and hands the CSV reader every cell that isn't a plain number
 * of a feature. The job's rows, from 1, stand for lines. */
#include "io/arrow/arrow.h"

#include "io/columns/labels.h"

static gbt_status check_column(const csv *file, const arrow_rows *self, int32_t position) {
    const arrow_column *column = &self->columns[position];
    if (!column->type)
        return FAIL(GBT_ERROR_DATA,
                    "Arrow data: column %s has a type that gbt can't read (format \"%s\"); cast it "
                    "to numbers or strings, or add ignore_columns=%s",
                    csv_column_name(file, position).text, column->format,
                    csv_column_name(file, position).text);
    for (int64_t b = 0; b < self->batch_count; b++)
        if (!arrow_column_fits(column, &self->batches[b]))
            return FAIL(GBT_ERROR_DATA,
                        "Arrow data: in batch %lld, column %s lacks the length or the buffers that "
                        "its schema needs",
                        (long long)b, csv_column_name(file, position).text);
    return GBT_OK;
}

/* Booleans are 0 and 1, unless they are to be names, or `known` has them as names in some case. */
static void spell_booleans(arrow_column *column, bool as_names, const string_list *known) {
    static const char *const words[] = {"false", "true"};
    for (int value = 0; column->type == ARROW_BOOL && value < 2; value++) {
        const char *spelling = as_names ? words[value] : column->truth[value];
        for (int64_t i = 0; known && i < known->count; i++)
            if (span_is_word(span_of(known->items[i]), words[value]))
                spelling = known->items[i];
        memmove(column->truth[value], spelling, strlen(spelling) + 1);
    }
}

static gbt_status prepare_columns(csv *file, arrow_rows *self) {
    const schema *like = file->owner->request->like;
    for (int32_t f = 0; f < file->features; f++) {
        const field source = file->fields[f];
        arrow_column *column = &self->columns[source.column];
        TRY(check_column(file, self, source.column));
        spell_booleans(column, source.kind == FIELD_TEXT,
                       like && source.kind == FIELD_KNOWN ? &like->kinds[f].categories : NULL);
        file->listed[source.column] |= column->index_type != ARROW_UNSUPPORTED;
    }
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (int32_t i = 0; csv_reads(file, role) && i < file->roles[role].count; i++)
            TRY(check_column(file, self, file->roles[role].items[i]));
    const column_list *labels = &file->roles[ROLE_LABEL];
    if (labels->count == 1 && (reads_labels_of(file->owner, LABELS_BINARY) ||
                               reads_labels_of(file->owner, LABELS_CLASSES)))
        spell_booleans(&self->columns[labels->items[0]], !like, like ? &like->classes : NULL);
    return GBT_OK;
}

static gbt_status count_rows_before(communicator *cluster, int64_t own, int64_t *before) {
    int64_t *counts = ALLOCATE_ZEROED(int64_t, worker_count(cluster));
    if (!counts)
        return OUT_OF_MEMORY();
    for (int32_t later = worker_rank(cluster) + 1; later < worker_count(cluster); later++)
        counts[later] = own;
    gbt_status status = share_sums(cluster, counts, worker_count(cluster));
    *before = counts[worker_rank(cluster)];
    memory_free(counts);
    return status;
}

static gbt_status cut(csv *file) {
    enum { LEAST_ROWS = 16 };
    arrow_rows *self = arrow_input_of(file)->rows;
    reading *owner = file->owner;
    TRY(prepare_columns(file, self));
    const int64_t step = max_i64(BLOCK_VALUES / max_i32(file->features, 1), LEAST_ROWS);
    int64_t blocks = 0, rows = 0, before;
    for (int64_t b = 0; b < self->batch_count; b++) {
        blocks += divide_up(self->batches[b].length, step);
        rows += self->batches[b].length;
    }
    TRY(count_rows_before(owner->params->cluster, rows, &before));
    owner->chunks = ALLOCATE(chunk, blocks);
    self->blocks = ALLOCATE(arrow_block, blocks);
    self->block_start = ALLOCATE_ZEROED(int64_t, blocks + 1);
    if (!owner->chunks || !self->blocks || !self->block_start)
        return OUT_OF_MEMORY();
    for (int64_t b = 0, at = 0; b < self->batch_count; b++)
        for (int64_t first = 0; first < self->batches[b].length; first += step, at++) {
            const int64_t count = min_i64(step, self->batches[b].length - first);
            self->blocks[at] = (arrow_block){b, first};
            self->block_start[at + 1] = self->block_start[at] + count;
            owner->chunks[at] = (chunk){.bytes = count * file->width,
                                        .line = before + self->block_start[at] + 1,
                                        .lines = count};
        }
    self->base.blocks = owner->chunk_count = blocks;
    return GBT_OK;
}

/* Turns some columns of a chunk's rows into padded texts. */
typedef struct row_writer {
    csv *file;
    chunk *part;
    column_list columns;
    span *cells; /* [width] */
} row_writer;

static gbt_status write_row(const row_writer *self, const struct ArrowArray *batch, int64_t row) {
    const arrow_column *columns = arrow_input_of(self->file)->rows->columns;
    reading *owner = self->file->owner;
    byte_buffer *buffer = &owner->workers[self->part->thread].buffer;
    for (int64_t i = 0, used = 0; i < self->columns.count; i++) {
        const int32_t column = self->columns.items[i];
        char digits[NUMBER_TEXT_SIZE];
        span text;
        bool whole = arrow_text(&columns[column], batch, row, digits, &text);
        if (!whole || find_invalid_text(text) != text.end) {
            input_fault(&owner->file, self->part->line + self->part->rows, "column %s has %s",
                        csv_column_name(self->file, column).text,
                        whole ? "a NUL, or text that isn't UTF-8; mend that cell"
                              : "an index or an offset outside its array; export the data again");
            text.end = text.begin;
        }
        const int64_t length = text.end - text.begin;
        if (used + length + TEXT_PADDING > buffer->capacity) { /* the earlier cells will move */
            TRY(RESERVE(buffer->bytes, buffer->capacity, used + length + TEXT_PADDING));
            return write_row(self, batch, row);
        }
        char *copy = memcpy(buffer->bytes + used, text.begin, (size_t)length);
        memset(copy + length, '\n', TEXT_PADDING);
        self->cells[column] = (span){copy, copy + length};
        used += length + 1;
    }
    return GBT_OK;
}

static gbt_status take_rows(row_writer *self) {
    csv *file = self->file;
    for (int32_t i = 0; i < file->others.count; i++)
        TRY(column_list_add(&self->columns, file->fields[file->others.items[i]].column));
    for (column_role role = 0; role < ROLE_COUNT; role++)
        if (csv_reads(file, role))
            TRY(column_list_extend(&self->columns, &file->roles[role]));
    const arrow_rows *rows = arrow_input_of(file)->rows;
    chunk *part = self->part;
    const arrow_block block = rows->blocks[part - file->owner->chunks];
    for (part->rows = self->columns.count ? 0 : part->lines; part->rows < part->lines;) {
        TRY(write_row(self, &rows->batches[block.batch], block.first + part->rows));
        TRY(csv_take_cells(file, part, self->cells));
    }
    return GBT_OK;
}

static gbt_status parse(void *context, chunk *part, int thread) {
    csv *file = context;
    part->thread = thread;
    row_writer writer = {.file = file, .part = part, .cells = ALLOCATE(span, file->width)};
    gbt_status status = writer.cells ? take_rows(&writer) : OUT_OF_MEMORY();
    column_list_free(&writer.columns);
    memory_free(writer.cells);
    return status;
}

const typed_steps arrow_steps = {arrow_find_shape, cut, parse, arrow_attach_source};
