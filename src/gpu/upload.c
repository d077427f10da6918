/* Gives each shard of a table's dense rows a thread and its GPU, and copies it there. */
#include <math.h>
#include <stdatomic.h>

#include "gpu/backend.h"
#include "gpu/runtime/transfer.h"

typedef struct uploading {
    const table *data;
    int threads;
    uploaded_rows *made;
    atomic_bool too_large, large; /* some shard is */
} uploading;

static gbt_status make_room(void *context, int32_t index, gpu *device) {
    enum { SMALL_SHARE = 16 };
    uploading *self = context;
    strided *cells = &self->made->shards.items[index].cells;
    int64_t free_bytes;
    TRY(gpu_free_memory(device, &free_bytes));
    if (packed_bytes(cells) > free_bytes / SMALL_SHARE)
        self->large = true;
    row_source **copy = &self->made->copies[index];
    TRY(make_resident_rows(device, *cells, copy));
    if (*copy)
        *cells = (*copy)->cells;
    else
        self->too_large = true;
    return GBT_OK;
}

typedef struct destination {
    const gpu *device;
    const row_shard *shard;
} destination;

static gbt_status send_window(void *context, int64_t first, feature_rows rows) {
    const destination *to = context;
    return gpu_queue_copy(
        to->device, (float *)to->shard->cells.values + (first - to->shard->first) * rows.width,
        rows.values, (size_t)(rows.count * rows.width) * sizeof(float), true);
}

static gbt_status send_shard(void *context, int32_t index, gpu *device) {
    const uploading *self = context;
    const row_shard *own = &self->made->shards.items[index];
    const staging_request request = {self->data, own->first, own->first + own->cells.rows,
                                     shard_threads(self->made->shards, self->threads),
                                     staging_step(own->cells.rows, own->cells.columns, INT64_MAX)};
    return gpu_stage_rows(device, request, send_window, &(destination){device, own});
}

/* No rows are sent before every GPU has room for its own. */
gbt_status gpu_upload_rows(const table *data, int threads, uploaded_rows *made) {
    PHASE("upload");
    uploading self = {.data = data, .threads = threads, .made = made};
    TRY(for_each_shard(made->shards, make_room, &self));
    made->sent = !self.too_large;
    made->small = !self.large;
    return made->sent ? for_each_shard(made->shards, send_shard, &self) : GBT_OK;
}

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
    SCOPED_GPU device;
    TRY(gpu_open(&device, cells->where.ordinal));
    return self->run(self->context, comm_rank(comm), &device);
}

/* Ranks, as a parallel loop may run its tasks in turn, and those within it on one thread. They
 * never wait for each other. */
gbt_status for_each_shard(row_shards shards, shard_task *run, void *context) {
    return run_ranks(shards.count, INFINITY, run_shard, &(shard_loop){shards, run, context});
}
