/* The one file that includes NVTX, which is a header that not every toolkit has installed. */
#include "gpu/runtime/device.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name), 0)
#define nvtxRangePop() 0
#endif

int phase_begin(const char *name) {
    return nvtxRangePushA(name);
}

void phase_end(const int *begun) {
    (void)begun;
    (void)nvtxRangePop();
}
