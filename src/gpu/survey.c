/* Surveys columns that lie on a GPU. The GPU goes through the rows, and only what a survey keeps
 * comes to the host: the sample, and then the values that the sample lacks, for as long as each
 * distinct value could have a bin. */
#include "base/parallel.h"
#include "base/sort.h"
#include "gpu/backend.h"
#include "gpu/binning_kernels.h"
#include "gpu/device.h"
#include "gpu/phase.h"

typedef struct surveying {
    gpu device;
    arena memory;
    table_survey *survey;
    column_survey *columns; /* [args.columns] */
    survey_args args;
    float *known; /* args.known, to write to */
    bool sampling;

    /* On the host. */
    uint32_t counts[SURVEYED_COLUMNS];
    float *values;
    uint16_t *tickets;
    uint32_t *orders; /* [2][known_room] */
} surveying;

static gbt_status run_kernel(surveying *self, const void *kernel, const survey_args *args) {
    const gpu *device = &self->device;
    const size_t bytes = (size_t)args->columns * sizeof *self->counts;
    TRY(gpu_clear(device, args->counts, bytes));
    TRY(gpu_launch_over(device, kernel, "surveying columns", args->rows.count * args->columns, 0,
                        args));
    return gpu_copy(device, self->counts, args->counts, bytes, false);
}

static bool left_some_out(const surveying *self) {
    for (int32_t c = 0; c < self->args.columns; c++)
        if (self->counts[c] > (uint32_t)self->args.room)
            return true;
    return false;
}

static int32_t picked_in(const surveying *self, int64_t column) {
    return (int32_t)min_i64(self->counts[column], self->args.room);
}

static gbt_status note_column(void *context, int64_t column, int thread) {
    enum { AT_ONCE = 1024 }; /* a sample makes room for all that it is offered */
    (void)thread;
    const surveying *self = context;
    const int64_t start = column * self->args.room, end = start + picked_in(self, column);
    for (int64_t at = start; at < end; at += AT_ONCE) {
        const int32_t count = (int32_t)min_i64(AT_ONCE, end - at);
        TRY(survey_count(&self->columns[column], self->values + at, 1, count));
        if (self->sampling)
            TRY(survey_sample(&self->columns[column], self->values + at, self->tickets + at,
                              count));
    }
    return GBT_OK;
}

static gbt_status note_picked(surveying *self) {
    const survey_args *args = &self->args;
    for (int64_t c = 0; c < args->columns; c++) {
        const int64_t at = c * args->room;
        const size_t count = (size_t)picked_in(self, c);
        TRY(gpu_copy(&self->device, self->values + at, args->values + at, count * sizeof(float),
                     false));
        if (self->sampling)
            TRY(gpu_copy(&self->device, self->tickets + at, args->tickets + at,
                         count * sizeof(uint16_t), false));
    }
    return parallel_try(self->survey->request.threads, args->columns, note_column, self);
}

/* Takes all rows at once, unless values are missing in step with the tickets. */
static gbt_status take_samples(surveying *self) {
    const int64_t rows = self->args.rows.count;
    self->sampling = true;
    for (int32_t c = 0; c < self->args.columns; c++)
        self->args.filters[c] = (value_filter){self->columns[c].bar, 0};
    for (int64_t first = 0, step = rows; first < rows;) {
        survey_args part = self->args;
        part.rows = rows_slice(part.rows, first, min_i64(step, rows - first));
        part.first_row += first;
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

static gbt_status send_known(surveying *self, int32_t c) {
    const value_set *set = &self->columns[c].distinct;
    uint32_t *orders = self->orders;
    value_set_list(set, orders);
    sort_u32(orders, orders + self->args.known_room, set->count);
    for (int32_t i = 0; i < set->count; i++)
        orders[i] = float_bits(float_from_order(orders[i]));
    self->args.filters[c] = (value_filter){ALL_TICKETS, set->count};
    return gpu_copy(&self->device, self->known + (int64_t)c * self->args.known_room, orders,
                    (size_t)set->count * sizeof(float), true);
}

/* Each pass but the last makes `room` more of a column's cells known. */
static gbt_status find_other_values(surveying *self) {
    self->sampling = false;
    memset(self->counts, 0xFF, sizeof self->counts);
    for (;;) {
        bool wanted = false;
        for (int32_t c = 0; c < self->args.columns; c++) {
            const column_survey *column = &self->columns[c];
            self->args.filters[c].bar = 0;
            if (column->counts_distinct && !column->too_many &&
                self->counts[c] > (uint32_t)self->args.room) {
                TRY(send_known(self, c));
                wanted = true;
            }
        }
        if (!wanted)
            return GBT_OK;
        TRY(run_kernel(self, (const void *)pick_values_kernel, &self->args));
        TRY(note_picked(self));
    }
}

static gbt_status survey_columns(surveying *self, int32_t first, int32_t count) {
    self->columns = self->survey->columns + first;
    self->args.first_column = self->columns->id;
    self->args.columns = count;
    TRY(run_kernel(self, (const void *)count_present_kernel, &self->args));
    for (int32_t c = 0; c < count; c++)
        TRY(survey_expect(&self->columns[c], self->counts[c]));
    TRY(take_samples(self));
    return find_other_values(self);
}

/* Returns the columns that it makes room for. */
static int32_t allocate_columns(surveying *self, int64_t bytes) {
    const table_survey *survey = self->survey;
    survey_args *args = &self->args;
    const int64_t sample = sample_size_for(survey->request.max_bin);
    args->room = (int32_t)min_i64(args->rows.count, sample + sample / 8);
    args->known_room = (int32_t)min_i64(
        args->rows.count,
        max_i32(survey->request.max_bin, survey->data->schema.kinds ? MAX_CATEGORIES : 0));
    const int64_t each =
        (int64_t)args->room * SAMPLED_BYTES + args->known_room * (int64_t)sizeof(float);
    const int64_t count =
        max_i64(1, min_i64(min_i32(survey->count, SURVEYED_COLUMNS), bytes / each));
    args->counts = GPU_ARRAY(&self->device, uint32_t, count);
    args->values = GPU_ARRAY(&self->device, float, count * args->room);
    args->tickets = GPU_ARRAY(&self->device, uint16_t, count * args->room);
    args->known = self->known = GPU_ARRAY(&self->device, float, count * args->known_room);
    self->values = ARENA_ARRAY(&self->memory, float, count * args->room);
    self->tickets = ARENA_ARRAY(&self->memory, uint16_t, count * args->room);
    self->orders = ARENA_ARRAY(&self->memory, uint32_t, 2 * (int64_t)args->known_room);
    return (int32_t)count;
}

static gbt_status survey_all(surveying *self) {
    const table_survey *survey = self->survey;
    const int64_t allowed = survey->request.max_memory ? survey->request.max_memory / 8 : INT64_MAX;
    int64_t free_bytes;
    TRY(gpu_free_memory(&self->device, &free_bytes));
    const int32_t step = allocate_columns(self, min_i64(free_bytes / 2, allowed));
    TRY(self->memory.failed ? OUT_OF_MEMORY() : self->device.allocation);
    for (int32_t first = 0; first < survey->count; first += step)
        TRY(survey_columns(self, first, min_i32(step, survey->count - first)));
    return GBT_OK;
}

gbt_status gpu_survey_rows(const strided *cells, table_survey *survey) {
    PHASE("survey");
    surveying self = {
        .survey = survey,
        .args = {.rows = packed_rows(*cells), .first_row = survey->data->rows_before}};
    gbt_status status = gpu_open(&self.device, cells->where.ordinal);
    if (status == GBT_OK)
        status = survey_all(&self);
    gpu_close(&self.device);
    arena_free(&self.memory);
    return status;
}

static gbt_status count_bad_codes(surveying *self, const schema *columns, bool *valid) {
    survey_args *args = &self->args;
    args->counts = GPU_ARRAY(&self->device, uint32_t, SURVEYED_COLUMNS);
    TRY(self->device.allocation);
    for (; args->first_column < columns->features; args->first_column += args->columns) {
        args->columns = min_i32(SURVEYED_COLUMNS, columns->features - args->first_column);
        for (int32_t c = 0; c < args->columns; c++)
            args->filters[c].bar = is_categorical(columns, args->first_column + c);
        TRY(run_kernel(self, (const void *)count_bad_codes_kernel, args));
        *valid &= !left_some_out(self); /* there is room for none */
    }
    return GBT_OK;
}

gbt_status gpu_check_codes(const strided *cells, const schema *columns, bool *valid) {
    surveying self = {.args = {.rows = packed_rows(*cells)}};
    *valid = true;
    gbt_status status = gpu_open(&self.device, cells->where.ordinal);
    if (status == GBT_OK)
        status = count_bad_codes(&self, columns, valid);
    gpu_close(&self.device);
    return status;
}
