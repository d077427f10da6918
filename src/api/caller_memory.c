/* Locates a caller's arrays, and copies those on a GPU to the host. */
#include "api/caller.h"

#include "gpu/backend.h"

gbt_status caller_locate(const caller_memory *self, const void *array, residence *where) {
    *where = (residence){0};
    return self->on_device && array ? gpu_locate(array, self->stream, where) : GBT_OK;
}

gbt_status caller_fetch(caller_memory *self, void *array, int64_t count, size_t size) {
    const void *given;
    residence where;
    memcpy(&given, array, sizeof given);
    TRY(caller_locate(self, given, &where));
    if (!where.on_gpu)
        return GBT_OK;
    void *copy = arena_allocate(&self->copies, count, size, false);
    if (!copy)
        return OUT_OF_MEMORY();
    memcpy(array, &copy, sizeof copy);
    return gpu_move(where.ordinal, copy, given, (size_t)count * size, false);
}

gbt_status caller_sample_gpu(const strided *cells, int64_t position, const knot_search *search,
                             byte_buffer *sample) {
    byte_buffer rows = {0};
    for (int64_t row = 0; row < cells->rows; row++)
        if (knot_search_takes(search, position + row))
            put_items(&rows, &row, 1, sizeof row);
    const int64_t count = rows.size / (int64_t)sizeof(int64_t);
    double *values = ALLOCATE(double, count * cells->columns);
    bool copied = false;
    gbt_status status = values ? rows.status : OUT_OF_MEMORY();
    if (status == GBT_OK && count > 0)
        status = gpu_gather_doubles(cells, (const void *)rows.bytes, count, values, &copied);
    for (int64_t at = 0; copied && at < count * cells->columns; at++)
        knot_search_note(search, (int32_t)(at % cells->columns), values[at], sample);
    memory_free(values);
    memory_free(rows.bytes);
    return status;
}
