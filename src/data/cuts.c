/* Sketches a table's columns, as many at a time as suits its rows, and cuts them. */
#include "data/cuts.h"

typedef struct cutting {
    table_sketch sketch;
    table_cuts *result;
} cutting;

static gbt_status cut_column(void *context, int64_t column, int thread) {
    (void)thread;
    const cutting *self = context;
    const gbt_status status = sketch_cut(&self->sketch.columns[column],
                                         &self->result->features[self->result->count + column]);
    sketch_free(&self->sketch.columns[column]);
    return status;
}

/* Moves the features' edges into one block, as a block for each may take far more than they do. */
static void pack_edges(feature_cuts *features, int32_t count, arena *memory) {
    int64_t bins = 0;
    for (int32_t f = 0; f < count; f++)
        bins += features[f].bins;
    float *next = ARENA_ARRAY(memory, float, bins);
    for (feature_cuts *feature = features; feature < features + count; feature++) {
        if (next && feature->bins > 0)
            memcpy(next, feature->edges, (size_t)feature->bins * sizeof *next);
        memory_free(feature->edges);
        feature->edges = next;
        next = next ? next + feature->bins : NULL;
    }
}

/* Ends the sketches that this worker has fed, and adds their cuts, for which there is room. */
static gbt_status cut_columns(cutting *self) {
    table_sketch *sketch = &self->sketch;
    table_cuts *cuts = self->result;
    TRY(sketch_pool(sketch));
    memset(cuts->features + cuts->count, 0, (size_t)sketch->count * sizeof(feature_cuts));
    const gbt_status status =
        parallel_try(sketch->request.threads, sketch->count, cut_column, self);
    pack_edges(cuts->features + cuts->count, sketch->count, &cuts->memory);
    cuts->count += sketch->count;
    sketch_clear(sketch);
    return status == GBT_OK && cuts->memory.failed ? OUT_OF_MEMORY() : status;
}

/* For exactly so many more, as doubling would cost a table of millions of features dearly. */
static gbt_status make_room(table_cuts *cuts, int32_t more) {
    feature_cuts *features = ALLOCATE(feature_cuts, (int64_t)cuts->count + more);
    if (!features)
        return OUT_OF_MEMORY();
    if (cuts->count > 0)
        memcpy(features, cuts->features, (size_t)cuts->count * sizeof *features);
    memory_free(cuts->features);
    cuts->features = features;
    return GBT_OK;
}

/* Held rows cost nothing to revisit, so their samples stay in cache. Others are read again only if
 * the samples would outgrow both their bins and the memory that is allowed. */
static int64_t columns_at_once(const table *data, cut_request request) {
    enum { PER_THREAD = 16 };
    const int64_t ample_bytes = (int64_t)2 << 30;
    const int64_t bins = 2 * table_own_rows(data) * data->schema.features;
    const int64_t budget = request.max_memory
                               ? request.max_memory / 2
                               : min_i64(max_i64(bins, ample_bytes), usable_memory() / 2);
    const int64_t sample =
        min_i64(data->rows, sample_size_for(request.max_bin) * (data->weights ? 2 : 1)) *
        SAMPLED_BYTES;
    const int64_t each = sample + sample / 4 + 8L * SKETCH_BYTES;
    /* A thread that cuts a column needs as much again. */
    const int64_t fitting = max_i64(budget / each - request.threads, budget / each / 2);
    return max_i64(1, min_i64(fitting, data->source ? INT32_MAX : PER_THREAD * request.threads));
}

static gbt_status cut_dense_columns(cutting *self, const int32_t *ids, int32_t count) {
    table_sketch *sketch = &self->sketch;
    TRY(sketch_add_columns(sketch, ids, count));
    TRY(sketch->request.note_rows ? sketch->request.note_rows(sketch) : sketch_rows(sketch));
    return cut_columns(self);
}

static gbt_status cut_dense(cutting *self) {
    const table *data = self->sketch.data;
    const cut_request request = self->sketch.request;
    int64_t step = columns_at_once(data, request);
    gathered steps;
    gbt_status status =
        comm_gather_parts(request.cluster, &step, sizeof step, &steps, "choosing the cuts");
    for (int32_t worker = 0; status == GBT_OK && worker < worker_count(request.cluster); worker++)
        step = min_i64(step, ((const int64_t *)steps.bytes)[worker]);
    gathered_free(&steps);
    TRY(status);
    const int32_t features = data->schema.features;
    TRY(make_room(self->result, features));
    int32_t *ids = ALLOCATE(int32_t, features);
    if (!ids)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < features; f++)
        ids[f] = f;
    for (int64_t first = 0; status == GBT_OK && first < features; first += step)
        status = cut_dense_columns(self, ids + first, (int32_t)min_i64(step, features - first));
    memory_free(ids);
    return status;
}

static gbt_status cut_sparse_pass(cutting *self, sparse_sketch *noted) {
    enum { BATCH_COLUMNS = 2048 };
    TRY(sparse_sketch_pass(noted));
    TRY(make_room(self->result, noted->count));
    for (int64_t first = 0; first < noted->count; first += BATCH_COLUMNS) {
        TRY(sketch_add_columns(&self->sketch, noted->ids + first,
                               (int32_t)min_i64(BATCH_COLUMNS, noted->count - first)));
        TRY(sparse_sketch_hand_over(noted, &self->sketch));
        TRY(cut_columns(self));
    }
    return GBT_OK;
}

/* One window can double the sketches, so they get half of what dense ones do. */
static gbt_status cut_sparse(cutting *self) {
    const int64_t limit = self->sketch.request.max_memory;
    sparse_sketch noted = {self->sketch, .budget = limit ? limit / 4 : usable_memory() / 2};
    gbt_status status = GBT_OK;
    while (status == GBT_OK && noted.end_id < INT32_MAX) {
        status = cut_sparse_pass(self, &noted);
        sparse_sketch_clear(&noted);
    }
    return status;
}

static row_weights weights_of(const table *data) {
    for (int64_t row = 1; data->weights && row < data->rows; row++)
        if (data->weights[row] != data->weights[0])
            return (row_weights){data->weights, (float)(total_weight(data) / (double)data->rows)};
    return (row_weights){0};
}

gbt_status cuts_build(const table *data, cut_request request, table_cuts *cuts) {
    *cuts = (table_cuts){
        .rows = data->rows, .sparse = table_is_sparse(data), .max_bin = request.max_bin};
    if (!table_has_weightless_rows(data)) {
        cutting self = {.sketch = {.data = data, .request = request}, .result = cuts};
        if (!request.ignores_weights)
            self.sketch.weights = weights_of(data);
        const gbt_status status = cuts->sparse ? cut_sparse(&self) : cut_dense(&self);
        sketch_clear(&self.sketch);
        return status;
    }
    uint8_t *marks = ALLOCATE(uint8_t, data->rows);
    if (!marks)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < data->rows; row++)
        marks[row] = data->weights[row] > 0;
    table weighty;
    gbt_status status = table_select(data, marks, true, &weighty);
    memory_free(marks);
    if (status == GBT_OK)
        status = cuts_build(&weighty, request, cuts);
    table_free(&weighty);
    return status;
}

void cuts_free(table_cuts *cuts) {
    arena_free(&cuts->memory);
    memory_free(cuts->features);
    *cuts = (table_cuts){0};
}
