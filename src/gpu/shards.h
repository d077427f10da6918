/* Dense rows that lie on GPUs, in shards. */
#ifndef GBT_GPU_SHARDS_H
#define GBT_GPU_SHARDS_H

#include "data/table.h"
#include "gpu/runtime/device.h"

/* Works on the shards of a table's rows at the same time. */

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
