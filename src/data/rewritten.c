/* A row source that changes the values of a table's blocks as they are loaded. */
#include "data/table.h"

typedef struct rewriting_source {
    row_source base;
    table whole; /* as it was */
    row_rewriter *rewrite;
    const void *context;
} rewriting_source;

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const rewriting_source *self = (const rewriting_source *)source;
    const table *whole = &self->whole;
    const int64_t *start = source->block_start + block;
    if (whole->source)
        TRY(whole->source->load(whole->source, block, buffer, rows));
    else
        *rows = rows_slice(table_rows(whole), start[0], start[1] - start[0]);
    return self->rewrite(self->context, buffer, rows);
}

gbt_status table_rewrite(table *self, row_rewriter *rewrite, const void *context, arena *memory) {
    rewriting_source *source = ARENA_ARRAY(memory, rewriting_source, 1);
    if (!source)
        return OUT_OF_MEMORY();
    *source = (rewriting_source){
        {.load = load, .sparse = table_is_sparse(self)}, *self, rewrite, context};
    row_source *base = &source->base;
    if (self->source) {
        base->blocks = self->source->blocks;
        base->block_start = self->source->block_start;
    } else {
        const feature_rows held = table_rows(self);
        const int64_t values = row_offset(&held, held.count) - row_offset(&held, 0);
        base->block_start = even_blocks(held.count, values + 1, memory, &base->blocks);
    }
    self->source = base;
    return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
}

gbt_status row_buffer_adopt(row_buffer *self, feature_rows *rows) {
    if (self->values && rows->values == self->values)
        return GBT_OK;
    const feature_rows in_place = *rows;
    rows->count = 0;
    return row_buffer_append(self, rows, in_place);
}
