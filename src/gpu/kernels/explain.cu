/* SHAP on a GPU, a row or a tree of a row to a thread. Threads with neighbouring rows take the same
 * steps through a tree, and their scratch slots are neighbours, so their accesses coalesce. */
#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/prediction_kernels.h"
#include "predict/shap/shap.h"

KERNEL(explain_kernel, explain_args, EXPLAIN_THREADS) {
    int64_t thread = grid_thread(), threads = args.space.stride;
    if (thread >= threads)
        return;
    const shap_space own = {1, threads, args.space.work + thread, args.space.sums + thread};
    for (int64_t row = thread; row < args.task.rows.count; row += threads)
        explain_rows(&args.task, own, row, 1);
}

/* Loads only the values that the tree asks for. */
KERNEL(tape_trees_kernel, explain_args, EXPLAIN_THREADS) {
    const shap_task *task = &args.task;
    const int64_t thread = grid_thread(), threads = args.space.stride, rows = args.taped_rows;
    if (thread >= threads)
        return;
    const shap_space own = {1, threads, args.space.work + thread, NULL};
    for (int64_t item = thread; item < rows * task->trees.tree_count; item += threads) {
        const int64_t row = item % rows;
        const shap_tree walked = task->trees.trees[item / rows];
        for (int32_t e = walked.first_edge; e < walked.end_edge; e++) {
            const shap_edge *edge = &task->trees.edges[e];
            if (!edge->right && !edge->earlier)
                own.work[edge->position * threads] = row_value(&task->rows, args.first_row + row,
                                                               task->flat.features[edge->position]);
        }
        shap_tape tape = {args.plan.tree_start[item / rows], args.plan.places, args.credits + row,
                          rows};
        explain_tree(task, own, &tape, walked);
    }
}

KERNEL(sum_tape_kernel, explain_args, ROW_THREADS) {
    const int64_t rows = args.taped_rows;
    for (int64_t item = grid_thread(); item < rows * args.plan.sums; item += grid_threads()) {
        const int32_t *start = &args.plan.sum_start[item / rows], end = start[1];
        const float *credits = args.credits + item % rows;
        double sum = 0;
#pragma unroll 16
        for (int32_t place = start[0]; place < end; place++)
            sum += credits[place * rows];
        args.space.sums[item] = sum;
    }
}

KERNEL(write_sums_kernel, explain_args, ROW_THREADS) {
    const int64_t rows = args.taped_rows, outputs = args.task.trees.outputs;
    for (int64_t item = grid_thread(); item < rows * outputs; item += grid_threads()) {
        const int64_t output = item / rows, row = item % rows;
        const shap_space own = {1, rows, NULL,
                                args.space.sums + output * (args.plan.sums / outputs) * rows + row};
        write_output(&args.task, own, (int32_t)output, args.first_row + row, 1);
    }
}
