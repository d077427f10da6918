/* A source of dense rows that lie packed on a GPU, where kernels read them in place. */
#include "gpu/backend.h"
#include "gpu/phase.h"
#include "gpu/staging.h"
#include "gpu/transfer.h"

typedef struct resident_rows {
    row_source base;
    gpu device; /* owns the values, unless they are the caller's; it isn't the current one */
    int64_t *block_start;
} resident_rows;

static gbt_status load(const row_source *base, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const resident_rows *self = (const resident_rows *)base;
    const int64_t *start = base->block_start + block;
    *rows = rows_slice(packed_rows(base->cells), start[0], start[1] - start[0]);
    const int64_t count = rows->count * rows->width;
    TRY(row_buffer_reserve(buffer, rows->count, count, false));
    gpu visit;
    gbt_status status = gpu_enter(&visit, self->device.ordinal);
    if (status == GBT_OK)
        status = gpu_copy(&self->device, buffer->values, rows->values,
                          (size_t)count * sizeof(float), false);
    gpu_close(&visit);
    TRY(status);
    for (int64_t at = 0; at < count; at++)
        buffer->values[at] = clamp_finite(buffer->values[at]);
    rows->values = buffer->values;
    return GBT_OK;
}

static void free_rows(row_source *base) {
    resident_rows *self = (resident_rows *)base;
    gpu visit;
    (void)gpu_enter(&visit, self->device.ordinal);
    gpu_close(&self->device);
    gpu_close(&visit);
    memory_free(self->block_start);
    memory_free(self);
}

/* `shape` has no values if the source is to have room for its own. `*made` stays NULL if they would
 * take over half of the free memory. The GPU must be the current one. */
static gbt_status make_source(const gpu *current, strided shape, row_source **made) {
    int64_t free_bytes;
    TRY(gpu_free_memory(current, &free_bytes));
    if (!shape.values && packed_bytes(&shape) > free_bytes / 2)
        return GBT_OK;
    const int64_t step = max_i64(1, BLOCK_VALUES / shape.columns),
                  blocks = divide_up(shape.rows, step);
    resident_rows *self = ALLOCATE_ZEROED(resident_rows, 1);
    if (!self)
        return OUT_OF_MEMORY();
    self->block_start = ALLOCATE(int64_t, blocks + 1);
    self->base = (row_source){.load = load,
                              .free = free_rows,
                              .blocks = blocks,
                              .block_start = self->block_start,
                              .cells = shape};
    *made = &self->base;
    TRY(gpu_open(&self->device, current->ordinal));
    if (!self->block_start)
        return OUT_OF_MEMORY();
    for (int64_t block = 0; block <= blocks; block++)
        self->block_start[block] = min_i64(block * step, shape.rows);
    if (!shape.values)
        self->base.cells.values = GPU_ARRAY(&self->device, float, shape.rows *shape.columns);
    TRY(self->device.allocation);
    return gpu_finish(&self->device);
}

static gbt_status adopt(const gpu *device, const strided *cells, bool borrow, row_source **made) {
    const bool in_place = borrow && strided_is_packed(cells);
    TRY(make_source(
        device,
        packed_cells(in_place ? cells->values : NULL, cells->rows, cells->columns, cells->where),
        made));
    if (in_place || !*made)
        return GBT_OK;
    feature_rows rows;
    TRY(pack_rows(device, *cells, (float *)(*made)->cells.values, &rows));
    return gpu_finish(device);
}

gbt_status gpu_adopt_rows(const strided *cells, bool borrow, row_source **made) {
    gpu device;
    *made = NULL;
    gbt_status status = gpu_open(&device, cells->where.ordinal);
    if (status == GBT_OK)
        status = adopt(&device, cells, borrow, made);
    gpu_close(&device);
    return status;
}

typedef struct uploading {
    gpu device;
    float *values;
} uploading;

static gbt_status send_window(void *context, int64_t first, feature_rows rows) {
    const uploading *self = context;
    return gpu_queue_copy(&self->device, self->values + first * rows.width, rows.values,
                          (size_t)(rows.count * rows.width) * sizeof(float), true);
}

static gbt_status upload(uploading *self, const table *data, int threads, uploaded_rows *made) {
    enum { SMALL_SHARE = 16 };
    const strided shape = packed_cells(NULL, table_own_rows(data), data->schema.features,
                                       (residence){true, self->device.ordinal});
    int64_t free_bytes;
    TRY(gpu_free_memory(&self->device, &free_bytes));
    made->small = packed_bytes(&shape) <= free_bytes / SMALL_SHARE;
    TRY(make_source(&self->device, shape, &made->source));
    if (!made->source)
        return GBT_OK;
    self->values = (float *)made->source->cells.values;
    const staging_request request = {data, 0, shape.rows, threads,
                                     staging_step(shape.rows, shape.columns, INT64_MAX)};
    return gpu_stage_rows(&self->device, request, send_window, self);
}

gbt_status gpu_upload_rows(const table *data, int32_t ordinal, int threads, uploaded_rows *made) {
    PHASE("upload");
    uploading self;
    *made = (uploaded_rows){0};
    gbt_status status = gpu_open(&self.device, ordinal);
    if (status == GBT_OK)
        status = upload(&self, data, threads, made);
    gpu_close(&self.device);
    return status;
}
