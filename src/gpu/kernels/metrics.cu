/* The passes of objectives and metrics on a GPU: a kernel for each kind, and a thread or a warp for
 * each item. A thread keeps an exact sum in local memory, of which it uses few words. */
#include "gpu/kernels/query_pairs.h"

DEVICE void merge_into(exact_sum *total, const exact_sum *own) {
    for (int i = 0; i < EXACT_WORDS; i++) {
        if (!__ballot_sync(ALL_LANES, own->words[i] != 0))
            continue;
        int64_t word = warp_sum(own->words[i]);
        if (lane_id() == 0)
            atomic_add_i64(&total->words[i], word);
    }
}

DEVICE double value_of_lane(double own, int32_t lane) {
    return __shfl_sync(ALL_LANES, own, lane);
}

DEVICE lane_group own_warp(void) {
    const lane_group warp = {lane_id(), WARP, value_of_lane};
    return warp;
}

/* The item's term, in one of the threads that work on it. */
DEVICE __attribute__((always_inline)) double run_own_item(pass_kind kind, const loss_pass *pass,
                                                          bool by_warp, int64_t item) {
    double term = 0;
    if (!by_warp)
        run_items(kind, pass, item, 1, &term);
    else if (kind == PASS_RANDOM_PAIRS)
        add_random_pairs_by_warp(pass, own_warp(), item);
    else
        run_in_lane_group(own_warp(), kind, pass, item, &term);
    return by_warp && lane_id() > 0 ? 0 : term;
}

DEVICE __attribute__((always_inline)) void run_grid(pass_kind kind, const pass_args *args) {
    if (kind == PASS_LEADING_PAIRS) {
        pair_leading_rows(args, own_warp());
        return;
    }
    const bool by_warps = pass_takes_warps(kind) && args->by_warps;
    const int64_t step = by_warps ? grid_threads() / WARP : grid_threads();
    exact_sum own = {{0}};
    for (int64_t item = by_warps ? grid_thread() / WARP : grid_thread(); item < args->pass.items;
         item += step) {
        const double term = run_own_item(kind, &args->pass, by_warps, item);
        if (pass_has_terms(kind))
            exact_add(&own, term);
    }
    if (pass_has_terms(kind))
        merge_into(args->sum, &own);
}

#define DEFINE_PASS(unused, kind, name)                                                            \
    KERNEL(name, pass_args, ROW_THREADS) {                                                         \
        run_grid(kind, &args);                                                                     \
    }
FOR_EACH_PASS(DEFINE_PASS, )

/* Neighbouring threads take the trials of one row. A block sums the first leaves' by itself. */
KERNEL(trials_kernel, trial_pass, ROW_THREADS) {
    SHARED(int64_t, sums);
    const int32_t shared = min_i32(args.leaves, SHARED_LEAVES) * TRIALS;
    for (int32_t at = (int32_t)threadIdx.x; at < shared; at += ROW_THREADS)
        sums[at] = 0;
    __syncthreads();
    for (int64_t row = grid_thread() / TRIALS; row < args.rows; row += grid_threads() / TRIALS) {
        const int32_t at = (int32_t)args.leaf_of[row] * TRIALS + (int32_t)threadIdx.x % TRIALS;
        const int64_t term = trial_term(args.loss, args.room.errors[row], args.room.trials[at],
                                        row_units(&args, row));
        if (at < shared)
            atomic_add_i64(&sums[at], term);
        else
            atomic_add_i64(&args.room.sums[at], term);
    }
    __syncthreads();
    for (int32_t at = (int32_t)threadIdx.x; at < shared; at += ROW_THREADS)
        atomic_add_i64(&args.room.sums[at], sums[at]);
}
