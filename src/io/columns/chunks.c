/* Gives chunks their places in the result, has them parsed, and joins their rows. */
#include "io/columns/reading.h"
#include "io/source/text_loops.h"

typedef struct chunk_pass {
    reading *owner;
    chunk_task *run;
    void *context;
    int64_t step; /* chunks in a task */
} chunk_pass;

static gbt_status run_chunks(void *context, int64_t task, int thread) {
    chunk_pass *self = context;
    int64_t end = min_i64((task + 1) * self->step, self->owner->part.chunk_count);
    for (int64_t i = task * self->step; i < end; i++)
        TRY(self->run(self->context, &self->owner->part.chunks[i], thread));
    return GBT_OK;
}

gbt_status chunks_each(reading *self, chunk_task *run, void *context) {
    /* A chunk fits the cache. A task spans many, so that threads rarely fault in the same huge
     * page, which each of them would clear. */
    enum { TASKS_PER_THREAD = 16, LONGEST_TASK = 64 };
    int64_t step =
        min_i64(self->part.chunk_count / self->threads / TASKS_PER_THREAD + 1, LONGEST_TASK);
    chunk_pass all = {self, run, context, step};
    return parallel_try(self->threads, divide_up(self->part.chunk_count, step), run_chunks, &all);
}

gbt_status chunk_load(reading *self, chunk *part, int thread, span *text) {
    byte_buffer *buffer = &self->part.buffers[thread];
    TRY(shards_read(self->file.shards, shard_of_line(part->line), part->offset, part->bytes,
                    buffer));
    if (self->request->objective && !self->result->values)
        part->checksum =
            text_loops_for(self->params->cpu_level)->checksum(buffer->bytes, part->bytes);
    *text = input_scrub(&self->file, buffer->bytes, part->bytes, part->line);
    meter_add(&self->part.progress, part->lines);
    part->thread = thread;
    part->rows = part->entries = part->run_bytes = 0;
    return GBT_OK;
}

static void drop_rows(table *self) {
    schema kept = self->schema;
    self->schema = (schema){0};
    table_free(self);
    self->schema = kept;
}

static bool holds_features(const reading *self, int64_t bytes) {
    enum { BUDGET = 256 << 20, SHARE_OF_MEMORY = 8 };
    const read_request *request = self->request;
    if (request->arrow || !request->objective)
        return !request->arrow && !self->rehearsing;
    int64_t budget = request->float_budget ? request->float_budget : BUDGET;
    const int64_t limit = self->params->max_memory ? self->params->max_memory : usable_memory();
    budget = min_i64(budget, limit / SHARE_OF_MEMORY);
    return bytes <= budget;
}

static gbt_status allocate_features(reading *self, row_shape shape, int64_t entries) {
    table *result = self->result;
    int64_t values = shape.sparse ? entries : self->row_room * shape.features;
    if (!holds_features(self, shape.sparse ? 8 * (values + self->row_room) : 4 * values))
        return GBT_OK;
    result->values = ALLOCATE(float, values);
    if (shape.sparse) {
        result->row_start = ALLOCATE(int64_t, self->row_room + 1);
        result->index = ALLOCATE(int32_t, entries);
    }
    return result->values && (!shape.sparse || (result->row_start && result->index))
               ? GBT_OK
               : OUT_OF_MEMORY();
}

static gbt_status allocate_labels(reading *self, row_shape shape) {
    table *result = self->result;
    result->label_columns = reads_labels_of(self, LABELS_INTERVAL) ? 2 : shape.labels;
    result->labels = memory_allocate(self->row_room, (size_t)result->label_columns * sizeof(float));
    if (!result->labels)
        return OUT_OF_MEMORY();
    return shape.weighted ? weights_make_room(self, self->row_room) : GBT_OK;
}

static gbt_status make_room(reading *self, row_shape shape) {
    table *result = self->result;
    drop_rows(result);
    int64_t entries = self->row_room = 0;
    for (chunk *part = self->part.chunks; part < self->part.chunks + self->part.chunk_count;
         part++) {
        part->first_row = self->row_room;
        part->first_entry = entries;
        part->row_room = min_i64(part->lines, part->bytes / shape.least_bytes + 1);
        self->row_room += part->row_room;
        entries += part->marks;
    }
    if (shape.margins > 0) {
        result->margin_columns = shape.margins;
        result->base_margins =
            memory_allocate(self->row_room, (size_t)shape.margins * sizeof(float));
        if (!result->base_margins)
            return OUT_OF_MEMORY();
    }
    TRY(allocate_features(self, shape, entries));
    return self->request->objective ? allocate_labels(self, shape) : GBT_OK;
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

static void close_gaps(reading *self) {
    table *result = self->result;
    int64_t entries = result->rows = 0;
    for (const chunk *part = self->part.chunks; part < self->part.chunks + self->part.chunk_count;
         part++) {
        move_chunk(self, part, result->rows, entries);
        result->rows += part->rows;
        entries += part->entries;
    }
    for (int32_t c = 1; c < result->label_columns; c++)
        move_items(result->labels, sizeof(float), c * result->rows, c * self->row_room,
                   result->rows);
    if (result->row_start)
        result->row_start[result->rows] = entries;
}

gbt_status chunks_join(reading *self) {
    close_gaps(self);
    if (job_rows(self) == 0)
        return FAIL(GBT_ERROR_DATA, "%s: the file has no rows of data", self->file.path);
    return GBT_OK;
}

/* A shard's lines above its rows are those of the rank that has its start. */
static int64_t first_own_line(const reading *self) {
    const input_part *part = &self->part;
    const int32_t whole = part->first + (part->from > 0);
    const int64_t line = min_i64(self->part.chunk_count > 0 ? self->part.chunks[0].line : INT64_MAX,
                                 whole < part->end ? first_line_of(whole) : INT64_MAX);
    return line == INT64_MAX ? 0 : line;
}

/* Sets rank_start and shard_start from the chunks' rows. Collective. */
static gbt_status chunks_count(reading *self) {
    communicator *cluster = self->params->cluster;
    const int64_t ranks = worker_count(cluster);
    const int64_t shards = self->file.shards ? self->file.shards->count : 1;
    const int64_t counts = 2 * ranks + shards + 2;
    if (!self->rank_start)
        self->rank_start = ALLOCATE(int64_t, counts);
    if (!self->rank_start)
        return OUT_OF_MEMORY();
    memset(self->rank_start, 0, (size_t)counts * sizeof(int64_t));
    self->shard_start = self->rank_start + ranks + 1;
    int64_t *lines = self->shard_start + shards + 1;
    lines[worker_rank(cluster)] = first_own_line(self);
    self->file.rank_lines = lines;
    self->file.ranks = (int32_t)ranks;
    for (const chunk *part = self->part.chunks; part < self->part.chunks + self->part.chunk_count;
         part++) {
        self->rank_start[worker_rank(cluster) + 1] += part->rows;
        self->shard_start[shard_of_line(part->line) + 1] += part->rows;
    }
    TRY(share_sums(cluster, self->rank_start, counts));
    for (int64_t rank = 0; rank < ranks; rank++)
        self->rank_start[rank + 1] += self->rank_start[rank];
    for (int64_t which = 0; which < shards; which++)
        self->shard_start[which + 1] += self->shard_start[which];
    for (int64_t i = 0, row = first_own_row(self); i < self->part.chunk_count; i++) {
        self->part.chunks[i].position = row;
        row += self->part.chunks[i].rows;
    }
    return GBT_OK;
}

static gbt_status deliver(reading *self) {
    close_gaps(self);
    if (self->rehearsing || self->result->rows == 0 || self->file.fault_line != INT64_MAX)
        return GBT_OK;
    TRY(side_margins_take(self));
    return self->request->on_batch(self->request->context, self->result);
}

/* Passes off a run of the chunks at a time as all of them. */
static gbt_status parse_in_batches(reading *self, row_shape shape, chunk_task *parse,
                                   void *context) {
    enum { LEAST_CHUNKS = 128, CHUNKS_PER_THREAD = 8 };
    const int64_t step = max_i64(LEAST_CHUNKS, (int64_t)CHUNKS_PER_THREAD * self->threads);
    chunk *const all = self->part.chunks;
    const int64_t count = self->part.chunk_count;
    gbt_status status = GBT_OK;
    for (int64_t first = 0; first < count && status == GBT_OK; first += step) {
        self->part.chunks = all + first;
        self->part.chunk_count = min_i64(step, count - first);
        status = make_room(self, shape);
        if (status == GBT_OK)
            status = chunks_each(self, parse, context);
        if (status == GBT_OK)
            status = deliver(self);
    }
    drop_rows(self->result);
    self->part.chunks = all;
    self->part.chunk_count = count;
    return status;
}

gbt_status chunks_parse(reading *self, row_shape shape, chunk_task *parse, void *context) {
    TRY(margins_check_sources(self, shape.margins > 0));
    for (int t = 0; t < self->threads; t++)
        self->per_thread[t].numbers = number_reader_start(self->style);
    int64_t lines = 0;
    for (int64_t i = 0; i < self->part.chunk_count; i++)
        lines += self->part.chunks[i].lines;
    TRY(precision_aim(self, lines, shape.features));
    meter_start(&self->part.progress, GBT_PARSING, lines);
    if (self->request->on_batch) {
        TRY(parse_in_batches(self, shape, parse, context));
    } else {
        TRY(make_room(self, shape));
        TRY(chunks_each(self, parse, context));
    }
    TRY(share_fault(self->params->cluster, &self->file));
    return chunks_count(self);
}
