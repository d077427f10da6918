/* Sketches a table's columns, as many at a time as suits its rows, and cuts them. */
#include "data/cuts.h"

typedef struct cutting {
    table_sketch sketch;
    table_cuts *result;
    int64_t capacity; /* of its features */
} cutting;

static gbt_status cut_column(void *context, int64_t column, int thread) {
    (void)thread;
    const cutting *self = context;
    table_cuts *cuts = self->result;
    return sketch_cut(&self->sketch.columns[column], cuts->rows,
                      &cuts->features[cuts->count - self->sketch.count + column]);
}

/* Of dense rows takes the `count` columns in `ids`, and of sparse rows all. */
static gbt_status cut_columns(cutting *self, const int32_t *ids, int32_t count) {
    table_sketch *sketch = &self->sketch;
    table_cuts *cuts = self->result;
    sketch_clear(sketch);
    TRY(sketch_add_columns(sketch, ids, count));
    TRY(sketch->request.note_rows ? sketch->request.note_rows(sketch) : sketch_rows(sketch));
    TRY(sketch_pool(sketch));
    TRY(RESERVE(cuts->features, self->capacity, cuts->count + sketch->count));
    for (int32_t c = 0; c < sketch->count; c++)
        cuts->features[cuts->count++] = (feature_cuts){0};
    return parallel_try(sketch->request.threads, sketch->count, cut_column, self);
}

/* Held rows cost nothing to revisit, so their samples stay in cache. Others are read again only if
 * the samples would outgrow both their bins and the memory that is allowed. */
static int64_t columns_at_once(const table *data, cut_request request) {
    enum { PER_THREAD = 16 };
    const int64_t ample_bytes = (int64_t)2 << 30;
    if (!data->source)
        return (int64_t)PER_THREAD * request.threads;
    const int64_t bins = 2 * table_own_rows(data) * data->schema.features;
    const int64_t budget = request.max_memory ? request.max_memory / 2 : max_i64(bins, ample_bytes);
    const int64_t sample =
        min_i64(data->rows, sample_size_for(request.max_bin) * (data->weights ? 2 : 1)) *
        SAMPLED_BYTES;
    return max_i64(1, budget / (sample + sample / 4 + 1));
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
    int32_t *ids = ALLOCATE(int32_t, features);
    if (!ids)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < features; f++)
        ids[f] = f;
    for (int64_t first = 0; status == GBT_OK && first < features; first += step)
        status = cut_columns(self, ids + first, (int32_t)min_i64(step, features - first));
    memory_free(ids);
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
        const gbt_status status = cuts->sparse ? cut_columns(&self, NULL, 0) : cut_dense(&self);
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
    for (int32_t f = 0; f < cuts->count; f++)
        memory_free(cuts->features[f].edges);
    memory_free(cuts->features);
    *cuts = (table_cuts){0};
}
