/* Where one rank runs. */
#ifndef GBT_PARAMS_PLACEMENT_H
#define GBT_PARAMS_PLACEMENT_H

#include "params/params.h"

typedef struct placement {
    int threads;
    cpu_level cpu_level;
    int32_t ordinal; /* of its GPU */
    int32_t sharers; /* ranks that use the same memory, itself included */
    const char *nccl_path;
} placement;

#endif
