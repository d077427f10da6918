/* A row source that changes the values of a table's blocks as they are loaded. */
#include "data/table.h"

typedef struct rewriting_source {
    row_source base;
    table whole;           /* as it was */
    row_rewriter *rewrite; /* or else: */
    row_remaker *remake;
    const void *context;
} rewriting_source;

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const rewriting_source *self = (const rewriting_source *)source;
    const int64_t *starts = source->block_start;
    if (self->rewrite) {
        TRY(table_load_block(&self->whole, starts, block, buffer, rows));
        return self->rewrite(self->context, buffer, rows);
    }
    feature_rows given;
    TRY(table_load_aside(&self->whole, starts, block, buffer, &given));
    return self->remake(self->context, starts[block], given, buffer, rows);
}

static gbt_status attach(table *self, rewriting_source way, arena *memory) {
    rewriting_source *source = ARENA_ARRAY(memory, rewriting_source, 1);
    if (!source)
        return OUT_OF_MEMORY();
    *source = way;
    source->whole = *self;
    source->base = (row_source){.load = load, .sparse = table_is_sparse(self)};
    source->base.block_start = table_blocks(self, memory, &source->base.blocks);
    self->source = &source->base;
    return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
}

gbt_status table_rewrite(table *self, row_rewriter *rewrite, const void *context, arena *memory) {
    return attach(self, (rewriting_source){.rewrite = rewrite, .context = context}, memory);
}

gbt_status table_remake(table *self, row_remaker *remake, const void *context, arena *memory) {
    return attach(self, (rewriting_source){.remake = remake, .context = context}, memory);
}

gbt_status row_buffer_adopt(row_buffer *self, feature_rows *rows) {
    if (self->values && rows->values == self->values)
        return GBT_OK;
    const feature_rows in_place = *rows;
    rows->count = 0;
    return row_buffer_append(self, rows, in_place);
}
