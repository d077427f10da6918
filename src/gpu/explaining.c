/* Gives each row a thread, or if the rows are too few to fill the card, each of its trees. */
#include "gpu/state.h"

#include "predict/shap/explainer.h"

/* The rows that a tape of up to `bytes` takes at once; 0 unless it brings several times as many
 * threads to work as the `rows` do. */
static int64_t taped_rows(const prediction_job *job, int64_t rows, int64_t threads, int64_t bytes) {
    enum { LEAST_GAIN = 4 };
    const shap_trees *shap = job->shap;
    if (rows * LEAST_GAIN > threads || shap->edge_count == 0)
        return 0;
    const int64_t credits = most_credits(shap);
    const int64_t sums = shap->outputs * shap_sum_slots(shap, job->forest->flat.feature_count);
    if (credits + sums >= INT32_MAX)
        return 0;
    const int64_t plan_bytes = (credits + sums + shap->tree_count) * (int64_t)sizeof(int32_t);
    const int64_t row_bytes = credits * (int64_t)sizeof(float) + sums * (int64_t)sizeof(double);
    const int64_t wanted =
        min_i64(rows, divide_up(threads, (int64_t)shap->tree_count * WARP) * WARP);
    const int64_t taped = min_i64(wanted, (bytes - plan_bytes) / row_bytes);
    return taped * shap->tree_count >= rows * LEAST_GAIN ? taped : 0;
}

static shap_trees upload_shap_trees(gpu *device, const shap_trees *trees, int32_t features) {
    shap_trees copy = *trees;
    copy.first_tree = GPU_COPY(device, trees->first_tree, trees->outputs + 1);
    copy.expected = GPU_COPY(device, trees->expected, trees->outputs);
    copy.columns = GPU_COPY(device, trees->columns, features);
    copy.trees = GPU_COPY(device, trees->trees, trees->tree_count);
    copy.edges = GPU_COPY(device, trees->edges, trees->edge_count);
    copy.points = GPU_COPY(device, trees->points, trees->point_count);
    return copy;
}

static gbt_status allocate_tape(gpu *device, const prediction_job *job, explain_args *args) {
    tape_plan *plan = &args->plan;
    TRY(plan_tape(&job->forest->flat, job->shap, &device->host, plan));
    plan->tree_start = GPU_COPY(device, plan->tree_start, job->shap->tree_count);
    plan->places = GPU_COPY(device, plan->places, plan->credits);
    plan->sum_start = GPU_COPY(device, plan->sum_start, (int64_t)plan->sums + 1);
    args->credits = GPU_ARRAY(device, float, plan->credits * args->taped_rows);
    args->space.sums = GPU_ARRAY(device, double, plan->sums * args->taped_rows);
    return GBT_OK;
}

static int64_t resident_threads(const gpu *device, const void *kernel) {
    return EXPLAIN_THREADS * gpu_resident_blocks(device, kernel, EXPLAIN_THREADS, 0);
}

/* As many threads as there is work, room on the multiprocessors and scratch for. A tape and the
 * threads that write it may each take half of that. */
gbt_status gpu_prepare_explaining(gpu *device, const prediction_job *job, int64_t rows,
                                  int64_t bytes, explain_args *args) {
    const shap_trees *shap = job->shap;
    const int32_t features = job->forest->flat.feature_count;
    const int64_t work_slots = shap_work_slots(shap, features);
    const int64_t writers = min_i64(resident_threads(device, (const void *)tape_trees_kernel),
                                    bytes / 2 / (work_slots * (int64_t)sizeof(float)));
    const int64_t explainers = min_i64(resident_threads(device, (const void *)explain_kernel),
                                       bytes / shap_lane_bytes(shap, features));
    *args = (explain_args){.task.trees = upload_shap_trees(device, shap, features),
                           .taped_rows = taped_rows(job, rows, writers, bytes / 2)};
    const int64_t items = args->taped_rows ? args->taped_rows * shap->tree_count : rows;
    const int64_t threads =
        max_i64(1, min_i64(args->taped_rows ? writers : explainers, divide_up(items, WARP) * WARP));
    args->space.stride = threads;
    args->space.work = GPU_ARRAY(device, float, work_slots *threads);
    if (args->taped_rows)
        return allocate_tape(device, job, args);
    args->space.sums = GPU_ARRAY(device, double, shap_sum_slots(shap, features) * threads);
    return GBT_OK;
}

gbt_status gpu_explain(const gpu *device, explain_args args, int64_t floats) {
    const int64_t rows = args.task.rows.count, step = args.taped_rows;
    const int64_t blocks = divide_up(args.space.stride, EXPLAIN_THREADS);
    TRY(gpu_clear(device, args.task.result, (size_t)(rows * floats) * sizeof(float)));
    if (step == 0)
        return LAUNCH(device, explain_kernel, blocks, EXPLAIN_THREADS, 0, &args);
    for (; args.first_row < rows; args.first_row += step) {
        args.taped_rows = min_i64(step, rows - args.first_row);
        TRY(LAUNCH(device, tape_trees_kernel, blocks, EXPLAIN_THREADS, 0, &args));
        TRY(LAUNCH_OVER(device, sum_tape_kernel, args.taped_rows * args.plan.sums, 0, &args));
        TRY(LAUNCH_OVER(device, write_sums_kernel, args.taped_rows * args.task.trees.outputs, 0,
                        &args));
    }
    return GBT_OK;
}
