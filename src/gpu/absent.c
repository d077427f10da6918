/* Takes the CUDA backend's place in a build without it. */
#include "gpu/backend.h"

const backend_ops gpu_backend = {0};

gbt_status gpu_count(int32_t *count) {
    *count = 0;
    return FAIL(GBT_ERROR_DEVICE, "this gbt was built without CUDA; install the CUDA toolkit, put "
                                  "nvcc on PATH and build again, or use device=cpu");
}

gbt_status gpu_describe(int32_t count, string_list *lines) {
    (void)lines;
    return gpu_count(&count);
}
