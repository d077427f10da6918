/* Keeps dense rows on a GPU, and fetches blocks of them for the host. */
#include "gpu/backend.h"
#include "gpu/kernels/binning_kernels.h"
#include "gpu/runtime/transfer.h"

typedef struct resident_rows {
    row_source base;
    gpu device; /* owns the values, unless they are the caller's; it isn't the current one */
} resident_rows;

static gbt_status load(const row_source *base, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const resident_rows *self = (const resident_rows *)base;
    const int64_t *start = base->block_start + block;
    *rows = rows_slice(packed_rows(base->cells), start[0], start[1] - start[0]);
    const int64_t count = rows->count * rows->width;
    TRY(row_buffer_reserve(buffer, rows->count, count, false));
    SCOPED_GPU visit;
    TRY(gpu_enter(&visit, self->device.ordinal));
    TRY(gpu_copy(&self->device, buffer->values, rows->values, (size_t)count * sizeof(float),
                 false));
    for (int64_t at = 0; at < count; at++)
        buffer->values[at] = clamp_finite(buffer->values[at]);
    rows->values = buffer->values;
    return GBT_OK;
}

static void free_rows(row_source *base) {
    resident_rows *self = (resident_rows *)base;
    SCOPED_GPU visit;
    (void)gpu_enter(&visit, self->device.ordinal);
    gpu_close(&self->device);
    memory_free(self);
}

gbt_status make_resident_rows(const gpu *current, strided shape, row_source **made) {
    int64_t free_bytes;
    TRY(gpu_free_memory(current, &free_bytes));
    if (!shape.values && packed_bytes(&shape) > free_bytes / 2)
        return GBT_OK;
    const int64_t step = max_i64(1, BLOCK_VALUES / shape.columns),
                  blocks = divide_up(shape.rows, step);
    resident_rows *self = ALLOCATE_ZEROED(resident_rows, 1);
    if (!self)
        return OUT_OF_MEMORY();
    self->base = (row_source){.load = load, .free = free_rows, .blocks = blocks, .cells = shape};
    *made = &self->base;
    TRY(gpu_open(&self->device, current->ordinal));
    int64_t *block_start = ARENA_ARRAY(&self->device.host, int64_t, blocks + 1);
    for (int64_t block = 0; block_start && block <= blocks; block++)
        block_start[block] = min_i64(block * step, shape.rows);
    self->base.block_start = block_start;
    if (!shape.values)
        self->base.cells.values = GPU_ARRAY(&self->device, float, shape.rows *shape.columns);
    TRY(gpu_allocated(&self->device));
    return gpu_finish(&self->device);
}

gbt_status gpu_adopt_rows(const strided *cells, bool borrow, row_source **made) {
    *made = NULL;
    SCOPED_GPU device;
    TRY(gpu_open(&device, cells->where.ordinal));
    const bool in_place = borrow && strided_is_packed(cells);
    const void *kept = in_place ? cells->values : NULL;
    TRY(make_resident_rows(&device, packed_cells(kept, cells->rows, cells->columns, cells->where),
                           made));
    if (in_place || !*made)
        return GBT_OK;
    feature_rows rows;
    TRY(pack_rows(&device, *cells, (float *)(*made)->cells.values, &rows));
    return gpu_finish(&device);
}

gbt_status gpu_gather_doubles(const strided *cells, const int64_t *rows, int64_t count,
                              double *values, bool *copied) {
    SCOPED_GPU device;
    TRY(gpu_open(&device, cells->where.ordinal));
    int64_t free_bytes;
    TRY(gpu_free_memory(&device, &free_bytes));
    const int64_t step = min_i64(count, max_i64(1, free_bytes / 64 / cells->columns));
    int64_t *listed = GPU_ARRAY(&device, int64_t, step);
    gathering_args args = {*cells, listed, 0, GPU_ARRAY(&device, double, step * cells->columns),
                           GPU_ARRAY(&device, uint32_t, 1)};
    TRY(gpu_allocated(&device));
    TRY(gpu_clear(&device, args.inexact, sizeof *args.inexact));
    uint32_t inexact = 0; /* the first pass only looks for such a value */
    for (int copying = 0; copying <= (inexact > 0); copying++)
        for (int64_t first = 0; first < count && copying == (inexact > 0); first += step) {
            args.count = min_i64(step, count - first);
            const int64_t size = args.count * cells->columns;
            TRY(gpu_copy(&device, listed, rows + first, (size_t)args.count * sizeof *rows, true));
            TRY(LAUNCH_OVER(&device, gather_doubles_kernel, size, 0, &args));
            TRY(copying ? gpu_copy(&device, values + first * cells->columns, args.values,
                                   (size_t)size * sizeof *values, false)
                        : gpu_copy(&device, &inexact, args.inexact, sizeof inexact, false));
        }
    *copied = inexact > 0;
    return GBT_OK;
}
