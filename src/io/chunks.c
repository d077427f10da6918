/* Cutting a file into chunks of whole lines, and joining their rows. */
#include "io/chunks.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/labels.h"

typedef struct sweep {
    reading *owner;
    chunk_task *run;
    void *context;
    int64_t step; /* chunks in a task */
} sweep;

static gbt_status sweep_task(void *context, int64_t task, int thread) {
    sweep *self = context;
    int64_t end = min_i64((task + 1) * self->step, self->owner->chunk_count);
    for (int64_t i = task * self->step; i < end; i++)
        TRY(self->run(self->context, &self->owner->chunks[i], thread));
    return GBT_OK;
}

gbt_status chunks_each(reading *self, chunk_task *run, void *context) {
    /* A chunk fits the cache. A task spans many, so that threads rarely fault in the same huge
     * page, which each of them would clear. */
    enum { TASKS_PER_THREAD = 16, LONGEST_TASK = 64 };
    int64_t step = min_i64(self->chunk_count / self->threads / TASKS_PER_THREAD + 1, LONGEST_TASK);
    sweep all = {self, run, context, step};
    return parallel_try(self->threads, divide_up(self->chunk_count, step), sweep_task, &all);
}

/* What follows a block's last line end, and so belongs to the next chunk. */
typedef struct block_tail {
    int64_t bytes, marks;
} block_tail;

typedef struct cutting {
    reading *owner;
    mark_counter *count_marks;
    block_tail *tails; /* [blocks] */
} cutting;

static gbt_status count_block(void *context, chunk *block, int thread) {
    cutting *self = context;
    const input *file = &self->owner->file;
    text_buffer *buffer = &self->owner->workers[thread].buffer;
    bool last = block->offset + block->bytes == file->size;
    TRY(input_read(file, block->offset, block->bytes + !last, buffer));
    span text = {buffer->bytes, buffer->bytes + block->bytes};
    span tail = {last ? text.end : after_last_line_end(text), text.end};
    text.end = tail.begin;
    block->lines = count_line_ends(text) + (last && text.end[-1] != '\n');
    block->marks = self->count_marks(text);
    self->tails[block - self->owner->chunks] =
        (block_tail){tail.end - tail.begin, self->count_marks(tail)};
    return GBT_OK;
}

/* Turns even blocks into chunks, in place. A block without a line end goes wholly to the next. */
static void move_tails(reading *self, const block_tail *tails, int64_t line) {
    block_tail carried = {0};
    int64_t kept = 0;
    for (int64_t i = 0; i < self->chunk_count; i++) {
        chunk block = self->chunks[i];
        if (block.lines > 0) {
            self->chunks[kept++] = (chunk){.offset = block.offset - carried.bytes,
                                           .bytes = carried.bytes + block.bytes - tails[i].bytes,
                                           .line = line,
                                           .lines = block.lines,
                                           .marks = carried.marks + block.marks};
            line += block.lines;
            carried = (block_tail){0};
        }
        carried.bytes += tails[i].bytes;
        carried.marks += tails[i].marks;
    }
    self->chunk_count = kept;
}

gbt_status chunks_cut(reading *self, int64_t offset, int64_t line, mark_counter *count_marks) {
    self->chunk_count = divide_up(self->file.size - offset, self->chunk_bytes);
    self->chunks = ALLOCATE(chunk, self->chunk_count);
    if (!self->chunks)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < self->chunk_count; i++, offset += self->chunk_bytes)
        self->chunks[i] = (chunk){.offset = offset,
                                  .bytes = min_i64(self->chunk_bytes, self->file.size - offset)};
    cutting cut = {self, count_marks, ALLOCATE_ZEROED(block_tail, self->chunk_count)};
    if (!cut.tails)
        return OUT_OF_MEMORY();
    gbt_status status = chunks_each(self, count_block, &cut);
    if (status == GBT_OK)
        move_tails(self, cut.tails, line);
    memory_free(cut.tails);
    return status;
}

gbt_status chunk_load(reading *self, chunk *part, int thread, span *text) {
    text_buffer *buffer = &self->workers[thread].buffer;
    TRY(input_read(&self->file, part->offset, part->bytes, buffer));
    input_scrub(&self->file, buffer->bytes, part->bytes, part->line);
    *text = (span){buffer->bytes, buffer->bytes + part->bytes};
    part->thread = thread;
    part->rows = part->solid_rows = part->entries = part->runs = part->blank_line = 0;
    return GBT_OK;
}

static gbt_status allocate_labels(reading *self, row_shape shape) {
    table *result = self->result;
    result->label_columns = reads_labels_of(self, LABELS_INTERVAL) ? 2 : shape.labels;
    result->labels = memory_allocate(self->row_room, (size_t)result->label_columns * sizeof(float));
    if (!result->labels)
        return OUT_OF_MEMORY();
    return shape.weighted ? weights_make_room(self, self->row_room) : GBT_OK;
}

gbt_status chunks_make_room(reading *self, row_shape shape) {
    table *result = self->result;
    self->row_room = 0;
    for (int64_t i = 0; i < self->chunk_count; i++) {
        chunk *part = &self->chunks[i];
        part->first_row = self->row_room;
        part->row_room = min_i64(part->lines, part->bytes / shape.least_bytes + 1);
        self->row_room += part->row_room;
    }
    if (shape.margins > 0) {
        result->margin_columns = shape.margins;
        result->base_margins =
            memory_allocate(self->row_room, (size_t)shape.margins * sizeof(float));
        if (!result->base_margins)
            return OUT_OF_MEMORY();
    }
    return self->request->objective ? allocate_labels(self, shape) : GBT_OK;
}

int64_t chunks_rows(const reading *self) {
    int64_t rows = 0;
    for (int64_t i = 0; i < self->chunk_count; i++)
        rows += self->chunks[i].rows;
    return rows;
}

static void move_items(void *items, size_t size, int64_t to, int64_t from, int64_t count) {
    if (items && to != from)
        memmove((char *)items + (size_t)to * size, (char *)items + (size_t)from * size,
                (size_t)count * size);
}

static void move_chunk(reading *self, const chunk *part, int64_t row, int64_t entry) {
    table *result = self->result;
    for (int32_t c = 0; c < result->label_columns; c++)
        move_items(result->labels + c * self->row_room, sizeof(float), row, part->first_row,
                   part->rows);
    move_items(result->base_margins, (size_t)result->margin_columns * sizeof(float), row,
               part->first_row, part->rows);
    move_items(self->lines, sizeof(int64_t), row, part->first_row, part->rows);
    move_items(result->weights, sizeof(float), row, part->first_row, part->rows);
    if (!result->row_start) {
        size_t row_size = (size_t)result->schema.features * sizeof(float);
        move_items(result->values, row_size, row, part->first_row, part->rows);
        return;
    }
    move_items(result->values, sizeof(float), entry, part->first_entry, part->entries);
    move_items(result->index, sizeof(int32_t), entry, part->first_entry, part->entries);
    for (int64_t i = 0; i < part->rows; i++)
        result->row_start[row + i] =
            result->row_start[part->first_row + i] - part->first_entry + entry;
}

gbt_status chunks_join(reading *self) {
    table *result = self->result;
    int64_t rows = 0, entries = 0;
    for (int64_t i = 0; i < self->chunk_count; i++) {
        const chunk *part = &self->chunks[i];
        move_chunk(self, part, rows, entries);
        if (part->solid_rows > 0)
            result->rows = rows + part->solid_rows;
        rows += part->rows;
        entries += part->entries;
    }
    for (int32_t c = 1; c < result->label_columns; c++)
        move_items(result->labels, sizeof(float), c * result->rows, c * self->row_room,
                   result->rows);
    if (result->row_start)
        result->row_start[result->rows] = entries;
    if (result->rows == 0)
        return FAIL(GBT_ERROR_DATA, "%s: the file has no rows of data", self->file.path);
    return GBT_OK;
}
