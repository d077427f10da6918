/* Turns windows of sparse rows into columns, and notes as many columns as fit a budget. */
#include "data/cuts.h"

#include "data/columns.h"

enum {
    COMMON_VALUES = 64, /* in one window; listing so many takes more than a sketch */
    RUN_VALUES = 256,   /* that a sketch is offered at once */
    TASK_COLUMNS = 64,
};

typedef struct rare_value {
    int32_t id;
    float value;
    uint32_t row; /* in the whole table */
} rare_value;

typedef struct rare_run {
    rare_value *items; /* [count], by ascending id */
    int64_t count;
} rare_run;

/* How many of the run's values have an id below `id`. */
static int64_t values_below(const rare_run *run, int32_t id) {
    int64_t low = 0;
    for (int64_t high = run->count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (run->items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int32_t ids_below(const int32_t *ids, int32_t count, int32_t id) {
    return count > 0 && ids[0] < id ? last_at_most_i32(ids, count, id - 1) + 1 : 0;
}

/* Merges in `more`, which ascend too. */
static gbt_status add_ids(sparse_sketch *self, const int32_t *more, int32_t count) {
    int32_t *merged = ALLOCATE(int32_t, (int64_t)self->count + count), total = 0;
    if (!merged)
        return OUT_OF_MEMORY();
    for (int32_t old = 0, added = 0; old < self->count || added < count; total++) {
        const int32_t known = old < self->count ? self->ids[old] : INT32_MAX;
        const int32_t next = added < count ? more[added] : INT32_MAX;
        merged[total] = min_i32(known, next);
        old += known <= next;
        added += next <= known;
    }
    memory_free(self->ids);
    self->ids = merged;
    self->count = total;
    return GBT_OK;
}

static gbt_status note_values(column_sketch *column, const float *values, const uint32_t *rows,
                              int64_t count) {
    TRY(sketch_expect(column, column->present + count));
    for (int64_t at = 0; at < count; at += RUN_VALUES) {
        const int32_t run = (int32_t)min_i64(RUN_VALUES, count - at);
        TRY(sketch_count(column, values + at, 1, run));
        TRY(sketch_sample(column, values + at, rows + at, run));
    }
    return GBT_OK;
}

/* The entries that are in the pass's range and aren't missing, column after column. */
typedef struct window {
    sparse_sketch *owner;
    feature_rows rows;
    int64_t first_row; /* in the whole table */
    feature_index used;
    int32_t first, end; /* the positions among those that are in the range */
    int64_t chunks;     /* of rows, that are turned side by side */
    int64_t *ends; /* [chunks][used.count]: counts, then starts, and at last each chunk's end in
                      each column */
    float *values;
    uint32_t *value_rows;
    arena memory;
} window;

/* Only counts, until there is room for the values. */
static void turn_rows(void *context, int64_t chunk, int thread) {
    (void)thread;
    const window self = *(const window *)context;
    const feature_rows rows = self.rows;
    const uint32_t first_id = (uint32_t)self.owner->first_id;
    const uint32_t ids = (uint32_t)self.owner->end_id - first_id;
    int64_t *next = self.ends + chunk * self.used.count;
    const int64_t end = share_start(rows.count, self.chunks, chunk + 1);
    for (int64_t row = share_start(rows.count, self.chunks, chunk); row < end; row++) {
        for (int64_t e = rows.row_start[row], stop = rows.row_start[row + 1]; e < stop; e++) {
            if (isnan(rows.values[e]) || (uint32_t)rows.index[e] - first_id >= ids)
                continue;
            const int64_t at = next[feature_position(&self.used, rows.index[e])]++;
            if (self.values) {
                self.values[at] = rows.values[e];
                self.value_rows[at] = (uint32_t)(self.first_row + row);
            }
        }
    }
}

static gbt_status turn_window(window *self) {
    const int threads = self->owner->common.request.threads;
    const int64_t first = self->rows.row_start[0];
    const int64_t entries = self->rows.row_start[self->rows.count] - first;
    TRY(feature_index_build(&self->used, self->rows.index + first, entries));
    self->first = ids_below(self->used.ids, self->used.count, self->owner->first_id);
    self->end = ids_below(self->used.ids, self->used.count, self->owner->end_id);
    self->chunks = min_i64(threads, 1 + entries / 16 / max_i32(self->used.count, 1));
    self->ends = ARENA_ZEROED(&self->memory, int64_t, self->chunks * self->used.count);
    if (!self->ends)
        return OUT_OF_MEMORY();
    parallel_for(threads, self->chunks, turn_rows, self);
    column_starts(self->ends, self->chunks, self->used.count);
    self->values = ARENA_ARRAY(&self->memory, float, entries);
    self->value_rows = ARENA_ARRAY(&self->memory, uint32_t, entries);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    parallel_for(threads, self->chunks, turn_rows, self);
    return GBT_OK;
}

/* Of the values of the column at `position`, or the end of them all. */
static int64_t column_start(const window *self, int32_t position) {
    return position ? self->ends[(self->chunks - 1) * self->used.count + position - 1] : 0;
}

static int64_t column_length(const window *self, int32_t position) {
    return column_start(self, position + 1) - column_start(self, position);
}

static gbt_status start_common_columns(window *self) {
    int32_t *ids =
        ARENA_ARRAY(&self->memory, int32_t, column_start(self, self->end) / COMMON_VALUES);
    int32_t count = 0;
    if (!ids)
        return OUT_OF_MEMORY();
    for (int32_t position = self->first; position < self->end; position++)
        if (column_length(self, position) >= COMMON_VALUES)
            ids[count++] = self->used.ids[position];
    return sketch_add_columns(&self->owner->common, ids, count);
}

static gbt_status note_common_column(void *context, int64_t index, int thread) {
    (void)thread;
    const window *self = context;
    column_sketch *column = &self->owner->common.columns[index];
    const int32_t position = feature_position(&self->used, column->id);
    if (position < 0)
        return GBT_OK;
    const int64_t start = column_start(self, position);
    return note_values(column, self->values + start, self->value_rows + start,
                       column_length(self, position));
}

/* Counts the values of the columns that have no sketch, and lists them unless `items` is NULL. */
static int64_t list_rare_values(const window *self, rare_value *items) {
    const table_sketch *common = &self->owner->common;
    int64_t count = 0;
    for (int32_t position = self->first, next = 0; position < self->end; position++) {
        const int32_t id = self->used.ids[position];
        while (next < common->count && common->columns[next].id < id)
            next++;
        if (next < common->count && common->columns[next].id == id)
            continue;
        const int64_t start = column_start(self, position), length = column_length(self, position);
        for (int64_t i = 0; items && i < length; i++)
            items[count + i] =
                (rare_value){id, self->values[start + i], self->value_rows[start + i]};
        count += length;
    }
    return count;
}

static gbt_status note_window(window *self) {
    sparse_sketch *owner = self->owner;
    TRY(turn_window(self));
    if (self->first == self->end)
        return GBT_OK;
    TRY(add_ids(owner, self->used.ids + self->first, self->end - self->first));
    TRY(start_common_columns(self));
    TRY(parallel_try(owner->common.request.threads, owner->common.count, note_common_column, self));
    TRY(RESERVE(owner->runs, owner->run_room, owner->run_count + 1));
    rare_value *items = ALLOCATE(rare_value, list_rare_values(self, NULL));
    if (!items)
        return OUT_OF_MEMORY();
    owner->runs[owner->run_count++] = (rare_run){items, list_rare_values(self, items)};
    return GBT_OK;
}

/* What the columns with an id below `id` take. */
static int64_t bytes_below(const sparse_sketch *self, int32_t id) {
    int64_t bytes = ids_below(self->ids, self->count, id) * (int64_t)sizeof *self->ids;
    for (int32_t c = 0; c < self->common.count && self->common.columns[c].id < id; c++)
        bytes += sketch_bytes(&self->common.columns[c]);
    for (const rare_run *run = self->runs; run < self->runs + self->run_count; run++)
        bytes += values_below(run, id) * (int64_t)sizeof(rare_value);
    return bytes;
}

/* Leaves the columns from `id` on to a later pass. */
static gbt_status end_range_at(sparse_sketch *self, int32_t id) {
    table_sketch *common = &self->common;
    self->end_id = id;
    self->count = ids_below(self->ids, self->count, id);
    while (common->count > 0 && common->columns[common->count - 1].id >= id)
        sketch_free(&common->columns[--common->count]);
    for (rare_run *run = self->runs; run < self->runs + self->run_count; run++) {
        const int64_t count = values_below(run, id);
        if (count == run->count)
            continue;
        rare_value *kept = memory_copy(run->items, count, sizeof *kept);
        if (!kept)
            return OUT_OF_MEMORY();
        memory_free(run->items);
        *run = (rare_run){kept, count};
    }
    return GBT_OK;
}

/* Columns that outgrow the budget are cut back to three quarters of it, but never to none. */
static gbt_status keep_to_budget(sparse_sketch *self) {
    if (self->count < 2 || bytes_below(self, self->end_id) <= self->budget)
        return GBT_OK;
    int32_t kept = 1;
    for (int32_t most = self->count - 1; kept < most;) {
        const int32_t tried = most - (most - kept) / 2;
        if (bytes_below(self, self->ids[tried]) <= self->budget / 4 * 3)
            kept = tried;
        else
            most = tried - 1;
    }
    return end_range_at(self, self->ids[kept]);
}

static gbt_status note_rows(void *context, int64_t first, feature_rows rows) {
    sparse_sketch *self = context;
    window turned = {self, rows, .first_row = self->common.data->rows_before + first};
    const gbt_status status = note_window(&turned);
    feature_index_free(&turned.used);
    arena_free(&turned.memory);
    return status == GBT_OK ? keep_to_budget(self) : status;
}

/* Gives every worker the shortest of their ranges, and the ids that any has in it. */
static gbt_status agree_on_columns(sparse_sketch *self) {
    static const char step[] = "choosing the cuts";
    communicator *cluster = self->common.request.cluster;
    int32_t end_id = self->end_id;
    gathered all;
    gbt_status status = comm_gather_parts(cluster, &end_id, sizeof end_id, &all, step);
    for (int32_t worker = 0; status == GBT_OK && worker < comm_size(cluster); worker++)
        end_id = min_i32(end_id, ((const int32_t *)all.bytes)[worker]);
    gathered_free(&all);
    TRY(status);
    TRY(end_range_at(self, end_id));
    status =
        comm_gather_parts(cluster, self->ids, self->count * (int64_t)sizeof *self->ids, &all, step);
    for (int32_t worker = 0; status == GBT_OK && worker < comm_size(cluster); worker++)
        status =
            add_ids(self, (const int32_t *)(all.bytes + all.start[worker]),
                    (int32_t)((all.start[worker + 1] - all.start[worker]) / sizeof *self->ids));
    gathered_free(&all);
    return status;
}

gbt_status sparse_sketch_pass(sparse_sketch *self) {
    const table_sketch *common = &self->common;
    self->first_id = self->end_id;
    self->end_id = INT32_MAX;
    TRY(table_windows(common->data, 0, table_own_rows(common->data), common->request.threads,
                      note_rows, self));
    return worker_count(common->request.cluster) > 1 ? agree_on_columns(self) : GBT_OK;
}

typedef struct handing {
    const sparse_sketch *from;
    table_sketch *batch;
} handing;

static gbt_status note_rare_values(void *context, int64_t task, int thread) {
    (void)thread;
    const handing *self = context;
    column_sketch *first = self->batch->columns + task * TASK_COLUMNS;
    const column_sketch *end =
        self->batch->columns + min_i64((task + 1) * TASK_COLUMNS, self->batch->count);
    for (const rare_run *run = self->from->runs; run < self->from->runs + self->from->run_count;
         run++) {
        int64_t at = values_below(run, first->id);
        for (column_sketch *column = first; column < end; column++) {
            float values[COMMON_VALUES];
            uint32_t rows[COMMON_VALUES];
            int32_t count = 0;
            for (; at < run->count && run->items[at].id == column->id; at++, count++) {
                values[count] = run->items[at].value;
                rows[count] = run->items[at].row;
            }
            if (count > 0)
                TRY(note_values(column, values, rows, count));
        }
    }
    return GBT_OK;
}

gbt_status sparse_sketch_hand_over(sparse_sketch *self, table_sketch *batch) {
    for (column_sketch *column = batch->columns; column < batch->columns + batch->count; column++) {
        column_sketch *begun = sketch_find_column(&self->common, column->id);
        if (!begun)
            continue;
        *column = *begun;
        *begun = (column_sketch){.id = column->id};
    }
    return parallel_try(batch->request.threads, divide_up(batch->count, TASK_COLUMNS),
                        note_rare_values, &(handing){self, batch});
}

void sparse_sketch_clear(sparse_sketch *self) {
    sketch_clear(&self->common);
    memory_free(self->ids);
    for (int64_t r = 0; r < self->run_count; r++)
        memory_free(self->runs[r].items);
    memory_free(self->runs);
    *self = (sparse_sketch){self->common, self->budget, .end_id = self->end_id};
}
