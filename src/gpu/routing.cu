/* Expands a level on a GPU, and moves the rows down to it. Rows stay where they are in memory: each
 * keeps the id of its node, and only those whose histogram is to be built are listed. Sums are
 * integers, so the order within a list doesn't matter. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

KERNEL(expand_kernel, routing_args, SCAN_THREADS) {
    SHARED(scan_space, space);
    const tree_state *state = args.grown.state;
    const int32_t count = candidate_count(state, args.which);
    const int32_t room = args.grown.capacity - state->node_count;
    int64_t done = 0; /* one scan counts both: children in the high half, rows in the low */
    for (int32_t first = 0; first < count; first += SCAN_THREADS) {
        int32_t i = first + (int32_t)threadIdx.x;
        int32_t node = i < count ? candidate_node(state, args.which, i) : -1;
        bool splits = node >= 0 && args.grown.nodes[node].splits;
        int32_t rows = splits ? args.places.regions[node].count : 0;
        int64_t added,
            before = done + block_scan(splits ? ((int64_t)2 << 32) + rows : 0, &added, space);
        done += added;
        if (splits && before >> 32 < room) {
            int32_t left = state->node_count + (int32_t)(before >> 32);
            node_rows region = {(int32_t)(before & 0xFFFFFFFF), rows, 0, 0};
            expand_node(&args.grown, node, left);
            args.places.regions[left] = region;
            args.places.regions[left + 1] = region;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0)
        advance_level(&args.grown, (int32_t)(done >> 32));
}

/* The child that a row of `node` goes to, or `node` itself if that is a leaf. */
DEVICE int32_t step_down(const routing_args *args, int32_t node, int64_t row) {
    const growing_node *from = &args->grown.nodes[node];
    if (!from->left)
        return node;
    const binned_feature *feature = &args->features[from->split.feature];
    return from->left +
           code_goes_right(&args->grown, node, feature, code_in_row(&args->matrix, feature, row));
}

/* Moves the row. Returns its new node if it must be listed there, and else 0. */
DEVICE int32_t move_row(const routing_args *args, int64_t row) {
    if (row >= args->matrix.rows)
        return 0;
    int32_t flip = args->places.node_of_row[row] >> 31, node = args->places.node_of_row[row] ^ flip;
    int32_t child = step_down(args, node, row);
    if (child == node)
        return 0;
    args->places.node_of_row[row] = child ^ flip;
    return !flip && (!args->subtract || args->grown.nodes[node].smaller == child) ? child : 0;
}

/* A block counts its rows for each node in shared memory, and then claims their places in the list
 * with one global atomic for each node. */
KERNEL(route_kernel, routing_args, ROW_THREADS) {
    SHARED(int32_t, counts);
    const int32_t level_start = args.grown.state->level_start;
    const int32_t level_nodes = args.grown.state->node_count - level_start;
    const int32_t counted = level_nodes <= ROUTE_SHARED_NODES ? level_nodes : 0;
    const int64_t step = (int64_t)ROW_THREADS * ROUTE_ROWS_PER_THREAD;
    for (int64_t first = blockIdx.x * step; first < args.matrix.rows; first += gridDim.x * step) {
        for (int32_t n = (int32_t)threadIdx.x; n < counted; n += ROW_THREADS)
            counts[n] = 0;
        __syncthreads();
        int32_t nodes[ROUTE_ROWS_PER_THREAD], places[ROUTE_ROWS_PER_THREAD];
#pragma unroll
        for (int i = 0; i < ROUTE_ROWS_PER_THREAD; i++) {
            nodes[i] = move_row(&args, first + i * ROW_THREADS + threadIdx.x);
            places[i] = !nodes[i] ? 0
                        : counted ? atomicAdd(&counts[nodes[i] - level_start], 1)
                                  : atomicAdd(&args.places.regions[nodes[i]].listed, 1);
        }
        __syncthreads();
        for (int32_t n = (int32_t)threadIdx.x; n < counted; n += ROW_THREADS)
            if (counts[n])
                counts[n] = atomicAdd(&args.places.regions[level_start + n].listed, counts[n]);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < ROUTE_ROWS_PER_THREAD; i++) {
            if (!nodes[i])
                continue;
            const node_rows *region = &args.places.regions[nodes[i]];
            int32_t place = places[i] + (counted ? counts[nodes[i] - level_start] : 0);
            place = is_left_child(nodes[i]) ? place : region->region_rows - 1 - place;
            args.places.lists[region->region_start + place] =
                (int32_t)(first + i * ROW_THREADS + threadIdx.x);
        }
        __syncthreads();
    }
}

/* The job of the batch that builds the row's node, or a negative number. */
DEVICE int32_t job_of_row(const routing_args *args, int64_t row) {
    const growing_node *nodes = args->grown.nodes;
    const int32_t node = args->places.node_of_row[row], start = args->grown.state->level_start;
    if (node < start || (args->batch.subtract && nodes[nodes[node].parent].smaller != node))
        return -1;
    const int32_t job = ((node - start) >> args->batch.subtract) - args->batch.first_job;
    return job < args->batch.jobs ? job : -1;
}

/* Adds one to counts[job] for each of the thread's rows. With `lists`, that is the row's place. */
DEVICE void count_rows(const routing_args *args, int32_t *counts, int32_t *lists) {
    for (int64_t row = grid_thread(); row < args->matrix.rows; row += grid_threads()) {
        const int32_t job = job_of_row(args, row);
        if (job < 0)
            continue;
        const int32_t place = atomicAdd(&counts[job], 1);
        if (lists)
            lists[place] = (int32_t)row;
    }
}

/* Adds the block's rows to job_rows with one atomic for each job, and leaves in `counts` what was
 * there before. */
DEVICE void claim_for_block(const routing_args *args, int32_t *counts) {
    for (int32_t j = (int32_t)threadIdx.x; j < args->batch.jobs; j += ROW_THREADS)
        counts[j] = 0;
    __syncthreads();
    count_rows(args, counts, NULL);
    __syncthreads();
    for (int32_t j = (int32_t)threadIdx.x; j < args->batch.jobs; j += ROW_THREADS)
        if (counts[j])
            counts[j] = atomicAdd(&args->job_rows[j], counts[j]);
    __syncthreads();
}

/* A row moves with the first batch of a level, and is in a leaf for the others. */
KERNEL(count_page_kernel, routing_args, ROW_THREADS) {
    SHARED(int32_t, counts);
    for (int64_t row = grid_thread(); row < args.matrix.rows; row += grid_threads())
        move_row(&args, row);
    if (args.batch.jobs <= ROUTE_SHARED_NODES)
        claim_for_block(&args, counts);
    else
        count_rows(&args, args.job_rows, NULL);
}

KERNEL(list_page_kernel, routing_args, ROW_THREADS) {
    SHARED(int32_t, counts);
    if (args.batch.jobs <= ROUTE_SHARED_NODES) {
        claim_for_block(&args, counts);
        count_rows(&args, counts, args.places.lists);
    } else {
        count_rows(&args, args.job_rows, args.places.lists);
    }
}

KERNEL(add_leaves_kernel, routing_args, ROW_THREADS) {
    for (int64_t row = grid_thread(); row < args.matrix.rows; row += grid_threads()) {
        int32_t node = args.places.node_of_row[row];
        args.margins[row] += args.grown.nodes[step_down(&args, node < 0 ? ~node : node, row)].value;
    }
}
