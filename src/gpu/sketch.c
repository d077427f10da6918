/* Sketches columns that lie on GPUs. Each goes through its shard of the rows, and only what a
 * sketch keeps comes to the host: the sample, and then the values that the sample lacks, for as
 * long as each distinct value could have a bin. */
#include <pthread.h>
#include <stdatomic.h>

#include "gpu/backend.h"
#include "gpu/kernels/binning_kernels.h"
#include "gpu/runtime/transfer.h"

/* All shards note their values in the same sketches, which take them in any order. */
typedef struct joint_sketch {
    table_sketch *sketch;
    _Atomic int64_t *present;                /* [sketch->count] */
    pthread_mutex_t locks[SKETCHED_COLUMNS]; /* of the columns, by the remainder of their id */
} joint_sketch;

/* One GPU's work. */
typedef struct sketching {
    gpu *device;
    joint_sketch *joint;
    column_sketch *columns; /* [args.columns] */
    sketch_args args;
    float *known; /* args.known, to write to */
    bool sampling;

    /* On the host. */
    uint32_t counts[SKETCHED_COLUMNS];
    float *values;
    uint32_t *value_rows;
    uint32_t *orders; /* [2][known_room] */
} sketching;

static gbt_status run_kernel(sketching *self, const void *kernel, const sketch_args *args) {
    const gpu *device = self->device;
    const size_t bytes = (size_t)args->columns * sizeof *self->counts;
    TRY(gpu_clear(device, args->counts, bytes));
    TRY(gpu_launch_over(device, kernel, "sketching columns", args->rows.count * args->columns, 0,
                        args));
    return gpu_copy(device, self->counts, args->counts, bytes, false);
}

static bool left_some_out(const sketching *self) {
    for (int32_t c = 0; c < self->args.columns; c++)
        if (self->counts[c] > (uint32_t)self->args.room)
            return true;
    return false;
}

static int32_t picked_in(const sketching *self, int64_t column) {
    return (int32_t)min_i64(self->counts[column], self->args.room);
}

static pthread_mutex_t *lock_of(const sketching *self, int64_t column) {
    return &self->joint->locks[self->columns[column].id % SKETCHED_COLUMNS];
}

static gbt_status note_column(void *context, int64_t column, int thread) {
    enum { AT_ONCE = 1024 }; /* a sample makes room for all that it is offered */
    (void)thread;
    const sketching *self = context;
    const int64_t start = column * self->args.room, end = start + picked_in(self, column);
    gbt_status status = GBT_OK;
    pthread_mutex_lock(lock_of(self, column));
    for (int64_t at = start; status == GBT_OK && at < end; at += AT_ONCE) {
        const int32_t count = (int32_t)min_i64(AT_ONCE, end - at);
        status = sketch_count(&self->columns[column], self->values + at, 1, count);
        if (status == GBT_OK && self->sampling)
            status = sketch_sample(&self->columns[column], self->values + at, self->value_rows + at,
                                   count);
    }
    pthread_mutex_unlock(lock_of(self, column));
    return status;
}

static gbt_status note_picked(sketching *self) {
    const cut_request *request = &self->joint->sketch->request;
    const sketch_args *args = &self->args;
    for (int64_t c = 0; c < args->columns; c++) {
        const int64_t at = c * args->room;
        const size_t count = (size_t)picked_in(self, c);
        TRY(gpu_copy(self->device, self->values + at, args->values + at, count * sizeof(float),
                     false));
        if (self->sampling)
            TRY(gpu_copy(self->device, self->value_rows + at, args->value_rows + at,
                         count * sizeof(uint32_t), false));
    }
    return parallel_try(shard_threads(request->resident, request->threads), args->columns,
                        note_column, self);
}

/* Takes all rows at once, unless values are missing in step with the sample keys. */
static gbt_status take_samples(sketching *self) {
    const int64_t rows = self->args.rows.count;
    self->sampling = true;
    for (int32_t c = 0; c < self->args.columns; c++)
        self->args.filters[c] = (value_filter){self->columns[c].bar, 0};
    for (int64_t first = 0, step = rows; first < rows;) {
        sketch_args part = self->args;
        part.rows = rows_slice(part.rows, first, min_i64(step, rows - first));
        part.first_row += first;
        part.weights = part.weights ? part.weights + first : NULL;
        TRY(run_kernel(self, (const void *)pick_values_kernel, &part));
        if (left_some_out(self)) {
            step = divide_up(step, 2);
            continue;
        }
        TRY(note_picked(self));
        first += step;
    }
    return GBT_OK;
}

/* Lists the column's distinct values so far in `orders`, and returns their number; or -1 if it
 * wants no more. */
static int32_t list_known(const sketching *self, int32_t c) {
    const column_sketch *column = &self->columns[c];
    pthread_mutex_lock(lock_of(self, c));
    const int32_t count =
        column->counts_distinct && !column->too_many ? column->distinct.count : -1;
    if (count > 0)
        value_set_list(&column->distinct, self->orders);
    pthread_mutex_unlock(lock_of(self, c));
    return count;
}

static gbt_status send_known(sketching *self, int32_t c, int32_t count) {
    uint32_t *orders = self->orders;
    sort_u32(orders, orders + self->args.known_room, count);
    for (int32_t i = 0; i < count; i++)
        orders[i] = float_bits(float_from_order(orders[i]));
    self->args.filters[c] = (value_filter){ALL_SAMPLE_KEYS, count};
    return gpu_copy(self->device, self->known + (int64_t)c * self->args.known_room, orders,
                    (size_t)count * sizeof(float), true);
}

/* Each pass but the last makes `room` more of a column's cells known. */
static gbt_status find_other_values(sketching *self) {
    self->sampling = false;
    memset(self->counts, 0xFF, sizeof self->counts);
    for (;;) {
        bool wanted = false;
        for (int32_t c = 0; c < self->args.columns; c++) {
            const int32_t known =
                self->counts[c] > (uint32_t)self->args.room ? list_known(self, c) : -1;
            self->args.filters[c].bar = 0;
            if (known >= 0) {
                TRY(send_known(self, c, known));
                wanted = true;
            }
        }
        if (!wanted)
            return GBT_OK;
        TRY(run_kernel(self, (const void *)pick_values_kernel, &self->args));
        TRY(note_picked(self));
    }
}

static void choose_columns(sketching *self, int32_t first, int32_t most) {
    const table_sketch *sketch = self->joint->sketch;
    self->columns = sketch->columns + first;
    self->args.first_column = self->columns->id;
    self->args.columns = min_i32(most, sketch->count - first);
}

/* Returns the columns that it makes room for. */
static int32_t allocate_columns(sketching *self, int64_t bytes) {
    const table_sketch *sketch = self->joint->sketch;
    sketch_args *args = &self->args;
    const int64_t sample = sample_size_for(sketch->request.max_bin);
    args->room = (int32_t)min_i64(args->rows.count, sample + sample / 8);
    args->known_room = (int32_t)min_i64(
        table_own_rows(sketch->data),
        max_i32(sketch->request.max_bin, sketch->data->schema.kinds ? MAX_CATEGORIES : 0));
    const int64_t each =
        (int64_t)args->room * SAMPLED_BYTES + args->known_room * (int64_t)sizeof(float);
    const int64_t count =
        max_i64(1, min_i64(min_i32(sketch->count, SKETCHED_COLUMNS), bytes / each));
    args->counts = GPU_ARRAY(self->device, uint32_t, count);
    args->values = GPU_ARRAY(self->device, float, count * args->room);
    args->value_rows = GPU_ARRAY(self->device, uint32_t, count * args->room);
    args->known = self->known = GPU_ARRAY(self->device, float, count * args->known_room);
    self->values = ARENA_ARRAY(&self->device->host, float, count * args->room);
    self->value_rows = ARENA_ARRAY(&self->device->host, uint32_t, count * args->room);
    self->orders = ARENA_ARRAY(&self->device->host, uint32_t, 2 * (int64_t)args->known_room);
    return (int32_t)count;
}

static sketching start_on(joint_sketch *joint, int32_t index, gpu *device) {
    const row_shard *own = &joint->sketch->request.resident.items[index];
    return (sketching){.device = device,
                       .joint = joint,
                       .args = {.rows = packed_rows(own->cells),
                                .first_row = joint->sketch->data->rows_before + own->first}};
}

static gbt_status send_weights(sketching *self, row_weights all) {
    sketch_args *args = &self->args;
    float *own = GPU_ARRAY(self->device, float, args->rows.count);
    TRY(gpu_allocated(self->device));
    args->weights = own;
    args->mean_weight = all.mean;
    return gpu_copy(self->device, own, all.values + args->first_row,
                    (size_t)args->rows.count * sizeof(float), true);
}

static gbt_status pick_in_shard(void *joint, int32_t index, gpu *device) {
    sketching self = start_on(joint, index, device);
    const table_sketch *sketch = self.joint->sketch;
    const cut_request *request = &sketch->request;
    const int64_t allowed =
        request->max_memory ? request->max_memory / 8 / request->resident.count : INT64_MAX;
    if (sketch->weights.values)
        TRY(send_weights(&self, sketch->weights));
    int64_t free_bytes;
    TRY(gpu_free_memory(device, &free_bytes));
    const int32_t step = allocate_columns(&self, min_i64(free_bytes / 2, allowed));
    TRY(gpu_allocated(device));
    for (int32_t first = 0; first < sketch->count; first += step) {
        choose_columns(&self, first, step);
        TRY(take_samples(&self));
        TRY(find_other_values(&self));
    }
    return GBT_OK;
}

static gbt_status count_in_shard(void *joint, int32_t index, gpu *device) {
    sketching self = start_on(joint, index, device);
    self.args.counts = GPU_ARRAY(device, uint32_t, SKETCHED_COLUMNS);
    TRY(device->allocation);
    for (int32_t first = 0; first < self.joint->sketch->count; first += SKETCHED_COLUMNS) {
        choose_columns(&self, first, SKETCHED_COLUMNS);
        TRY(run_kernel(&self, (const void *)count_present_kernel, &self.args));
        for (int32_t c = 0; c < self.args.columns; c++)
            self.joint->present[first + c] += self.counts[c];
    }
    return GBT_OK;
}

/* The bars follow from the counts of all shards, so these fetch one sample between them. */
gbt_status gpu_sketch_rows(table_sketch *sketch) {
    PHASE("sketch");
    const row_shards shards = sketch->request.resident;
    joint_sketch self = {.sketch = sketch,
                         .present = ALLOCATE_ZEROED(_Atomic int64_t, sketch->count)};
    for (int i = 0; i < SKETCHED_COLUMNS; i++)
        self.locks[i] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gbt_status status =
        self.present ? for_each_shard(shards, count_in_shard, &self) : OUT_OF_MEMORY();
    for (int32_t c = 0; status == GBT_OK && c < sketch->count; c++)
        status = sketch_expect(&sketch->columns[c], self.present[c]);
    memory_free((void *)self.present);
    return status == GBT_OK ? for_each_shard(shards, pick_in_shard, &self) : status;
}

gbt_status gpu_check_codes(const strided *cells, const schema *columns, bool *valid) {
    *valid = true;
    SCOPED_GPU device;
    TRY(gpu_open(&device, cells->where.ordinal));
    sketching self = {.device = &device, .args = {.rows = packed_rows(*cells)}};
    sketch_args *args = &self.args;
    args->counts = GPU_ARRAY(&device, uint32_t, SKETCHED_COLUMNS);
    TRY(device.allocation);
    for (; args->first_column < columns->features; args->first_column += args->columns) {
        args->columns = min_i32(SKETCHED_COLUMNS, columns->features - args->first_column);
        for (int32_t c = 0; c < args->columns; c++)
            args->filters[c].bar = is_categorical(columns, args->first_column + c);
        TRY(run_kernel(&self, (const void *)count_bad_codes_kernel, args));
        *valid &= !left_some_out(&self); /* there is room for none */
    }
    return GBT_OK;
}
