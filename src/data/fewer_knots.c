/* Shows a table's features as they would be with only some of their knots. */
#include "data/knots.h"

typedef struct coarsening {
    const schema *own, *like;
} coarsening;

static gbt_status coarsen_rows(const void *context, row_buffer *buffer, feature_rows *rows) {
    const coarsening *self = context;
    TRY(row_buffer_adopt(buffer, rows));
    for (int64_t at = row_offset(rows, 0); at < row_offset(rows, rows->count); at++) {
        const int32_t feature = rows->row_start ? rows->index[at] : (int32_t)(at % rows->width);
        const feature_kind *kind = feature_kind_of(self->own, feature);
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
    coarsening *schemas = ARENA_ARRAY(memory, coarsening, 1);
    feature_kind *kinds = ARENA_ZEROED(memory, feature_kind, whole->schema.features);
    if (memory->failed)
        return NULL;
    *schemas = (coarsening){&whole->schema, like};
    for (int32_t f = 0; f < whole->schema.features; f++)
        kinds[f] = *feature_kind_of(whole->schema.kinds[f].knot_count ? like : &whole->schema, f);
    *coarser = *whole;
    coarser->schema.kinds = kinds;
    coarser->schema.derives = like->derives;
    return table_rewrite(coarser, coarsen_rows, schemas, memory) == GBT_OK ? coarser : NULL;
}
