/* Takes the CUDA backend's place in a build without it. */
#include "gpu/backend.h"
#include "gpu/runtime/port.h"

const backend_ops gpu_backend = {0};
const device_port gpu_port = {0};

gbt_status gpu_count(int32_t *count) {
    *count = 0;
    return FAIL(GBT_ERROR_DEVICE, "this gbt was built without CUDA; install the CUDA toolkit, put "
                                  "nvcc on PATH and build again, or use device=cpu");
}

gbt_status gpu_describe(int32_t count, string_list *lines) {
    (void)lines;
    return gpu_count(&count);
}

gbt_status gpu_locate(const void *memory, void *stream, residence *where) {
    (void)memory, (void)stream;
    return gpu_count(&where->ordinal);
}

gbt_status gpu_move(int32_t ordinal, void *to, const void *from, size_t bytes, bool to_device) {
    (void)to, (void)from, (void)bytes, (void)to_device;
    return gpu_count(&ordinal);
}

gbt_status gpu_windows(const strided *cells, window_visitor *visit, void *context) {
    (void)cells, (void)visit, (void)context;
    return gpu_count(&(int32_t){0});
}

gbt_status gpu_gather_doubles(const strided *cells, const int64_t *rows, int64_t count,
                              double *values, bool *copied) {
    (void)cells, (void)rows, (void)count, (void)values;
    *copied = false;
    return gpu_count(&(int32_t){0});
}

gbt_status gpu_adopt_rows(const strided *cells, bool borrow, row_source **made) {
    (void)cells, (void)borrow;
    *made = NULL;
    return gpu_count(&(int32_t){0});
}

gbt_status gpu_upload_rows(const table *data, int threads, uploaded_rows *made) {
    (void)data, (void)threads, (void)made;
    return gpu_count(&(int32_t){0});
}

gbt_status gpu_sketch_rows(table_sketch *sketch) {
    (void)sketch;
    return gpu_count(&(int32_t){0});
}

gbt_status gpu_check_codes(const strided *cells, const schema *columns, bool *valid) {
    (void)cells, (void)columns;
    *valid = false;
    return gpu_count(&(int32_t){0});
}
