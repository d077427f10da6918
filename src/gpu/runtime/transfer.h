/* Bringing rows and trees to a GPU. */
#ifndef GBT_GPU_RUNTIME_TRANSFER_H
#define GBT_GPU_RUNTIME_TRANSFER_H

#include "data/table.h"
#include "gpu/runtime/device.h"
#include "predict/shap/trees.h"

/* transfer.c: room on a GPU for rows and for trees, which can be filled again and again. */

typedef struct row_room {
    float *values;
    int64_t *row_start; /* NULL for dense rows */
    int32_t *index;
} row_room;

row_room room_for_rows(gpu *device, bool sparse, int64_t rows, int64_t values);
/* `view` receives the copy as kernels see it. */
gbt_status send_rows(const gpu *device, feature_rows rows, row_room room, feature_rows *view);

/* Likewise for a matrix that is on this GPU already. `room` holds all its values. */
gbt_status pack_rows(const gpu *device, strided cells, float *room, feature_rows *view);

flat_trees room_for_trees(gpu *device, int64_t trees, int64_t nodes, int64_t words,
                          int64_t features);
gbt_status send_trees(const gpu *device, const flat_trees *flat, flat_trees *room);

/* staging.c: brings a table's dense rows from the host to a GPU at the speed of the bus: threads
 * fill one pinned buffer while the other travels. */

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

/* upload.c: works on the shards of a table's rows at the same time. */

/* `device` is open on the GPU of the shard with that index, and is closed afterwards. */
typedef gbt_status shard_task(void *context, int32_t index, gpu *device);

/* Runs the task for each shard that has rows, on a thread of its own. */
gbt_status for_each_shard(row_shards shards, shard_task *run, void *context);

/* A shard's share of the host's threads. */
static inline int shard_threads(row_shards shards, int threads) {
    return max_i32(1, threads / shards.count);
}

/* resident_rows.c: a source of dense rows that lie packed on a GPU, where kernels read them in
 * place. */

/* `shape` has no values if the source is to have room for its own. `*made` stays NULL if they would
 * take over half of the free memory. The caller frees it even after a failure. */
gbt_status make_resident_rows(const gpu *current, strided shape, row_source **made);

#endif
