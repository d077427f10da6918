/* Gradients on a GPU. They are computed twice, to count and to round, which moves fewer bytes than
 * keeping them in between. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

DEVICE void clear_counts(uint32_t *counts, unsigned words) {
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x)
        counts[i] = 0;
    __syncthreads();
}

DEVICE void add_counts(int64_t *census, const uint32_t *counts, unsigned words) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x)
        if (counts[i])
            atomic_add_i64(&census[i], counts[i]);
}

KERNEL(magnitudes_kernel, gradient_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    clear_counts(counts, MAGNITUDE_CLASSES);
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        atomicAdd(&counts[magnitude_class(row_gradient(&args.rows, row, args.plan.output))], 1U);
    add_counts(args.census, counts, MAGNITUDE_CLASSES);
}

/* Whether the row is in the sample. */
DEVICE bool sampled_gradient(const gradient_args *args, int64_t row, gradient *value) {
    *value = row_gradient(&args->rows, row, args->plan.output);
    return !args->plan.rows.active || sample_row(&args->plan.rows, args->first_row + row, value);
}

KERNEL(census_kernel, gradient_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    clear_counts(counts, CENSUS_WORDS);
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads()) {
        gradient value;
        sampled_gradient(&args, row, &value);
        atomicAdd(&counts[exponent_of(value.g)], 1U);
        atomicAdd(&counts[EXPONENTS + exponent_of(value.h)], 1U);
    }
    add_counts(args.census, counts, CENSUS_WORDS);
}

KERNEL(plant_kernel, gradient_args, 1) {
    plant_tree(&args.grown, &args.plan, args.census);
    const node_rows all = {0, (int32_t)args.rows.count, 0, 0};
    args.places.regions[0] = all;
}

/* Each thread counts its sampled rows first, so that a block claims their places in the root's list
 * with one atomic. */
KERNEL(round_kernel, gradient_args, ROW_THREADS) {
    SHARED(scan_space, space);
    const unit_scale g_scale = args.grown.state->g_scale, h_scale = args.grown.state->h_scale;
    tally own = no_rows(), in_block;
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads()) {
        gradient value;
        bool kept = sampled_gradient(&args, row, &value);
        gradient_pair pair = pair_of(value, g_scale, h_scale);
        if (args.pairs)
            args.pairs[row] = pair;
        args.places.node_of_row[row] = kept ? 0 : ~0;
        own.sum = sum_plus(own.sum, pair_sum(pair));
        own.rows += kept;
    }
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
    place += space->warp_sums[0];
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        if (args.places.node_of_row[row] == 0)
            args.places.lists[place++] = (int32_t)row;
}

KERNEL(page_pairs_kernel, gradient_args, ROW_THREADS) {
    const unit_scale g_scale = args.grown.state->g_scale, h_scale = args.grown.state->h_scale;
    for (int64_t row = grid_thread(); row < args.page_rows; row += grid_threads()) {
        gradient value;
        sampled_gradient(&args, args.page_start + row, &value);
        args.pairs[row] = pair_of(value, g_scale, h_scale);
    }
}
