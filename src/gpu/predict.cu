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
        for (int32_t k = 0; args.base_margins && k < rows->outputs; k++)
            rows->margins[k * rows->count + row] = args.base_margins[k];
        for (int32_t t = 0; t < args.flat.tree_count; t++)
            rows->margins[args.flat.trees[t].output * rows->count + row] +=
                leaf_of_row(&args, t, row);
        if (args.result)
            write_outputs(rows, row, args.margins, args.result);
    }
}
