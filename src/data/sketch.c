/* Takes dense rows to their columns' sketches, a window at a time, and pools the sketches of all
 * workers.
 */
#include "data/cuts.h"

enum {
    GROUP_WIDTH = 16, /* dense columns taken together: one cache line of a row */
    SCAN_ROWS = 256,
};

column_sketch *sketch_find_column(const table_sketch *self, int32_t id) {
    int32_t at = 0;
    for (int32_t count = self->count; count > 1; count -= count / 2)
        at += self->columns[at + count / 2].id <= id ? count / 2 : 0;
    return self->count > 0 && self->columns[at].id == id ? &self->columns[at] : NULL;
}

gbt_status sketch_add_columns(table_sketch *self, const int32_t *ids, int32_t count) {
    int32_t total = self->count;
    for (int32_t i = 0; i < count; i++)
        total += !sketch_find_column(self, ids[i]);
    if (total == self->count)
        return GBT_OK;
    column_sketch *merged = ALLOCATE(column_sketch, total);
    if (!merged)
        return OUT_OF_MEMORY();
    for (int32_t at = 0, old = 0, added = 0; at < total; at++) {
        if (old < self->count && (added == count || self->columns[old].id <= ids[added]))
            merged[at] = self->columns[old++];
        else
            merged[at] =
                (column_sketch){.id = ids[added],
                                .max_bin = self->request.max_bin,
                                .rows = self->data->rows,
                                .weights = &self->weights,
                                .categorical = is_categorical(&self->data->schema, ids[added])};
        added += added < count && merged[at].id == ids[added];
    }
    memory_free(self->columns);
    self->columns = merged;
    self->count = total;
    return GBT_OK;
}

typedef struct window {
    table_sketch *owner;
    feature_rows rows;
    int64_t first_row; /* in the whole table */
    int32_t group_width;
} window;

/* Notes up to SCAN_ROWS of the window's rows, from `first` on, in `width` neighbouring columns. */
static gbt_status note_group(const window *self, column_sketch *columns, int32_t width,
                             int64_t first) {
    const int64_t stride = self->rows.width, count = min_i64(SCAN_ROWS, self->rows.count - first);
    const float *values = self->rows.values + first * stride + columns->id;
    uint32_t rows[SCAN_ROWS];
    int32_t drawn[SCAN_ROWS] = {0}, size = 0, bar = 0;
    for (int32_t c = 0; c < width; c++)
        bar = max_i32(bar, columns[c].bar);
    for (int32_t i = 0; i < count; i++) {
        rows[size] = (uint32_t)(self->first_row + first + i);
        drawn[size] = i;
        size += sample_key_of(self->owner->weights, rows[size]) < bar;
    }
    for (int32_t c = 0; c < width; c++) {
        float sample[SCAN_ROWS];
        for (int32_t i = 0; i < size; i++)
            sample[i] = values[drawn[i] * stride + c];
        TRY(sketch_count(&columns[c], values + c, stride, (int32_t)count));
        TRY(sketch_sample(&columns[c], sample, rows, size));
    }
    return GBT_OK;
}

static gbt_status sketch_group(void *context, int64_t task, int thread) {
    (void)thread;
    const window *self = context;
    const int32_t skipped = (int32_t)task * self->group_width;
    const int32_t width = min_i32(self->group_width, self->owner->count - skipped);
    column_sketch *columns = self->owner->columns + skipped;
    const float *values = self->rows.values + columns->id;
    int64_t present[GROUP_WIDTH] = {0};
    for (int64_t row = 0; row < self->rows.count; row++)
        for (int32_t c = 0; c < width; c++)
            present[c] += !isnan(values[row * self->rows.width + c]);
    for (int32_t c = 0; c < width; c++)
        TRY(sketch_expect(&columns[c], columns[c].present + present[c]));
    for (int64_t first = 0; first < self->rows.count; first += SCAN_ROWS)
        TRY(note_group(self, columns, width, first));
    return GBT_OK;
}

static gbt_status sketch_window(void *context, int64_t first, feature_rows rows) {
    table_sketch *owner = context;
    const int threads = owner->request.threads;
    window self = {owner, rows, owner->data->rows_before + first,
                   min_i32(GROUP_WIDTH, (int32_t)divide_up(owner->count, threads))};
    return parallel_try(threads, divide_up(owner->count, self.group_width), sketch_group, &self);
}

gbt_status sketch_rows(table_sketch *self) {
    return table_windows(self->data, 0, table_own_rows(self->data), self->request.threads,
                         sketch_window, self);
}

void sketch_clear(table_sketch *self) {
    for (int32_t c = 0; c < self->count; c++)
        sketch_free(&self->columns[c]);
    memory_free(self->columns);
    self->columns = NULL;
    self->count = 0;
}

/* The counts travel before the samples, so that those can be thinned first. */
static void put_count(column_sketch *column, byte_buffer *out) {
    put_number(out, column->present);
}

static gbt_status take_counts(table_sketch *self, byte_reader *in) {
    for (column_sketch *column = self->columns; column < self->columns + self->count; column++)
        TRY(sketch_expect(column, column->present + take_number(in, 0, column->rows)));
    return GBT_OK;
}

static gbt_status take_sketches(table_sketch *self, byte_reader *in) {
    for (int32_t c = 0; c < self->count; c++)
        TRY(sketch_take(&self->columns[c], in));
    return GBT_OK;
}

/* Every host puts something of each column, and takes what each of the others put. */
static gbt_status exchange(table_sketch *self, void (*put)(column_sketch *, byte_buffer *),
                           gbt_status (*take)(table_sketch *, byte_reader *)) {
    communicator *cluster = self->request.cluster;
    byte_buffer mine = {0};
    gathered all = {0};
    for (int32_t c = 0; c < self->count; c++)
        put(&self->columns[c], &mine);
    gbt_status status =
        mine.status ? OUT_OF_MEMORY()
                    : comm_gather_parts(cluster, mine.bytes, mine.size, &all, "choosing the cuts");
    memory_free(mine.bytes);
    for (int32_t host = 0; status == GBT_OK && host < comm_size(cluster); host++)
        if (host != comm_rank(cluster))
            status = take(self, &(byte_reader){.at = all.bytes + all.start[host],
                                               .end = all.bytes + all.start[host + 1]});
    gathered_free(&all);
    return status;
}

gbt_status sketch_pool(table_sketch *self) {
    if (worker_count(self->request.cluster) == 1)
        return GBT_OK;
    TRY(exchange(self, put_count, take_counts));
    return exchange(self, sketch_put, take_sketches);
}
