/* A GPU's part in sums that are packed, or that the ranks share by features. */
#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/growth_kernels.h"

/* A block's part of a window. The batch has the same ones for each rank, in the order of its slots.
 */
typedef struct window_part {
    gradient_sum *bins; /* NULL if its job is past the end of the level */
    int32_t count;
    uint64_t *words;
    int32_t first, step; /* of the thread's items */
} window_part;

DEVICE window_part part_of_block(const shares_args *args, int32_t first_rank) {
    const int32_t each = (int32_t)rank_windows(&args->pool, &args->batch);
    const int32_t window = (int32_t)blockIdx.x / args->parts;
    const int32_t rank = first_rank + window / each, plane = window % each;
    const bin_range range = window_of(&args->shares, &args->pool, rank);
    const bool exists = plane / args->pool.planes < jobs_in_level(args->grown.state, &args->batch);
    const window_part part = {
        exists ? pool_plane(&args->pool, args->batch.first_slot, plane) + range.first : NULL,
        exists ? range.count : 0,
        (uint64_t *)args->shares.windows + ((int64_t)rank * each + plane) * args->window_words,
        (int32_t)(blockIdx.x % args->parts * ROW_THREADS + threadIdx.x), args->parts * ROW_THREADS};
    return part;
}

KERNEL(pack_sums_kernel, shares_args, ROW_THREADS) {
    const window_part part = part_of_block(&args, 0);
    for (int64_t word = part.first; word < args.window_words; word += part.step)
        part.words[word] = pack_word(args.packing, part.bins, part.count, word);
}

KERNEL(unpack_sums_kernel, shares_args, ROW_THREADS) {
    const window_part part = part_of_block(&args, args.shares.rank);
    for (int64_t bin = part.first; bin < part.count; bin += part.step)
        part.bins[bin] = unpack_bin(args.packing, part.words, (int32_t)bin);
}

KERNEL(accept_kernel, shares_args, SEARCH_THREADS) {
    const int32_t id = node_in_batch(&args.grown, &args.batch, grid_thread()).id;
    if (id < 0)
        return;
    int32_t count;
    split *candidate = accept_candidate(&args.shares, &args.grown, args.all_features,
                                        args.feature_count, &args.batch, grid_thread(), &count);
    if (candidate)
        take_candidate_list(&args.grown, id, candidate,
                            atomic_add_i64(&args.grown.state->listed, count), count);
}
