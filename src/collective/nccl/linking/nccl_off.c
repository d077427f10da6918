/* GBT_NCCL=off: there is no NCCL. */
#include "collective/nccl/loader.h"

gbt_status nccl_load(const char *nccl_path, nccl_library *library) {
    (void)nccl_path;
    *library = (nccl_library){0};
    return FAIL(GBT_ERROR_DEVICE,
                "several GPUs need NCCL, and this gbt was built without it; build "
                "with -DGBT_NCCL=dlopen, or use one GPU");
}
