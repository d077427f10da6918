/* The public function that makes a dataset of a caller's batches. */
#include "api/caller.h"

typedef struct batching {
    table *result;
    int64_t most_held_bytes;
    gbt_arrays first; /* the first batch that has rows; its pointers are only tested for NULL */
    byte_buffer labels, weights, margins, query_sizes;
    int64_t queries;
    byte_buffer sample; /* of the cells of doubles, in the rows that `search` takes */
    knot_search search;
} batching;

static gbt_status store_window(void *context, int64_t first, feature_rows rows) {
    table *result = context;
    TRY(columns_check_codes(&result->schema, first, rows));
    return row_store_append(result->source, rows);
}

static bool are_same_kinds(const schema *a, const schema *b) {
    for (int32_t f = 0; f < a->features; f++)
        if (is_categorical(a, f) != is_categorical(b, f))
            return false;
    return true;
}

/* What `batch`, whose columns are `own`, has unlike the first, or NULL. */
static const char *difference(const batching *self, const gbt_arrays *batch, const schema *own,
                              bool sparse) {
    const gbt_arrays *first = &self->first;
    const schema *columns = &self->result->schema;
    if (own->features != columns->features)
        return "number of columns";
    if (sparse != self->result->source->sparse)
        return "kind, dense or sparse,";
    if ((batch->names && !columns->names.items) || names_conflict(&own->names, &columns->names))
        return "names";
    if (own->kinds && !are_same_kinds(own, columns))
        return "categorical columns";
    if (batch->features.rows == 0 || first->features.rows == 0)
        return NULL;
    if (!batch->labels != !first->labels || batch->label_columns != first->label_columns)
        return "label columns";
    if (!batch->base_margins != !first->base_margins ||
        batch->margin_columns != first->margin_columns)
        return "margin columns";
    if (!batch->weights != !first->weights)
        return "use of weights";
    return !batch->query_count != !first->query_count ? "use of queries" : NULL;
}

static gbt_status check_like_first(batching *self, const gbt_arrays *batch, bool sparse) {
    table *result = self->result;
    if (!result->source) {
        TRY(columns_copy(batch, &result->schema));
        return row_store_create(sparse, result->schema.features, self->most_held_bytes,
                                &result->source);
    }
    schema own = {0};
    gbt_status status = columns_copy(batch, &own);
    const char *unlike = status == GBT_OK ? difference(self, batch, &own, sparse) : NULL;
    schema_free(&own);
    return unlike ? FAIL(GBT_ERROR_DATA, "its %s must be as in the first batch", unlike) : status;
}

static void keep(byte_buffer *all, const void *items, int64_t count, size_t size) {
    if (items)
        put_items(all, items, count, size);
}

/* Nobody knows how many rows will follow, so the sample thins out as they come. */
static gbt_status sample_batch(batching *self, const caller_matrix *features) {
    knot_search *search = &self->search;
    const int64_t before = self->result->rows, rows = features->cells.rows, taken = search->taken;
    knot_search_aim(search, before + rows, features->start.items ? 0 : features->cells.columns);
    search->taken = taken + search->taken * rows / max_i64(before + rows, 1);
    return matrix_sample(features, before, search, &self->sample);
}

/* The batches were kept as floats, so it is too late for knots. */
static gbt_status refuse_merged(batching *self) {
    const schema *found = &self->search.found;
    self->search.stage = KNOTS_SAMPLING;
    TRY(knot_search_judge(&self->search, &self->sample, self->result->schema.features));
    for (int32_t f = 0; found->derives; f++)
        if (found->kinds[f].knot_count > 0)
            return FAIL(GBT_ERROR_DATA,
                        "column %d has numbers near %.17g that 32-bit floats can't tell apart; "
                        "subtract a constant from them, or give an Arrow stream or one matrix",
                        f, found->kinds[f].knots[0]);
    return GBT_OK;
}

static gbt_status add_batch(batching *self, gbt_arrays *batch, caller_memory *memory) {
    caller_matrix features;
    TRY(matrix_check(&batch->features, memory, &features));
    TRY(row_facts_fetch(batch, memory));
    TRY(check_like_first(self, batch, features.start.items));
    if (features.cells.doubles)
        TRY(sample_batch(self, &features));
    TRY(matrix_windows(&features, store_window, self->result));
    const int64_t rows = batch->features.rows;
    if (self->first.features.rows == 0)
        self->first = *batch;
    keep(&self->labels, batch->labels, rows * batch->label_columns, sizeof(float));
    keep(&self->weights, batch->weights, rows, sizeof(float));
    keep(&self->margins, batch->base_margins, rows * batch->margin_columns, sizeof(float));
    keep(&self->query_sizes, batch->query_sizes, batch->query_count, sizeof(int64_t));
    self->queries += batch->query_count;
    self->result->rows += rows;
    return GBT_OK;
}

static gbt_status finish(batching *self) {
    if (!self->result->source)
        return FAIL(GBT_ERROR_DATA, "there was no batch; give at least one, even of no rows");
    TRY(refuse_merged(self));
    TRY(row_store_finish(self->result->source));
    if (self->labels.status || self->weights.status || self->margins.status ||
        self->query_sizes.status)
        return OUT_OF_MEMORY();
    gbt_arrays all = self->first;
    if (self->result->rows > 0) {
        all.labels = (const void *)self->labels.bytes;
        all.weights = (const void *)self->weights.bytes;
        all.base_margins = (const void *)self->margins.bytes;
        all.query_sizes = (const void *)self->query_sizes.bytes;
        all.query_count = self->queries;
    }
    return row_facts_copy(&all, self->result);
}

/* The callback runs in the caller's floating-point mode. */
static gbt_status read_batches(batching *self, gbt_next_batch *next, void *context) {
    for (long long number = 0;; number++) {
        gbt_arrays batch = {0};
        bool done = false;
        gbt_status status = next(context, &batch, &done);
        if (status != GBT_OK)
            return FAIL(status, "the callback failed to give batch %lld", number);
        if (done)
            return IN_DEFAULT_MODE(finish(self));
        caller_memory memory = caller_memory_of(&batch.features);
        status = IN_DEFAULT_MODE(add_batch(self, &batch, &memory));
        arena_free(&memory.copies);
        if (status != GBT_OK)
            return FAIL(status, "batch %lld: %s", number, failure_message());
    }
}

gbt_status gbt_dataset_from_batches(gbt_next_batch *next, void *context, const gbt_params *options,
                                    gbt_dataset **dataset) {
    enum { MOST_HELD_BYTES = 256 << 20 };
    CLEAR_RESULT(dataset);
    NOT_NULL(next);
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    const int64_t limit = settings_of(options)->max_memory;
    batching self = {.result = &made->table,
                     .most_held_bytes =
                         limit ? min_i64(limit / 8, MOST_HELD_BYTES) : MOST_HELD_BYTES};
    gbt_status status = read_batches(&self, next, context);
    memory_free(self.sample.bytes);
    knot_search_free(&self.search);
    memory_free(self.labels.bytes);
    memory_free(self.weights.bytes);
    memory_free(self.margins.bytes);
    memory_free(self.query_sizes.bytes);
    return deliver_dataset(status, made, dataset);
}
