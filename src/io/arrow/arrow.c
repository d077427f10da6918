/* Cuts Arrow's batches into chunks and blocks, and takes the steps of reading them in order. */
#include "io/arrow/arrow.h"

static gbt_status check_column(const column_set *set, const arrow_rows *self, int32_t position) {
    const arrow_column *column = &self->columns[position];
    if (!column->type)
        return FAIL(GBT_ERROR_DATA,
                    "Arrow data: column %s has a type that gbt can't read (format \"%s\"); cast it "
                    "to numbers or strings, or add ignore_columns=%s",
                    columns_name(set, position).text, column->format,
                    columns_argument(set, position).text);
    for (int64_t b = 0; b < self->batch_count; b++)
        if (!arrow_column_fits(column, &self->batches[b]))
            return FAIL(GBT_ERROR_DATA,
                        "Arrow data: in batch %lld, column %s lacks the length or the buffers that "
                        "its schema needs",
                        (long long)b, columns_name(set, position).text);
    return GBT_OK;
}

static int64_t count_rows(const arrow_rows *self) {
    int64_t rows = 0;
    for (int64_t b = 0; b < self->batch_count; b++)
        rows += self->batches[b].length;
    return rows;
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

/* Looks at the job's first labels, wherever they are. Collective. */
static gbt_status look_for_text_labels(column_set *set, const arrow_rows *self) {
    const column_list *labels = &set->roles[ROLE_LABEL];
    if (!request_finds_classes(set->owner->request) || labels->count != 1 ||
        !set->has_text[labels->items[0]])
        return GBT_OK;
    TRY(check_column(set, self, labels->items[0]));
    communicator *cluster = set->owner->params->cluster;
    int64_t cells[CELL_TYPES] = {0}, position;
    TRY(share_rows_before(cluster, count_rows(self), &position));
    for (const struct ArrowArray *batch = self->batches; batch < self->batches + self->batch_count;
         batch++)
        for (int64_t row = 0; row < batch->length && position < LEADING_ROWS; row++, position++) {
            char digits[NUMBER_TEXT_SIZE];
            span text;
            double value;
            (void)arrow_text(&self->columns[labels->items[0]], batch, row, digits, &text);
            cells[cell_classify(span_trim(text), STYLE_POINT, &value)]++;
        }
    TRY(share_sums(cluster, cells, CELL_TYPES));
    if (cells[CELL_TEXT] > 0 && cells[CELL_TEXT] >= cells[CELL_NUMBER])
        labels_expect_text(set->owner);
    return GBT_OK;
}

static gbt_status prepare_columns(column_set *set, arrow_rows *self) {
    const schema *like = set->owner->request->like;
    for (int32_t f = 0; f < set->fields.count; f++) {
        const field source = set->fields.items[f];
        arrow_column *column = &self->columns[source.column];
        TRY(check_column(set, self, source.column));
        spell_booleans(column, source.kind == FIELD_TEXT,
                       like && source.kind == FIELD_KNOWN ? &like->kinds[source.feature].categories
                                                          : NULL);
        set->listed[source.column] |= column->index_type != ARROW_UNSUPPORTED;
    }
    for (int32_t i = 0; i < set->wanted_count; i++)
        TRY(check_column(set, self, set->wanted[i].column));
    const column_list *labels = &set->roles[ROLE_LABEL];
    if (labels->count == 1 &&
        (reads_labels_of(set->owner, LABELS_BINARY) || reads_labels_of(set->owner, LABELS_CLASSES)))
        spell_booleans(&self->columns[labels->items[0]], !like, like ? &like->classes : NULL);
    return GBT_OK;
}

/* A chunk shares the meaning of its codes, so it is as long as the threads allow. */
static gbt_status cut(column_set *set, arrow_rows *self) {
    enum { LEAST_ROWS = 16, MOST_CHUNK_ROWS = 1 << 22 };
    reading *owner = set->owner;
    const int64_t step = max_i64(BLOCK_VALUES / max_i32(set->fields.features, 1), LEAST_ROWS);
    const int64_t rows = count_rows(self);
    int64_t blocks = 0, chunks = 0, before;
    const int64_t stride = step * (min_i64(rows / owner->threads, MOST_CHUNK_ROWS) / step + 1);
    for (int64_t b = 0; b < self->batch_count; b++) {
        blocks += divide_up(self->batches[b].length, step);
        chunks += divide_up(self->batches[b].length, stride);
    }
    TRY(share_rows_before(owner->params->cluster, rows, &before));
    owner->part.chunks = ALLOCATE(chunk, chunks);
    self->chunks = ALLOCATE(arrow_run, chunks);
    self->books = ALLOCATE_ZEROED(code_book, chunks * set->fields.count);
    self->blocks = ALLOCATE(arrow_run, blocks);
    int64_t *start = self->block_start = ALLOCATE_ZEROED(int64_t, blocks + 1);
    if (!owner->part.chunks || !self->chunks || !self->books || !self->blocks || !start)
        return OUT_OF_MEMORY();
    for (int64_t b = 0; b < self->batch_count; b++)
        for (int64_t first = 0; first < self->batches[b].length; first += step, start++) {
            const struct ArrowArray *batch = &self->batches[b];
            if (first % stride == 0) {
                const int64_t count = min_i64(stride, batch->length - first);
                self->chunks[owner->part.chunk_count] =
                    (arrow_run){batch, first, count, self->books + self->book_count};
                owner->part.chunks[owner->part.chunk_count++] = (chunk){
                    .bytes = count * set->width, .line = before + *start + 1, .lines = count};
                self->book_count += set->fields.count;
            }
            const int64_t count = min_i64(step, batch->length - first);
            self->blocks[self->base.blocks++] = (arrow_run){
                batch, first, count, self->books + self->book_count - set->fields.count};
            start[1] = start[0] + count;
        }
    return GBT_OK;
}

static void free_rows(row_source *source) {
    arrow_rows *self = (arrow_rows *)source;
    for (int64_t b = 0; self->owned && b < self->batch_count; b++)
        self->batches[b].release(&self->batches[b]);
    for (int64_t i = 0; i < self->book_count; i++)
        memory_free(self->books[i].features);
    fields_free(&self->fields);
    memory_free(self->books);
    memory_free(self->block_start);
    memory_free(self->blocks);
    memory_free(self->chunks);
    memory_free(self->batches);
    memory_free(self->columns);
    memory_free(self);
}

static gbt_status take_steps(arrow_reader *self) {
    column_set *set = &self->set;
    reading *owner = set->owner;
    TRY(arrow_find_shape(self));
    TRY(columns_plan(set));
    TRY(look_for_text_labels(set, self->rows));
    TRY(prepare_columns(set, self->rows));
    TRY(cut(set, self->rows));
    for (bool again = true; again;) {
        TRY(columns_parse(set, arrow_parse_chunk, self));
        TRY(columns_judge(set, &again));
        if (again) {
            TRY(columns_plan(set));
            TRY(prepare_columns(set, self->rows));
        }
    }
    TRY(columns_finish(set));
    TRY(chunks_each(owner, arrow_recode_chunk, self));
    TRY(columns_lend_fields(set, &self->rows->fields));
    self->rows->base.block_start = self->rows->block_start;
    owner->result->source = &self->rows->base;
    self->rows = NULL;
    const long long rows = job_rows(owner); /* missing numbers haven't been counted */
    TRY(NOTE(owner, "%lld row%s, %d feature%s", rows, plural(rows), set->fields.features,
             plural(set->fields.features)));
    return columns_describe(set);
}

gbt_status read_arrow(reading *owner) {
    arrow_reader self = {{.owner = owner}, ALLOCATE_ZEROED(arrow_rows, 1)};
    if (!self.rows)
        return OUT_OF_MEMORY();
    self.rows->base = (row_source){.load = arrow_load, .free = free_rows};
    const gbt_status status = take_steps(&self);
    if (self.rows)
        free_rows(&self.rows->base);
    columns_free(&self.set);
    return status;
}
