/* Walks rows through trees on a GPU. */
#include "gpu/cooperate.h"
#include "gpu/prediction_kernels.h"

DEVICE int32_t leaf_of_row(const predict_args *args, int32_t t, int64_t row) {
    const flat_trees *flat = &args->flat;
    int32_t at = flat->trees[t].root;
    for (flat_node node = flat->nodes[at]; node.left != at; node = flat->nodes[at])
        at = next_node(flat, &node, input_in_row(flat, node.input, &args->features, row), true);
    return at;
}

/* A margin stays in a register while neighbouring trees add to it. */
DEVICE void add_leaves(const predict_args *args, int64_t row) {
    const flat_trees *flat = &args->flat;
    for (int32_t t = 0; t < flat->tree_count;) {
        int32_t output = flat->trees[t].output;
        float margin = row_margin(&args->rows, row, output);
        for (; t < flat->tree_count && flat->trees[t].output == output; t++)
            margin += flat->leaves[leaf_of_row(args, t, row)];
        args->rows.margins[output * args->rows.count + row] = margin;
    }
}

KERNEL(predict_kernel, predict_args, ROW_THREADS) {
    const scored_rows *rows = &args.rows;
    for (int64_t row = grid_thread(); row < rows->count; row += grid_threads()) {
        for (int32_t k = 0; args.start.margins && k < rows->outputs; k++)
            rows->margins[k * rows->count + row] = start_margin(args.start, row, k);
        add_leaves(&args, row);
        if (args.result)
            write_row(rows, row, args.output, args.result);
    }
}

KERNEL(leaves_kernel, predict_args, ROW_THREADS) {
    int32_t trees = args.flat.tree_count;
    for (int64_t at = grid_thread(); at < args.rows.count * trees; at += grid_threads()) {
        int32_t t = (int32_t)(at % trees);
        args.result[at] = (float)(leaf_of_row(&args, t, at / trees) - args.flat.trees[t].root);
    }
}

KERNEL(pack_kernel, pack_args, ROW_THREADS) {
    const strided *cells = &args.cells;
    for (int64_t at = grid_thread(); at < cells->rows * cells->columns; at += grid_threads())
        args.values[at] = strided_value(cells, at / cells->columns * cells->row_step +
                                                   at % cells->columns * cells->column_step);
}
