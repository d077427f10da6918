/* A row source whose blocks are a file's chunks, parsed again on demand. */
#include "io/columns/columns.h"

typedef struct chunk_source {
    row_source base;
    reloader format;
    shard_set *shards;
    chunk *chunks;        /* [base.blocks] */
    int64_t *block_start; /* [base.blocks + 1] */
} chunk_source;

typedef struct thread_room {
    byte_buffer text;
    byte_buffer scratch;
} thread_room;

static void free_room(void *state) {
    thread_room *room = state;
    memory_free(room->text.bytes);
    memory_free(room->scratch.bytes);
    memory_free(room);
}

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const chunk_source *self = (const chunk_source *)source;
    const chunk *part = &self->chunks[block];
    const int32_t which = shard_of_line(part->line);
    if (!buffer->state) {
        buffer->state = ALLOCATE_ZEROED(thread_room, 1);
        buffer->free_state = free_room;
    }
    thread_room *room = buffer->state;
    if (!room)
        return OUT_OF_MEMORY();
    TRY(row_buffer_reserve(buffer, part->rows,
                           source->sparse ? part->marks : part->rows * self->format.features,
                           source->sparse));
    TRY(shards_read(self->shards, which, part->offset, part->bytes, &room->text));
    if (self->format.loops->checksum(room->text.bytes, part->bytes) != part->checksum)
        return shard_changed(&self->shards->items[which]);
    reload job = {.text = {room->text.bytes, room->text.bytes + part->bytes},
                  .part = part,
                  .rows = buffer,
                  .scratch = &room->scratch};
    TRY(self->format.parse(&self->format, &job));
    *rows = (feature_rows){part->rows, self->format.features, buffer->values,
                           source->sparse ? buffer->row_start : NULL,
                           source->sparse ? buffer->index : NULL};
    return job.intact ? GBT_OK : shard_changed(&self->shards->items[which]);
}

static void free_source(row_source *source) {
    chunk_source *self = (chunk_source *)source;
    fields_free(&self->format.fields);
    shards_free(self->shards);
    memory_free(self->chunks);
    memory_free(self->block_start);
    memory_free(self);
}

gbt_status chunk_source_attach(reading *self, reloader format) {
    chunk_source *made = ALLOCATE(chunk_source, 1);
    int64_t *start = ALLOCATE_ZEROED(int64_t, self->part.chunk_count + 1);
    if (!made || !start) {
        memory_free(made);
        memory_free(start);
        fields_free(&format.fields);
        return OUT_OF_MEMORY();
    }
    for (int64_t i = 0; i < self->part.chunk_count; i++)
        start[i + 1] = start[i] + self->part.chunks[i].rows;
    format.features = self->result->schema.features;
    format.loops = text_loops_for(self->params->cpu_level);
    *made = (chunk_source){.base = {.load = load,
                                    .free = free_source,
                                    .sparse = format.sparse,
                                    .blocks = self->part.chunk_count,
                                    .block_start = start},
                           .format = format,
                           .shards = self->file.shards,
                           .chunks = self->part.chunks,
                           .block_start = start};
    self->result->source = &made->base;
    self->file.shards->has_checksums = true;
    self->part.lent = true;
    return GBT_OK;
}
