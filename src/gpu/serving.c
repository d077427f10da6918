/* Predicts on a GPU, a batch of rows at a time, so that any number of rows fits. */
#include "gpu/runtime/transfer.h"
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

/* A job, and the device memory that its batches share. */
typedef struct serving {
    gpu *device;
    const prediction_job *job;
    int64_t most_rows, most_values; /* of a batch */
    flat_trees flat;
    row_room rows;
    float *start, *margins, *result;
    explain_args shap;
} serving;

static bool reads_in_place(const prediction_job *job) {
    return job->resident.where.on_gpu && strided_is_packed(&job->resident);
}

/* Results and SHAP's scratch may each take a quarter of the free memory, and each of the other
 * five arrays a sixteenth. */
static gbt_status allocate_batch(serving *self) {
    const prediction_job *job = self->job;
    const flat_trees *flat = &job->forest->flat;
    gpu *device = self->device;
    int64_t free_bytes;
    TRY(gpu_free_memory(device, &free_bytes));
    int64_t quarter = free_bytes / 4 / job->place.sharers;
    int64_t words = min_i64(1 << 25, quarter / 16), result_words = min_i64(1 << 29, quarter / 4);
    int64_t fitting = min_i64(words / job->outputs, result_words / job->floats);
    self->most_rows = max_i64(1, min_i64(job->rows.count, fitting));
    for (int64_t first = 0, end; first < job->rows.count; first = end) {
        end = batch_end(&job->rows, first, self->most_rows, words);
        self->most_values =
            max_i64(self->most_values, row_offset(&job->rows, end) - row_offset(&job->rows, first));
    }
    self->flat = room_for_trees(device, flat->tree_count, flat->node_count, flat->word_count,
                                flat->feature_count);
    if (!reads_in_place(job))
        self->rows = room_for_rows(device, job->rows.row_start, self->most_rows, self->most_values);
    self->start =
        GPU_ARRAY(device, float, (job->start.stride ? self->most_rows : 1) * job->outputs);
    if (!job->resident_result)
        self->result = GPU_ARRAY(device, float, self->most_rows * job->floats);
    if (job->shap)
        TRY(gpu_prepare_explaining(device, job, self->most_rows, quarter, &self->shap));
    else
        self->margins = GPU_ARRAY(device, float, self->most_rows * job->outputs);
    return device->allocation;
}

/* A row takes a warp if it has a tree for each lane, and all rows' warps run at once. */
static bool has_few_rows(const gpu *device, const predict_args *args) {
    return args->flat.tree_count >= WARP &&
           args->rows.count * WARP <=
               ROW_THREADS *
                   gpu_resident_blocks(device, (const void *)predict_few_kernel, ROW_THREADS, 0);
}

/* Rows are staged in shared memory if they are narrow enough, and visit more nodes than they have
 * values. Narrower blocks make room for wider rows. */
static gbt_status walk_rows(const gpu *device, const flat_trees *on_host, predict_args *args) {
    enum { STAGE_BYTES = 48 << 10, LEAST_THREADS = 2 * WARP };
    if (has_few_rows(device, args))
        return LAUNCH(device, predict_few_kernel,
                      max_i64(1, divide_up(args->rows.count * WARP, LEAST_THREADS)), LEAST_THREADS,
                      0, args);
    const int64_t row_bytes = on_host->feature_count * (int64_t)sizeof(float);
    int64_t visits = 0;
    for (int32_t t = 0; t < on_host->tree_count; t++)
        visits += on_host->trees[t].depth;
    args->staged = visits >= on_host->feature_count && row_bytes * LEAST_THREADS <= STAGE_BYTES;
    int threads = ROW_THREADS;
    while (args->staged && threads * row_bytes > STAGE_BYTES)
        threads /= 2;
    /* A block for each run of rows: how many fit a multiprocessor depends on the rows' width. */
    return LAUNCH(device, predict_kernel, max_i64(1, divide_up(args->rows.count, threads)), threads,
                  args->staged ? (size_t)(threads * row_bytes) : 0, args);
}

static gbt_status launch_batch(const serving *self, feature_rows rows, float *result) {
    const prediction_job *job = self->job;
    const gpu *device = self->device;
    const start_margins start = {self->start, job->start.stride};
    if (job->shap) {
        explain_args args = self->shap;
        args.task = (shap_task){self->flat, args.task.trees, rows, start, result};
        return gpu_explain(device, args, job->floats);
    }
    const scored_rows scored = {.objective = job->objective,
                                .outputs = job->outputs,
                                .count = rows.count,
                                .margins = self->margins};
    predict_args args = {self->flat, rows, scored, start, job->output, result, false};
    if (job->output == OUTPUT_LEAF)
        return LAUNCH_OVER(device, leaves_kernel, rows.count * job->floats, 0, &args);
    return walk_rows(device, &job->forest->flat, &args);
}

static gbt_status bring_rows(const serving *self, int64_t first, int64_t count,
                             feature_rows *rows) {
    const prediction_job *job = self->job;
    if (!job->resident.where.on_gpu)
        return send_rows(self->device, rows_slice(job->rows, first, count), self->rows, rows);
    const strided cells = strided_slice(job->resident, first, count);
    if (!reads_in_place(job))
        return pack_rows(self->device, cells, self->rows.values, rows);
    *rows = (feature_rows){count, cells.columns, cells.values, NULL, NULL};
    return GBT_OK;
}

static gbt_status serve_batch(const serving *self, int64_t first, int64_t count) {
    const prediction_job *job = self->job;
    feature_rows rows;
    TRY(bring_rows(self, first, count, &rows));
    size_t starts = (size_t)((job->start.stride ? count : 1) * job->outputs);
    TRY(gpu_copy(self->device, self->start, job->start.margins + first * job->start.stride,
                 starts * sizeof(float), true));
    float *result = job->result + first * job->floats;
    TRY(launch_batch(self, rows, job->resident_result ? result : self->result));
    if (job->resident_result)
        return gpu_finish(self->device);
    return gpu_copy(self->device, result, self->result,
                    (size_t)(count * job->floats) * sizeof(float), false);
}

static gbt_status predict_rows(const prediction_job *job) {
    PHASE("prediction");
    SCOPED_GPU device;
    TRY(gpu_open(&device, job->place.ordinal));
    serving self = {.device = &device, .job = job};
    TRY(allocate_batch(&self));
    TRY(send_trees(&device, &job->forest->flat, &self.flat));
    for (int64_t first = 0, end; first < job->rows.count; first = end) {
        end = batch_end(&job->rows, first, self.most_rows, self.most_values);
        TRY(serve_batch(&self, first, end - first));
    }
    return GBT_OK;
}

void gpu_allocate_walk(gpu_state *self) {
    const walk_limits *limits = &self->job->walk;
    const loss_job *loss = &self->job->loss;
    gpu *device = &self->device;
    self->walked = ARENA_ZEROED(&device->host, feature_rows, loss->set_count);
    for (int32_t s = limits->first_set; self->walked && s < loss->set_count; s++) {
        const feature_rows *rows = &loss->sets[s].rows;
        row_room room = room_for_rows(device, rows->row_start, rows->count,
                                      row_offset(rows, rows->count) - row_offset(rows, 0));
        if (device->allocation == GBT_OK)
            device->allocation = send_rows(device, *rows, room, &self->walked[s]);
    }
    if (limits->first_set < loss->set_count)
        self->walked_trees =
            room_for_trees(device, limits->trees, limits->nodes, limits->words, limits->features);
}

static gbt_status add_trees(backend *base, const forest *trees, int32_t first_set,
                            int32_t end_set) {
    PHASE("validation");
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm));
    TRY(send_trees(&self->device, &trees->flat, &self->walked_trees));
    for (int32_t s = first_set; s < end_set; s++) {
        predict_args args = {
            .flat = self->walked_trees, .features = self->walked[s], .rows = base->loss.sets[s]};
        TRY(walk_rows(&self->device, &trees->flat, &args));
    }
    return GBT_OK;
}

const prediction_ops gpu_prediction_ops = {add_trees, predict_rows};
