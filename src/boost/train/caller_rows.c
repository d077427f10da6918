/* Converts between the caller's arrays and a backend's. */
#include "boost/train/trainer.h"

gbt_status check_training_rows(const training_run *run) {
    if (run->sets.held_out.rows > 0)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "valid_fraction hides which rows train, so their margins and gradients can't "
                    "be exchanged; give a validation set instead");
    return GBT_OK;
}

gbt_status check_gradients(const training_run *run, caller_gradients given) {
    TRY(check_training_rows(run));
    int64_t count = run->request->data->rows * run->outputs;
    for (int64_t at = 0; at < count; at++) {
        float g = given.gradients[at], h = given.hessians[at];
        if (isfinite(g) && isfinite(h) && h >= 0)
            continue;
        return FAIL(GBT_ERROR_DATA, "the %s of row %lld, output %lld is %s",
                    isfinite(g) ? "hessian" : "gradient", (long long)(at / run->outputs),
                    (long long)(at % run->outputs),
                    isfinite(g) && isfinite(h) ? "negative; raise it to at least 0" : "not finite");
    }
    return GBT_OK;
}

/* Steps through the caller's rows that a shard holds. */
typedef struct row_cursor {
    const float *weights; /* NULL if no row was left out */
    int64_t next;
} row_cursor;

static int64_t take_row(row_cursor *self) {
    while (self->weights && !(self->weights[self->next] > 0))
        self->next++;
    return self->next++;
}

static row_cursor cursor_at_shard(const rank *self, int32_t set) {
    const table *given = self->run->request->data;
    const shard *part = &self->job.loss.sets[set];
    const run_set *used = &self->run->sets.items[set];
    const int64_t first = part->first_row - used->table->rows_before;
    if (set > 0 || used->own.count == given->rows)
        return (row_cursor){NULL, first};
    row_cursor cursor = {given->weights, 0};
    for (int64_t row = 0; row < first; row++)
        take_row(&cursor);
    return cursor;
}

static gbt_status reserve_staging(rank *self) {
    int64_t rows = 0;
    for (int32_t set = 0; set < self->job.loss.set_count; set++)
        rows = max_i64(rows, self->job.loss.sets[set].rows.count);
    if (!self->staging)
        self->staging = ARENA_ARRAY(&self->memory, gradient, rows * self->run->outputs);
    return self->staging ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status fetch_margins(rank *self, void *context) {
    const caller_margins *wanted = context;
    const int32_t set = wanted->set;
    int64_t rows = self->job.loss.sets[set].rows.count, outputs = self->run->outputs;
    if (rows == 0)
        return GBT_OK;
    TRY(reserve_staging(self));
    float *staged = self->staging; /* [outputs][rows] */
    TRY(self->device->ops->read(self->device, staged, self->device->loss.sets[set].margins,
                                (size_t)(rows * outputs) * sizeof *staged));
    row_cursor cursor = cursor_at_shard(self, set);
    for (int64_t row = 0; row < rows; row++) {
        int64_t first = take_row(&cursor) * outputs;
        for (int64_t k = 0; k < outputs; k++)
            wanted->values[first + k] = staged[k * rows + row];
    }
    return GBT_OK;
}

gbt_status send_gradients(rank *self, caller_gradients given) {
    int64_t rows = self->job.loss.sets[0].rows.count, outputs = self->run->outputs;
    if (rows == 0)
        return GBT_OK;
    TRY(reserve_staging(self));
    gradient *staged = self->staging; /* [outputs][rows] */
    row_cursor cursor = cursor_at_shard(self, 0);
    for (int64_t row = 0; row < rows; row++) {
        int64_t first = take_row(&cursor) * outputs;
        for (int64_t k = 0; k < outputs; k++)
            staged[k * rows + row] =
                (gradient){given.gradients[first + k], given.hessians[first + k]};
    }
    return self->device->ops->write(self->device, self->device->loss.sets[0].gradients, staged,
                                    (size_t)(rows * outputs) * sizeof *staged);
}
