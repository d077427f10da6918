/* Shows a table's features as the plain floats that they would be without knots. */
#include "data/knots.h"

typedef struct plain_source {
    row_source base;
    const table *whole;
} plain_source;

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const table *whole = ((const plain_source *)source)->whole;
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
        buffer->values[at] =
            knots_remove(feature_kind_of(&whole->schema, feature), buffer->values[at]);
    }
    return GBT_OK;
}

const table *table_without_knots(const table *whole, arena *memory) {
    if (!whole->schema.derives)
        return whole;
    table *plain = ARENA_ARRAY(memory, table, 1);
    plain_source *source = ARENA_ARRAY(memory, plain_source, 1);
    feature_kind *kinds = ARENA_ZEROED(memory, feature_kind, whole->schema.features);
    if (memory->failed)
        return NULL;
    *source = (plain_source){{.load = load, .sparse = table_is_sparse(whole)}, whole};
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
        if (is_categorical(&whole->schema, f))
            kinds[f] = whole->schema.kinds[f];
    *plain = *whole;
    plain->values = NULL, plain->row_start = NULL, plain->index = NULL, plain->source = base;
    plain->schema.kinds = kinds;
    plain->schema.derives = false;
    return memory->failed ? NULL : plain;
}
