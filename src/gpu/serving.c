/* Predicts on a GPU, a batch of rows at a time, so that any number of rows fits. */
#include "gpu/prediction_kernels.h"
#include "gpu/state.h"
#include "gpu/transfer.h"

/* The end of the batch that starts at `first`: at least one row, and at most `values` values unless
 * that one row has more. */
static int64_t batch_end(const feature_rows *rows, int64_t first, int64_t most_rows,
                         int64_t values) {
    int64_t end = min_i64(first + most_rows, rows->count);
    while (end > first + 1 && row_offset(rows, end) - row_offset(rows, first) > values)
        end = first + (end - first) / 2;
    return end;
}

static gbt_status predict_on(gpu *device, const prediction_job *job) {
    const feature_rows *rows = &job->rows;
    const flat_trees *flat = &job->forest->flat;
    size_t free_bytes, total_bytes;
    TRY(gpu_check(device, cudaMemGetInfo(&free_bytes, &total_bytes), "allocating"));
    /* Five arrays of up to this many words take a small part of the memory. */
    int64_t words = min_i64(1 << 25, (int64_t)free_bytes / 64 / job->place.sharers);
    int64_t most_rows = max_i64(1, min_i64(rows->count, words / job->outputs)), most_values = 0;
    for (int64_t first = 0, end; first < rows->count; first = end) {
        end = batch_end(rows, first, most_rows, words);
        most_values = max_i64(most_values, row_offset(rows, end) - row_offset(rows, first));
    }
    predict_args args = {.rows = {.objective = job->objective, .outputs = job->outputs},
                         .margins = job->output == OUTPUT_MARGIN};
    args.flat = room_for_trees(device, flat->tree_count, flat->node_count, flat->word_count,
                               flat->feature_count);
    args.base_margins = GPU_COPY(device, job->start.margins, job->outputs);
    args.rows.margins = GPU_ARRAY(device, float, most_rows * job->outputs);
    args.result = GPU_ARRAY(device, float, most_rows * job->outputs);
    row_room room = room_for_rows(device, rows->row_start, most_rows, most_values);
    TRY(device->allocation);
    TRY(send_trees(device, flat, &args.flat));
    for (int64_t first = 0; first < rows->count; first += args.rows.count) {
        args.rows.count = batch_end(rows, first, most_rows, words) - first;
        TRY(send_rows(device, rows_slice(*rows, first, args.rows.count), room, &args.features));
        TRY(LAUNCH(device, predict_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                   &args));
        TRY(gpu_copy(device, job->result + first * job->outputs, args.result,
                     (size_t)(args.rows.count * job->outputs) * sizeof(float), false));
    }
    return GBT_OK;
}

static gbt_status predict_rows(const prediction_job *job) {
    gpu device;
    gbt_status status = gpu_open(&device, job->place.ordinal);
    if (status == GBT_OK)
        status = predict_on(&device, job);
    gpu_close(&device);
    return status;
}

struct gpu_walk {
    flat_trees room;
    feature_rows *sets; /* [set_count], on the host */
};

gbt_status gpu_allocate_walk(gpu_state *self) {
    const walk_limits *limits = &self->job->walk;
    const loss_job *loss = &self->job->loss;
    gpu *device = &self->device;
    self->walk = ARENA_ZEROED(&self->memory, struct gpu_walk, 1);
    feature_rows *sets = ARENA_ZEROED(&self->memory, feature_rows, loss->set_count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    self->walk->sets = sets;
    for (int32_t s = limits->first_set; s < loss->set_count; s++) {
        const feature_rows *rows = &loss->sets[s].rows;
        row_room room = room_for_rows(device, rows->row_start, rows->count,
                                      row_offset(rows, rows->count) - row_offset(rows, 0));
        TRY(device->allocation);
        TRY(send_rows(device, *rows, room, &sets[s]));
    }
    if (limits->first_set < loss->set_count)
        self->walk->room =
            room_for_trees(device, limits->trees, limits->nodes, limits->words, limits->features);
    return device->allocation;
}

static gbt_status add_trees(backend *base, const forest *trees, int32_t first_set,
                            int32_t end_set) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm, "waiting for the GPUs"));
    TRY(send_trees(&self->device, &trees->flat, &self->walk->room));
    for (int32_t s = first_set; s < end_set; s++) {
        const predict_args args = {
            .flat = self->walk->room, .features = self->walk->sets[s], .rows = base->loss.sets[s]};
        TRY(LAUNCH(&self->device, predict_kernel, gpu_row_blocks(&self->device, args.rows.count),
                   ROW_THREADS, 0, &args));
    }
    return GBT_OK;
}

const prediction_ops gpu_prediction_ops = {add_trees, predict_rows};
