/* Walks rows through trees on a GPU. */
#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/prediction_kernels.h"

enum { TREES_AT_ONCE = 4 }; /* so that a thread has several loads in flight */

/* In place, each lane of a warp would read another cache line at every node. Staged in shared
 * memory, a row has a bank to itself, whichever features the lanes ask for. */
typedef struct walked_row {
    int64_t row;
    const float *staged; /* [position * blockDim.x] */
} walked_row;

DEVICE flat_node load_node(const flat_node *node) {
    const int4 whole = *(const int4 *)node;
    const flat_node loaded = {float_from_bits((uint32_t)whole.x), whole.y, whole.z, whole.w};
    return loaded;
}

DEVICE int32_t step_down(const predict_args *args, walked_row own, bool staged, bool categorical,
                         int32_t at) {
    const flat_node node = load_node(&args->flat.nodes[at]);
    const float input =
        staged ? node_input(own.staged[(uint32_t)node.input / 2 * blockDim.x], node.input & 1)
               : input_in_row(&args->flat, node.input, &args->features, own.row);
    return next_node(&args->flat, &node, input, categorical);
}

/* Moves `at` from roots to leaves. */
DEVICE void walk_down(const predict_args *args, walked_row own, bool staged, bool categorical,
                      int32_t depth, int32_t at[TREES_AT_ONCE]) {
    for (bool moved = true; moved && depth > 0; depth--) {
        moved = false;
#pragma unroll
        for (int i = 0; i < TREES_AT_ONCE; i++) {
            const int32_t next = step_down(args, own, staged, categorical, at[i]);
            moved |= next != at[i];
            at[i] = next;
        }
    }
}

/* The last tree stands in for those beyond it. */
DEVICE void find_leaves(const predict_args *args, walked_row own, int32_t first,
                        int32_t at[TREES_AT_ONCE]) {
    int32_t depth = 0;
    bool categorical = false;
#pragma unroll
    for (int i = 0; i < TREES_AT_ONCE; i++) {
        const flat_tree *tree = &args->flat.trees[min_i32(first + i, args->flat.tree_count - 1)];
        at[i] = tree->root;
        depth = max_i32(depth, tree->depth);
        categorical |= tree->categorical;
    }
    if (args->staged && !categorical) /* compiled apart, as a loop without branches */
        walk_down(args, own, true, false, depth, at);
    else
        walk_down(args, own, args->staged, true, depth, at);
}

/* A margin stays in a register while neighbouring trees add to it. */
typedef struct open_margin {
    float *margins; /* the row's first */
    int32_t output;
    float value;
} open_margin;

DEVICE open_margin open_row(const predict_args *args, int64_t row) {
    const scored_rows *rows = &args->rows;
    for (int32_t k = 0; args->start.margins && k < rows->outputs; k++)
        rows->margins[k * rows->count + row] = start_margin(args->start, row, k);
    const open_margin first = {rows->margins + row, 0, rows->margins[row]};
    return first;
}

DEVICE void add_leaf(const predict_args *args, open_margin *margin, int32_t output, float leaf) {
    if (output != margin->output) {
        margin->margins[margin->output * args->rows.count] = margin->value;
        margin->output = output;
        margin->value = margin->margins[output * args->rows.count];
    }
    margin->value += leaf;
}

DEVICE void close_row(const predict_args *args, int64_t row, open_margin margin) {
    margin.margins[margin.output * args->rows.count] = margin.value;
    if (args->result)
        write_row(&args->rows, row, args->output, args->result);
}

KERNEL(predict_kernel, predict_args, ROW_THREADS) {
    SHARED(float, stage);
    const flat_trees *flat = &args.flat;
    const walked_row own = {grid_thread(), stage + threadIdx.x};
    if (own.row >= args.rows.count)
        return;
    for (int32_t position = 0; args.staged && position < args.flat.feature_count; position++)
        stage[position * blockDim.x + threadIdx.x] =
            row_value(&args.features, own.row, args.flat.features[position]);
    open_margin margin = open_row(&args, own.row);
    for (int32_t first = 0; first < flat->tree_count; first += TREES_AT_ONCE) {
        int32_t at[TREES_AT_ONCE];
        find_leaves(&args, own, first, at);
#pragma unroll
        for (int i = 0; i < TREES_AT_ONCE; i++) {
            if (first + i >= flat->tree_count)
                break;
            add_leaf(&args, &margin, flat->trees[first + i].output, flat->leaves[at[i]]);
        }
    }
    close_row(&args, own.row, margin);
}

/* The lanes walk different trees, and the first adds their leaves in the order of the trees. */
KERNEL(predict_few_kernel, predict_args, ROW_THREADS) {
    const flat_trees *flat = &args.flat;
    const walked_row own = {grid_thread() / WARP, NULL};
    if (own.row >= args.rows.count)
        return;
    open_margin margin = {NULL, 0, 0};
    if (lane_id() == 0)
        margin = open_row(&args, own.row);
    for (int32_t first = 0; first < flat->tree_count; first += WARP * TREES_AT_ONCE) {
        int32_t at[TREES_AT_ONCE];
        float leaves[TREES_AT_ONCE];
        find_leaves(&args, own, first + lane_id() * TREES_AT_ONCE, at);
#pragma unroll
        for (int i = 0; i < TREES_AT_ONCE; i++)
            leaves[i] = flat->leaves[at[i]];
        for (int32_t lane = 0, tree = first; lane < WARP && tree < flat->tree_count; lane++)
#pragma unroll
            for (int i = 0; i < TREES_AT_ONCE; i++, tree++) {
                const float leaf = __shfl_sync(ALL_LANES, leaves[i], lane);
                if (lane_id() == 0 && tree < flat->tree_count)
                    add_leaf(&args, &margin, args.rows.outputs > 1 ? flat->trees[tree].output : 0,
                             leaf);
            }
    }
    if (lane_id() == 0)
        close_row(&args, own.row, margin);
}

KERNEL(leaves_kernel, predict_args, ROW_THREADS) {
    const int32_t trees = args.flat.tree_count;
    for (int64_t cell = grid_thread(); cell < args.rows.count * trees; cell += grid_threads()) {
        const walked_row own = {cell / trees, NULL};
        const int32_t root = args.flat.trees[cell % trees].root;
        int32_t at = root;
        while (args.flat.nodes[at].left != at)
            at = step_down(&args, own, false, true, at);
        args.result[cell] = (float)(at - root);
    }
}

KERNEL(pack_kernel, pack_args, ROW_THREADS) {
    const strided *cells = &args.cells;
    for (int64_t at = grid_thread(); at < cells->rows * cells->columns; at += grid_threads())
        args.values[at] = strided_value(cells, at / cells->columns * cells->row_step +
                                                   at % cells->columns * cells->column_step);
}
