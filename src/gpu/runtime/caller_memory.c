/* Finds and fetches the arrays that a caller has on GPUs. */
#include "gpu/backend.h"
#include "gpu/runtime/transfer.h"

gbt_status gpu_locate(const void *memory, void *stream, residence *where) {
    int32_t count;
    TRY(gpu_count(&count));
    SCOPED_GPU owner = {.callers_ordinal = -1};
    struct cudaPointerAttributes facts;
    TRY(gpu_check(&owner, cudaPointerGetAttributes(&facts, memory), "locating an array"));
    if (facts.type == cudaMemoryTypeUnregistered)
        return GBT_OK;
    *where = (residence){facts.type != cudaMemoryTypeHost, facts.device};
    TRY(gpu_enter(&owner, facts.device));
    return gpu_check(&owner, cudaStreamSynchronize(stream), "waiting for the caller's stream");
}

gbt_status gpu_move(int32_t ordinal, void *to, const void *from, size_t bytes, bool to_device) {
    SCOPED_GPU device;
    TRY(gpu_open(&device, ordinal));
    return gpu_copy(&device, to, from, bytes, to_device);
}

gbt_status gpu_windows(const strided *cells, window_visitor *visit, void *context) {
    enum { WINDOW_VALUES = 1 << 23 };
    SCOPED_GPU device;
    TRY(gpu_open(&device, cells->where.ordinal));
    int64_t free_bytes;
    TRY(gpu_free_memory(&device, &free_bytes));
    const int64_t values = min_i64(WINDOW_VALUES, free_bytes / 16); /* the visitor may need more */
    const int64_t step = min_i64(max_i64(1, values / cells->columns), cells->rows);
    float *room = GPU_ARRAY(&device, float, step * cells->columns);
    float *window = ARENA_ARRAY(&device.host, float, step * cells->columns);
    TRY(gpu_allocated(&device));
    for (int64_t first = 0; first < cells->rows; first += step) {
        feature_rows rows;
        TRY(pack_rows(&device, strided_slice(*cells, first, min_i64(step, cells->rows - first)),
                      room, &rows));
        TRY(gpu_copy(&device, window, room, (size_t)(rows.count * rows.width) * sizeof(float),
                     false));
        rows.values = window;
        TRY(visit(context, first, rows));
    }
    return GBT_OK;
}
