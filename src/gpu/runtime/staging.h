/* Brings a table's dense rows from the host to a GPU at the speed of the bus: threads fill one
 * pinned buffer while the other travels. */
#ifndef GBT_GPU_RUNTIME_STAGING_H
#define GBT_GPU_RUNTIME_STAGING_H

#include "data/windows.h"
#include "gpu/runtime/device.h"

typedef struct staging_request {
    const table *data;
    int64_t first, end; /* among its own rows */
    int threads;
    int64_t step; /* the most rows in a window */
} staging_request;

/* The step for rows of that width, in at most `bytes` unless one row has more. */
int64_t staging_step(int64_t rows, int32_t width, int64_t bytes);

/* `send` gets each window in pinned memory, perhaps with infinities, and queues its copy on the
 * device's stream. That has finished on return. The buffers last until the device is closed. */
gbt_status gpu_stage_rows(gpu *device, staging_request request, window_visitor *send,
                          void *context);

#endif
