/* A GPU's part in a search that the ranks share by features. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

KERNEL(windows_kernel, shares_args, ROW_THREADS) {
    move_window(&args.shares, &args.pool, &args.batch, args.outward, blockIdx.x / args.parts,
                (int32_t)(blockIdx.x % args.parts * ROW_THREADS + threadIdx.x),
                args.parts * ROW_THREADS);
}

KERNEL(accept_kernel, shares_args, SEARCH_THREADS) {
    const int32_t id = node_in_batch(&args.grown, &args.batch, grid_thread()).id;
    if (id < 0)
        return;
    int32_t count;
    split *offer = accept_offer(&args.shares, &args.grown, args.all_features, args.feature_count,
                                &args.batch, grid_thread(), &count);
    if (offer)
        take_offered_list(&args.grown, id, offer, atomic_add_i64(&args.grown.state->listed, count),
                          count);
}
