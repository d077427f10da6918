/* Gradients on a GPU. They are computed twice, to count and to round, which moves fewer bytes than
 * keeping them in between. */
#include "gpu/kernels/exponents.h"
#include "gpu/kernels/row_places.h"

KERNEL(magnitudes_kernel, gradient_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    clear_counts(counts, MAGNITUDE_CLASSES);
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        atomicAdd(&counts[magnitude_class(row_gradient(&args.rows, row, args.plan.output))], 1U);
    add_counts(args.exponents, counts, MAGNITUDE_CLASSES);
}

/* Whether the row is in the sample. `value` becomes what it counts for there. */
DEVICE bool is_kept(const gradient_args *args, int64_t row, gradient *value) {
    return !args->plan.rows.active || sample_row(&args->plan.rows, args->first_row + row, value);
}

KERNEL(exponents_kernel, gradient_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    clear_counts(counts, EXPONENT_WORDS);
    for (uint32_t first = first_row_of_thread(); first < args.rows.count; first += rows_of_grid()) {
        gradient values[ROWS_AT_ONCE];
        find_gradients(&args.rows, first, args.plan.output, values);
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            if (first + i * blockDim.x >= args.rows.count)
                continue;
            is_kept(&args, first + i * blockDim.x, &values[i]);
            count_exponents(counts, values[i]);
        }
    }
    add_counts(args.exponents, counts, EXPONENT_WORDS);
}

/* A scale is a long serial loop, so each gets a warp, and its counts in shared memory. */
KERNEL(plant_kernel, gradient_args, ROW_THREADS) {
    SHARED(planting_space, space);
    for (unsigned i = threadIdx.x; i < EXPONENT_WORDS; i += blockDim.x) {
        space->exponents[i] = args.exponents[i];
        args.exponents[i] = 0;
    }
    __syncthreads();
    const unsigned warp = threadIdx.x / WARP;
    if (lane_id() == 0 && warp < 2)
        space->scales[warp] = scale_of_plan(&args.plan, space->exponents, warp == 1);
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    plant_tree(&args.grown, &args.plan, space->exponents, space->scales[0], space->scales[1]);
    const node_rows all = {0, (int32_t)args.rows.count, 0, 0};
    const node_route leaf = {0, 0, 0, 0};
    args.places.regions[0] = all;
    args.places.routes[0] = leaf;
}

/* Lists the warp's sampled rows from `place` on, keeping neighbours together. */
DEVICE void list_sample(const gradient_args *args, int64_t place) {
    for (uint32_t first = first_row_of_thread(); first - lane_id() < args->rows.count;
         first += rows_of_grid())
        for (uint32_t row = first; row < first + ROWS_AT_ONCE * blockDim.x; row += blockDim.x) {
            const bool kept = row < args->rows.count && load_node_id(&args->places, row) == 0;
            const unsigned lanes = __ballot_sync(ALL_LANES, kept);
            if (kept)
                args->places.lists[place + __popc(lanes & lanes_below())] = (int32_t)row;
            place += __popc(lanes);
        }
}

/* Returns the sums of the thread's rows. */
DEVICE gradient_stats round_rows(const gradient_args *args) {
    const unit_scale g_scale = args->grown.state->g_scale, h_scale = args->grown.state->h_scale;
    gradient_stats own = no_rows();
    for (uint32_t first = first_row_of_thread(); first < args->rows.count;
         first += rows_of_grid()) {
        gradient values[ROWS_AT_ONCE];
        find_gradients(&args->rows, first, args->plan.output, values);
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            const uint32_t row = first + i * blockDim.x;
            if (row >= args->rows.count)
                continue;
            const bool kept = is_kept(args, row, &values[i]);
            const gradient_pair pair = pair_of(values[i], g_scale, h_scale);
            if (args->pairs)
                args->pairs[row] = pair;
            if (args->places.root_listed)
                store_node_id(&args->places, row, kept ? 0 : ~0);
            own.sum = sum_plus(own.sum, pair_sum(pair));
            own.rows += kept;
        }
    }
    return own;
}

/* Each thread counts its sampled rows first, so that a block claims their places in the root's list
 * with one atomic. */
KERNEL(round_kernel, gradient_args, ROW_THREADS) {
    SHARED(scan_space, space);
    for (int64_t b = grid_thread(); b < (int64_t)args.pool.planes * args.pool.bins;
         b += grid_threads())
        args.pool.sums[b] = no_rows().sum;
    gradient_stats own = round_rows(&args), in_block;
    block_scan(own.sum.g, &in_block.sum.g, space);
    block_scan(own.sum.h, &in_block.sum.h, space);
    int64_t place = block_scan(own.rows, &in_block.rows, space);
    if (threadIdx.x == 0) {
        atomic_add_sum(&args.grown.nodes[0].total.sum, in_block.sum);
        atomic_add_i64(&args.grown.nodes[0].total.rows, in_block.rows);
        space->warp_sums[0] = atomicAdd(&args.places.regions[0].listed, (int32_t)in_block.rows);
    }
    if (!args.plan.rows.active || !args.pairs)
        return;
    __syncthreads();
    list_sample(&args, space->warp_sums[0] + __shfl_sync(ALL_LANES, place, 0));
}

KERNEL(page_pairs_kernel, gradient_args, ROW_THREADS) {
    const unit_scale g_scale = args.grown.state->g_scale, h_scale = args.grown.state->h_scale;
    for (int64_t row = grid_thread(); row < args.page_rows; row += grid_threads()) {
        gradient value = row_gradient(&args.rows, args.page_start + row, args.plan.output);
        is_kept(&args, args.page_start + row, &value);
        args.pairs[row] = pair_of(value, g_scale, h_scale);
    }
}
