/* Works on the shards of a table's rows at the same time. */
#ifndef GBT_GPU_SHARDS_H
#define GBT_GPU_SHARDS_H

#include "data/row_shards.h"
#include "gpu/runtime/device.h"

/* `device` is open on the GPU of the shard with that index, and is closed afterwards. */
typedef gbt_status shard_task(void *context, int32_t index, gpu *device);

/* Runs the task for each shard that has rows, on a thread of its own. */
gbt_status for_each_shard(row_shards shards, shard_task *run, void *context);

/* A shard's share of the host's threads. */
static inline int shard_threads(row_shards shards, int threads) {
    return max_i32(1, threads / shards.count);
}

#endif
