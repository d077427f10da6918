/* How a warp searches the runs at either end of a feature's sorted categories. */
#ifndef GBT_GPU_KERNELS_RUN_SEARCH_H
#define GBT_GPU_KERNELS_RUN_SEARCH_H

#include "gpu/kernels/cooperate.h"
#include "tree/split.h"

#define NO_KEY (~(uint64_t)0)

/* What keys are XORed with, so that those of this end are the lowest. */
DEVICE uint64_t flip_of(bool from_end) {
    return from_end ? NO_KEY : 0;
}

DEVICE int32_t bin_of_key(uint64_t key) {
    return (int32_t)(uint32_t)key;
}

/* A feature's categories, in the order of their keys XORed with `flip`. */
typedef struct category_order {
    const split_rules *rules;
    const gradient_sum *bins;
    int32_t count;
    uint64_t flip;
} category_order;

/* The lowest key from `floor` up, among every `step`th category from `first` on. */
DEVICE uint64_t next_key(const category_order *order, int32_t first, int32_t step, uint64_t floor) {
    uint64_t lowest = NO_KEY;
#pragma unroll 1
    for (int32_t b = first; b < order->count; b += step) {
        if (order->bins[b].h == 0)
            continue;
        uint64_t key = category_key(order->rules, order->bins[b], b) ^ order->flip;
        lowest = key >= floor && key < lowest ? key : lowest;
    }
    return lowest;
}

/* Only the ends of the order matter, so its categories are picked one by one instead of sorted.
 * Each lane offers the lowest of every 32nd; the whole warp finds the next for the one that won.
 * The lanes take turns to keep a run, and score 32 at a time. */
DEVICE void search_runs(split *best, const split_search *search, feature_bins bins, int32_t count,
                        bool from_end) {
    const category_order order = {search->rules, bins.sums, count, flip_of(from_end)};
    const int32_t most = search->rules->max_cat_threshold;
    uint64_t offered = next_key(&order, lane_id(), WARP, 0), picked = warp_min(offered);
    gradient_stats run = no_rows();
    for (int32_t taken = 0; taken < most && picked != NO_KEY;) {
        uint64_t own_key = 0;
        gradient_stats own_run = run;
        int32_t own_count = 0;
        for (int turn = 0; turn < WARP && taken < most && picked != NO_KEY; turn++) {
            const int32_t bin = bin_of_key(picked ^ order.flip), owner = bin % WARP;
            run = stats_plus(run, bin_stats(bins, bin));
            taken++;
            if (turn == lane_id()) {
                own_key = picked ^ order.flip;
                own_run = run;
                own_count = taken;
            }
            const uint64_t next =
                warp_min(next_key(&order, owner + WARP * lane_id(), WARP * WARP, picked + 1));
            offered = lane_id() == owner ? next : offered;
            picked = warp_min(offered);
        }
        if (own_count)
            consider_run(best, search, own_count, from_end, own_key, own_run);
    }
}

#endif
