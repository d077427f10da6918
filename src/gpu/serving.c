/* Predicts on a GPU, a batch of rows at a time, so that any number of rows fits. */
#include "gpu/state.h"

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
                         .margins = job->margins};
    args.flat = room_for_trees(device, flat->tree_count, flat->node_count, flat->word_count,
                               flat->feature_count);
    args.base_margins = GPU_COPY(device, job->base_margins, job->outputs);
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

gbt_status gpu_predict(const prediction_job *job) {
    gpu device;
    gbt_status status = gpu_open(&device, job->place.ordinal);
    if (status == GBT_OK)
        status = predict_on(&device, job);
    gpu_close(&device);
    return status;
}
