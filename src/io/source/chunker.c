/* Cuts even blocks into chunks. Each block, and so each rank, guesses that its first line begins a
 * record. A guess is wrong only within quotes, and is then mended from where the record ends. */
#include "io/source/input.h"
#include "io/source/text_loops.h"

/* Blocks are cut in waves, so that a record that is too long ends the work soon. */
enum { WAVE_BLOCKS = 2048 };

/* It gets the records that begin from `from` to `until`. */
typedef struct block {
    int32_t shard;
    int64_t from, until;
    bool guessed;  /* `from` may lie within a record */
    bool overlong; /* its chunk ends within a record that is too long */
    chunk found;   /* without bytes if no record begins here */
} block;

/* Where a shard's rows are: after its header. */
typedef struct shard_rows {
    text_position start;
    int64_t end;
} shard_rows;

typedef struct cutter {
    input_part *owner;
    const cut_rules *rules;
    shard_rows *bodies; /* [the part's shards] */
    int64_t slack;      /* what is read beyond a block at first */
    block *wave;        /* [wave_room] */
    int64_t wave_room;
    int64_t capacity; /* of the owner's chunks */
    bool stopped;     /* at a record that is too long */
} cutter;

static gbt_status find_start(const cutter *self, int32_t which, byte_buffer *buffer,
                             shard_rows *rows) {
    static const char *const names[] = {[FORMAT_CSV] = "CSV", [FORMAT_LIBSVM] = "libsvm"};
    input_part *owner = self->owner;
    int64_t length;
    TRY(input_read_lines(owner->file, which, 0, buffer, &length));
    span head = input_scrub_head(owner->file, buffer->bytes, length, which);
    rows->start = (text_position){head.begin - buffer->bytes, first_line_of(which)};
    input_format format = owner->format_given ? FORMAT_AUTO : format_of(head);
    bool found = head.begin < head.end;
    if (format != FORMAT_AUTO && format != owner->format) {
        input_fault(owner->file, rows->start.line,
                    "this file is %s, but %s is %s; give files of one format, by a pattern if "
                    "there are others",
                    names[format], input_file_of(owner->file, owner->head_start.line),
                    names[owner->format]);
        found = false;
    }
    if (found && self->rules->find_body)
        TRY(self->rules->find_body(self->rules->context, head, &rows->start, &found));
    if (!found)
        rows->end = 0;
    return GBT_OK;
}

/* A shard that isn't like the head gets a fault, and no rows. */
static gbt_status find_rows(void *context, int64_t task, int thread) {
    const cutter *self = context;
    input_part *owner = self->owner;
    const int32_t which = (int32_t)(owner->first + task);
    shard_rows *rows = &self->bodies[task];
    *rows = (shard_rows){self->rules->body, owner->file->shards->items[which].size};
    return which == shard_of_line(owner->head_start.line)
               ? GBT_OK
               : find_start(self, which, &owner->buffers[thread], rows);
}

static const shard_rows *body_of(const cutter *self, int32_t which) {
    return &self->bodies[which - self->owner->first];
}

/* Where the last record that begins before `until` ends: at the end of `text` or beyond, if it may
 * go on. */
static const char *end_of_records(const cutter *self, span text, const char *until) {
    const char separator = self->rules->separator;
    const char *end = skip_line_end(find_line_end(until - 1));
    if (!separator || !memchr(text.begin, '"', (size_t)(end - 1 - text.begin)))
        return end;
    return text_loops_for(self->owner->params->cpu_level)->skip_records(text, until, separator);
}

static gbt_status measure(const cutter *self, block *part, byte_buffer *buffer) {
    const int64_t origin = part->from - part->guessed, last = body_of(self, part->shard)->end;
    part->found = (chunk){0};
    for (int64_t slack = self->slack;; slack = min_i64(slack * 8, MAX_RECORD + RECORD_SLACK)) {
        const int64_t length = min_i64(part->until + slack, last) - origin;
        TRY(shards_read(self->owner->file->shards, part->shard, origin, length, buffer));
        const char *until = buffer->bytes + (part->until - origin);
        span text = {buffer->bytes, buffer->bytes + length};
        if (part->guessed)
            text.begin = skip_line_end(find_line_end(text.begin));
        if (text.begin >= until)
            return GBT_OK;
        const char *end = end_of_records(self, text, until);
        part->overlong = end >= text.end && origin + length < last;
        if (part->overlong && slack <= MAX_RECORD)
            continue;
        bool unended = end >= text.end && text.end[-1] != '\n';
        text.end = end < text.end ? end : text.end;
        part->found =
            (chunk){.offset = origin + (text.begin - buffer->bytes),
                    .bytes = text.end - text.begin,
                    .line = first_line_of(part->shard),
                    .lines = count_line_ends(text) + unended,
                    .marks = self->rules->count_marks ? self->rules->count_marks(text) : 0};
        return GBT_OK;
    }
}

static gbt_status measure_task(void *context, int64_t task, int thread) {
    const cutter *self = context;
    meter_add(&self->owner->progress, self->wave[task].until - self->wave[task].from);
    return measure(self, &self->wave[task], &self->owner->buffers[thread]);
}

/* Where the chunks so far end in this shard; 0 if they haven't reached it. */
static int64_t reached(const input_part *owner, int32_t which) {
    const chunk *last = owner->chunk_count ? &owner->chunks[owner->chunk_count - 1] : NULL;
    return last && shard_of_line(last->line) == which ? last->offset + last->bytes : 0;
}

static gbt_status cut_wave(cutter *self, int64_t blocks) {
    input_part *owner = self->owner;
    TRY(parallel_try(owner->threads, blocks, measure_task, self));
    TRY(RESERVE(owner->chunks, self->capacity, owner->chunk_count + blocks));
    for (int64_t i = 0; i < blocks && !self->stopped; i++) {
        block *part = &self->wave[i];
        int64_t start = reached(owner, part->shard);
        if (start >= part->until)
            continue;
        if (start > 0 && start != part->found.offset) {
            *part = (block){.shard = part->shard, .from = start, .until = part->until};
            TRY(measure(self, part, &owner->buffers[0]));
        }
        if (part->found.bytes > 0)
            owner->chunks[owner->chunk_count++] = part->found;
        self->stopped = part->overlong;
    }
    return GBT_OK;
}

/* Where this rank's share of a shard ends. */
static int64_t own_end(const cutter *self, int32_t which) {
    const input_part *part = self->owner;
    return min_i64(body_of(self, which)->end, which == part->end - 1 ? part->to : INT64_MAX);
}

/* About the bytes that are cut from this offset in the first shard. */
static int64_t own_bytes(const cutter *self, int64_t from) {
    int64_t bytes = 0;
    for (int32_t which = self->owner->first; which < self->owner->end; which++, from = 0)
        bytes += max_i64(own_end(self, which) - from, 0);
    return bytes;
}

/* Cuts the part afresh, from this offset in its first shard. */
static gbt_status cut_from(cutter *self, int64_t from, bool guessed) {
    input_part *owner = self->owner;
    int64_t blocks = owner->chunk_count = 0;
    self->stopped = false;
    meter_start(&owner->progress, GBT_SCANNING, own_bytes(self, from));
    for (int32_t which = owner->first; which < owner->end; which++, from = 0) {
        const int64_t body = body_of(self, which)->start.offset, end = own_end(self, which);
        guessed &= from > body;
        for (from = max_i64(from, body); from < end; from += owner->chunk_bytes, guessed = true) {
            TRY(RESERVE(self->wave, self->wave_room, blocks + 1));
            self->wave[blocks++] = (block){.shard = which,
                                           .from = from,
                                           .until = min_i64(from + owner->chunk_bytes, end),
                                           .guessed = guessed};
            if (blocks < WAVE_BLOCKS)
                continue;
            TRY(cut_wave(self, blocks));
            if (self->stopped)
                return GBT_OK;
            blocks = 0;
        }
    }
    return cut_wave(self, blocks);
}

/* What a rank tells the others of its chunks in its last shard. */
typedef struct progress {
    int64_t shard, end, lines;
    int64_t stopped, settled;
} progress;

static progress own_progress(const cutter *self, bool settled) {
    const input_part *owner = self->owner;
    const int32_t last = owner->end - 1;
    progress own = {last, reached(owner, last), 0, self->stopped, settled};
    for (int64_t i = owner->chunk_count; i-- > 0 && shard_of_line(owner->chunks[i].line) == last;)
        own.lines += owner->chunks[i].lines;
    return own;
}

/* Adds up the earlier ranks' progress in this one's first shard, and says if all are settled. */
static gbt_status exchange(const cutter *self, bool settled, progress *before) {
    communicator *cluster = self->owner->params->cluster;
    progress own = own_progress(self, settled);
    gathered all;
    gbt_status status = comm_gather_parts(cluster, &own, sizeof own, &all, READING_STEP);
    *before = (progress){.shard = self->owner->first, .settled = true};
    for (int32_t rank = 0; rank < worker_count(cluster) && status == GBT_OK; rank++) {
        const progress *other = (const progress *)all.bytes + rank;
        before->settled &= other->settled;
        if (rank >= worker_rank(cluster))
            continue;
        before->stopped |= other->stopped;
        if (other->shard == before->shard) {
            before->end = max_i64(before->end, other->end);
            before->lines += other->lines;
        }
    }
    gathered_free(&all);
    return status;
}

static bool follows(const cutter *self, const progress *before) {
    const input_part *owner = self->owner;
    const int32_t first = owner->first;
    if (before->stopped || owner->from == 0)
        return true;
    const int64_t start = max_i64(before->end, body_of(self, first)->start.offset);
    if (owner->chunk_count > 0 && shard_of_line(owner->chunks[0].line) == first)
        return owner->chunks[0].offset == start;
    return start >= own_end(self, first);
}

static void number_lines(const cutter *self, int64_t lines_before) {
    input_part *owner = self->owner;
    int32_t which = -1;
    int64_t line = 0;
    for (chunk *part = owner->chunks; part < owner->chunks + owner->chunk_count; part++) {
        if (shard_of_line(part->line) != which) {
            which = shard_of_line(part->line);
            line = body_of(self, which)->start.line;
            line += which == owner->first ? lines_before : 0;
        }
        part->line = line;
        line += part->lines;
    }
}

static gbt_status cut_and_settle(cutter *self) {
    input_part *owner = self->owner;
    TRY(parallel_try(owner->threads, owner->end - owner->first, find_rows, self));
    TRY(cut_from(self, owner->from, true));
    progress before;
    for (bool settled = false;;) {
        TRY(exchange(self, settled, &before));
        if (before.settled)
            break;
        settled = follows(self, &before);
        if (!settled)
            TRY(cut_from(self, before.end, false));
    }
    if (before.stopped)
        owner->chunk_count = 0;
    number_lines(self, before.lines);
    return GBT_OK;
}

gbt_status part_cut(input_part *self, const cut_rules *rules) {
    enum { LEAST_SLACK = 256 };
    if (self->chunks)
        return GBT_OK;
    int64_t line_bytes = (self->head.end - self->head.begin) / (count_line_ends(self->head) + 1);
    cutter state = {.owner = self,
                    .rules = rules,
                    .bodies = ALLOCATE(shard_rows, self->end - self->first),
                    .slack = min_i64(2 * line_bytes + LEAST_SLACK, self->chunk_bytes)};
    gbt_status status = RESERVE(self->chunks, state.capacity, 1);
    if (status == GBT_OK)
        status = state.bodies ? cut_and_settle(&state) : OUT_OF_MEMORY();
    memory_free(state.bodies);
    memory_free(state.wave);
    return status;
}
