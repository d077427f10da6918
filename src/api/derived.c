/* Derives features from a caller's arrays: finds their knots, and shows a dataset as the schema of
 * a model or of a training set would have made it. */
#include "api/caller.h"
#include "data/binned.h"
#include "io/columns/reading.h"

gbt_status matrix_sample(const caller_matrix *self, int64_t position, const knot_search *search,
                         byte_buffer *sample) {
    const strided *cells = &self->cells;
    if (cells->where.on_gpu)
        return caller_sample_gpu(cells, position, search, sample);
    for (int64_t line = 0; line < (self->by_column ? cells->columns : cells->rows); line++) {
        if (!self->by_column && !knot_search_takes(search, position + line))
            continue;
        for (int32_t c = 0; !self->start.items && c < cells->columns; c++)
            knot_search_note(
                search, c, cell_at(cells, line * cells->row_step + c * cells->column_step), sample);
        for (int64_t at = self->start.items ? integer_at(self->start, line) : 0;
             self->start.items && at < integer_at(self->start, line + 1); at++) {
            const int64_t index = integer_at(self->index, at);
            if (!self->by_column || knot_search_takes(search, position + index))
                knot_search_note(search, (int32_t)(self->by_column ? line : index),
                                 cell_at(cells, at), sample);
        }
    }
    return GBT_OK;
}

gbt_status matrix_find_knots(const caller_matrix *self, const table *own, communicator *cluster,
                             schema *result) {
    int64_t before, rows = own->rows;
    TRY(share_rows_before(cluster, rows, &before));
    TRY(share_sums(cluster, &rows, 1));
    knot_search search = {.found = *result};
    byte_buffer sample = {0};
    gbt_status status = GBT_OK;
    while (status == GBT_OK && search.stage != KNOTS_SETTLED) {
        knot_search_aim(&search, rows, self && !self->start.items ? own->schema.features : 0);
        sample.size = 0;
        status = self ? matrix_sample(self, before, &search, &sample) : GBT_OK;
        if (status == GBT_OK)
            status = share_sample(cluster, &sample);
        if (status == GBT_OK)
            status = knot_search_judge(&search, &sample, result->features);
    }
    *result = search.found;
    column_list_free(&search.suspects);
    memory_free(sample.bytes);
    return status;
}

/* Whether the arrays' columns can be those that `like` derives its features from. */
static bool columns_fit(const table *own, const schema *like) {
    const schema *columns = &own->schema;
    if (table_is_sparse(own) ? columns->features > like->features
                             : columns->features != schema_inputs(like))
        return false;
    for (int32_t i = 0, f = 0; i < columns->features; i++, f = schema_next_input(like, f)) {
        if (columns->names.count && like->names.count &&
            strcmp(columns->names.items[i], like->names.items[f]) != 0)
            return false;
        if (is_categorical(columns, i) &&
            (!is_categorical(like, f) ||
             names_conflict(&columns->kinds[i].categories, &like->kinds[f].categories)))
            return false;
    }
    return true;
}

gbt_status dataset_view(const gbt_dataset *self, const schema *like, table_view *view) {
    const table *own = &self->table;
    *view = (table_view){.table = *own};
    if (schemas_derive_alike(&own->schema, like))
        return GBT_OK;
    if (!self->given && knots_include(&own->schema, like) && !table_bins_of(own)) {
        TRY(schema_copy(like, &view->like));
        const table *coarser = table_with_knots_of(own, &view->like, &view->memory);
        view->table = coarser ? *coarser : *own;
        return coarser ? GBT_OK : OUT_OF_MEMORY();
    }
    if (!self->given || !columns_fit(own, like))
        return GBT_OK; /* whoever uses the table says what doesn't fit */
    TRY(schema_copy(like, &view->like));
    table *made = &view->table;
    made->values = NULL, made->row_start = NULL, made->index = NULL, made->source = NULL;
    made->schema = view->like;
    made->schema.classes = own->schema.classes;
    caller_matrix given = *self->given;
    TRY(matrix_derive_by(&given, &view->like));
    TRY(matrix_source(&given, &view->source));
    made->source = view->source;
    return GBT_OK;
}

gbt_status dataset_view_to_train(const gbt_dataset *self, const model *earlier,
                                 communicator *cluster, table_view *view) {
    const table *own = &self->table;
    *view = (table_view){.table = *own};
    int64_t of_doubles = self->of_doubles;
    TRY(share_sums(cluster, &of_doubles, 1));
    if (of_doubles == 0 || (!earlier && worker_count(cluster) == 1))
        return !earlier || knots_include(&own->schema, &earlier->schema)
                   ? GBT_OK
                   : dataset_view(self, &earlier->schema, view);
    schema joint;
    gbt_status status = schema_copy(&own->schema, &joint);
    const schema plain = {.features = joint.features};
    if (status == GBT_OK)
        status = schema_take_derivations(&joint, &plain);
    if (status == GBT_OK && earlier)
        status = schema_take_derivations(&joint, &earlier->schema);
    if (status == GBT_OK)
        status = matrix_find_knots(self->given, own, cluster, &joint);
    if (status == GBT_OK)
        status = dataset_view(self, &joint, view);
    schema_free(&joint);
    return status;
}

void table_view_free(table_view *self) {
    if (self->source)
        self->source->free(self->source);
    schema_free(&self->like);
    arena_free(&self->memory);
}
