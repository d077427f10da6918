/* Gives each shard a thread and its GPU. */
#include "gpu/shards.h"

#include <math.h>

#include "collective/collective.h"

typedef struct shard_loop {
    row_shards shards;
    shard_task *run;
    void *context;
} shard_loop;

static gbt_status run_shard(void *context, communicator *comm) {
    const shard_loop *self = context;
    const strided *cells = &self->shards.items[comm_rank(comm)].cells;
    if (cells->rows == 0)
        return GBT_OK;
    gpu device;
    gbt_status status = gpu_open(&device, cells->where.ordinal);
    if (status == GBT_OK)
        status = self->run(self->context, comm_rank(comm), &device);
    gpu_close(&device);
    return status;
}

/* Ranks, as a parallel loop may run its tasks in turn, and those within it on one thread. They
 * never wait for each other. */
gbt_status for_each_shard(row_shards shards, shard_task *run, void *context) {
    return run_ranks(shards.count, INFINITY, run_shard, &(shard_loop){shards, run, context});
}
