/* Walks rows through trees on a GPU, a row to a thread. */
#include "gpu/cooperate.h"
#include "gpu/prediction_kernels.h"

DEVICE float leaf_of_row(const predict_args *args, int32_t t, int64_t row) {
    const flat_trees *flat = &args->flat;
    int32_t at = flat->trees[t].root;
    for (flat_node node = flat->nodes[at]; node.left != at; node = flat->nodes[at])
        at = next_node(flat, &node, input_in_row(flat, node.input, &args->features, row), true);
    return flat->leaves[at];
}

KERNEL(predict_kernel, predict_args, ROW_THREADS) {
    const scored_rows *rows = &args.rows;
    for (int64_t row = grid_thread(); row < rows->count; row += grid_threads()) {
        for (int32_t k = 0; k < rows->outputs; k++) {
            float margin = args.base_margins ? args.base_margins[k] : row_margin(rows, row, k);
            for (int32_t t = k; t < args.flat.tree_count; t += rows->outputs)
                margin += leaf_of_row(&args, t, row);
            rows->margins[k * rows->count + row] = margin;
        }
        if (args.result)
            write_outputs(rows, row, args.margins, args.result);
    }
}
