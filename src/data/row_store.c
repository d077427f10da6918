/* Gathers rows into blocks, and keeps each in memory or in a temporary file. */
#include "data/table.h"

#include <unistd.h>

/* Its bytes are the rows' offsets, the values and their indices; or if dense, the values alone. */
typedef struct stored_block {
    char *held; /* NULL if it is in the file */
    int64_t offset, bytes;
} stored_block;

typedef struct row_store {
    row_source base;
    int32_t width;
    int64_t room; /* bytes that may still be held */
    int descriptor;
    int64_t file_bytes;
    stored_block *blocks;
    int64_t *block_start;
    int64_t block_capacity, start_capacity;

    feature_rows open; /* the block that is being filled */
    row_buffer buffer; /* which holds it */
} row_store;

static gbt_status load(const row_source *base, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const row_store *self = (const row_store *)base;
    const stored_block *stored = &self->blocks[block];
    const void *bytes = stored->held;
    if (!bytes) {
        TRY(row_buffer_reserve(buffer, 0, stored->bytes / (int64_t)sizeof(float), false));
        TRY(scratch_read(self->descriptor, stored->offset, buffer->values, stored->bytes));
        bytes = buffer->values;
    }
    int64_t count = self->block_start[block + 1] - self->block_start[block];
    *rows = (feature_rows){count, self->width, bytes, NULL, NULL};
    if (base->sparse) {
        rows->row_start = bytes;
        rows->values = (const void *)(rows->row_start + count + 1);
        rows->index = (const void *)(rows->values + rows->row_start[count]);
    }
    return GBT_OK;
}

static void free_store(row_source *base) {
    row_store *self = (row_store *)base;
    for (int64_t b = 0; b < base->blocks; b++)
        memory_free(self->blocks[b].held);
    if (self->descriptor >= 0)
        (void)close(self->descriptor);
    row_buffer_free(&self->buffer);
    memory_free(self->blocks);
    memory_free(self->block_start);
    memory_free(self);
}

gbt_status row_store_create(bool sparse, int32_t width, int64_t most_held_bytes,
                            row_source **made) {
    row_store *self = ALLOCATE(row_store, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (row_store){.base = {.load = load, .free = free_store, .sparse = sparse},
                        .width = width,
                        .room = most_held_bytes,
                        .descriptor = -1};
    *made = &self->base;
    TRY(RESERVE(self->block_start, self->start_capacity, 1));
    self->block_start[0] = 0;
    self->base.block_start = self->block_start;
    return GBT_OK;
}

static gbt_status put(const row_store *self, stored_block *block, const void *from, int64_t bytes) {
    if (block->held)
        memcpy(block->held + block->bytes, from, (size_t)bytes);
    else
        TRY(scratch_write(self->descriptor, block->offset + block->bytes, from, bytes));
    block->bytes += bytes;
    return GBT_OK;
}

static gbt_status close_block(row_store *self) {
    row_source *base = &self->base;
    TRY(RESERVE(self->blocks, self->block_capacity, base->blocks + 1));
    TRY(RESERVE(self->block_start, self->start_capacity, base->blocks + 2));
    base->block_start = self->block_start;
    const int64_t values = row_offset(&self->open, self->open.count) * 4,
                  offsets = (self->open.count + 1) * 8;
    const int64_t bytes = base->sparse ? offsets + 2 * values : values;
    stored_block *block = &self->blocks[base->blocks];
    *block = (stored_block){.offset = self->file_bytes};
    if (bytes <= self->room) {
        if (!(block->held = ALLOCATE(char, bytes)))
            return OUT_OF_MEMORY();
        self->room -= bytes;
    } else {
        if (self->descriptor < 0)
            TRY(scratch_open(&self->descriptor));
        self->file_bytes += bytes;
    }
    self->block_start[base->blocks + 1] = self->block_start[base->blocks] + self->open.count;
    base->blocks++;
    self->open.count = 0;
    if (base->sparse)
        TRY(put(self, block, self->open.row_start, offsets));
    TRY(put(self, block, self->open.values, values));
    return base->sparse ? put(self, block, self->open.index, values) : GBT_OK;
}

gbt_status row_store_append(row_source *store, feature_rows rows) {
    row_store *self = (row_store *)store;
    feature_rows *open = &self->open;
    for (int64_t row = 0; row < rows.count; row++) {
        TRY(row_buffer_append(&self->buffer, open, rows_slice(rows, row, 1)));
        if (open->count >= BLOCK_VALUES || row_offset(open, open->count) >= BLOCK_VALUES)
            TRY(close_block(self));
    }
    return GBT_OK;
}

gbt_status row_store_finish(row_source *store) {
    row_store *self = (row_store *)store;
    gbt_status status = self->open.count > 0 ? close_block(self) : GBT_OK;
    row_buffer_free(&self->buffer);
    return status;
}
