/* Shows a table's features as they would be with only some of their knots. */
#include "data/knots.h"

typedef struct coarser_source {
    row_source base;
    const table *whole;
    const schema *like;
} coarser_source;

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const coarser_source *self = (const coarser_source *)source;
    const table *whole = self->whole;
    const int64_t *start = source->block_start + block;
    if (whole->source)
        TRY(whole->source->load(whole->source, block, buffer, rows));
    else
        *rows = rows_slice(table_rows(whole), start[0], start[1] - start[0]);
    if (!buffer->values || rows->values != buffer->values) {
        const feature_rows in_place = *rows;
        rows->count = 0;
        TRY(row_buffer_append(buffer, rows, in_place));
    }
    for (int64_t at = row_offset(rows, 0); at < row_offset(rows, rows->count); at++) {
        const int32_t feature = rows->row_start ? rows->index[at] : (int32_t)(at % rows->width);
        const feature_kind *kind = feature_kind_of(&whole->schema, feature);
        if (kind->knot_count > 0)
            (void)schema_derive(self->like, feature, knots_threshold(kind, buffer->values[at]),
                                &buffer->values[at]);
    }
    return GBT_OK;
}

const table *table_with_knots_of(const table *whole, const schema *like, arena *memory) {
    if (!whole->schema.derives)
        return whole;
    table *coarser = ARENA_ARRAY(memory, table, 1);
    coarser_source *source = ARENA_ARRAY(memory, coarser_source, 1);
    feature_kind *kinds = ARENA_ZEROED(memory, feature_kind, whole->schema.features);
    if (memory->failed)
        return NULL;
    *source = (coarser_source){{.load = load, .sparse = table_is_sparse(whole)}, whole, like};
    row_source *base = &source->base;
    if (whole->source) {
        base->blocks = whole->source->blocks;
        base->block_start = whole->source->block_start;
    } else {
        const feature_rows held = table_rows(whole);
        base->block_start =
            even_blocks(held.count, row_offset(&held, held.count), memory, &base->blocks);
    }
    for (int32_t f = 0; f < whole->schema.features; f++)
        kinds[f] = *feature_kind_of(whole->schema.kinds[f].knot_count ? like : &whole->schema, f);
    *coarser = *whole;
    coarser->values = NULL, coarser->row_start = NULL, coarser->index = NULL,
    coarser->source = base;
    coarser->schema.kinds = kinds;
    coarser->schema.derives = like->derives;
    return memory->failed ? NULL : coarser;
}
