/* Searches histograms for splits on a GPU. A warp takes one feature of one node at a time, and each
 * lane keeps the best candidate that it has seen. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

/* Each lane takes a run of neighbouring bins. */
DEVICE void search_bins(split *best, const split_search *search, const binned_feature *feature,
                        feature_bins bins) {
    int32_t share = (feature->bins + WARP - 1) / WARP;
    int32_t first = lane_id() * share, end = min_i32(first + share, feature->bins);
    tally own = no_rows(), left = no_rows(), present = no_rows();
    for (int32_t b = first; b < end; b++)
        own = tally_plus(own, bin_tally(bins, b));
    left.sum.g = warp_scan(own.sum.g, &present.sum.g);
    left.sum.h = warp_scan(own.sum.h, &present.sum.h);
    if (bins.counts)
        left.rows = warp_scan(own.rows, &present.rows);
    for (int32_t b = first; b < end; b++) {
        if (feature->categorical)
            consider_one_hot(best, search, b, bin_tally(bins, b), present);
        else
            consider_bin(best, search, b, left, tally_minus(search->total, present));
        left = tally_plus(left, bin_tally(bins, b));
    }
}

#define NO_KEY (~(uint64_t)0)

/* The lowest key from `floor` up among this lane's categories, each key XORed with `flip`. */
DEVICE uint64_t next_key(const split_search *search, const gradient_sum *bins, int32_t count,
                         uint64_t flip, uint64_t floor) {
    uint64_t lowest = NO_KEY;
    for (int32_t b = lane_id(); b < count; b += WARP) {
        if (bins[b].h == 0)
            continue;
        uint64_t key = category_key(search->rules, bins[b], b) ^ flip;
        lowest = key >= floor && key < lowest ? key : lowest;
    }
    return lowest;
}

/* Only the ends of the order matter, so its categories are picked one by one instead of sorted. */
DEVICE void search_runs(split *best, const split_search *search, feature_bins bins, int32_t count) {
    for (int from_end = 0; from_end < 2; from_end++) {
        const uint64_t flip = from_end ? NO_KEY : 0;
        uint64_t own = next_key(search, bins.sums, count, flip, 0);
        tally run = no_rows();
        for (int32_t taken = 0; taken < search->rules->max_cat_threshold; taken++) {
            uint64_t picked = warp_min(own);
            if (picked == NO_KEY)
                break;
            run = tally_plus(run, bin_tally(bins, (int32_t)(uint32_t)(picked ^ flip)));
            if (own == picked) {
                consider_run(best, search, taken + 1, from_end, picked ^ flip, run);
                own = next_key(search, bins.sums, count, flip, picked + 1);
            }
        }
    }
}

/* True in the one lane whose split is the warp's best. */
DEVICE bool holds_best(const split *own) {
    double score = own->score;
    uint64_t order = split_order(own);
    for (int step = 1; step < WARP; step *= 2) {
        double other_score = __shfl_xor_sync(ALL_LANES, score, step);
        uint64_t other_order = __shfl_xor_sync(ALL_LANES, order, step);
        if (outranks(other_score, other_order, score, order)) {
            score = other_score;
            order = other_order;
        }
    }
    bool holds = score == own->score && order == split_order(own);
    return (__ballot_sync(ALL_LANES, holds) & lanes_below()) == 0 && holds;
}

KERNEL(search_kernel, search_args, SEARCH_THREADS) {
    const int64_t warp = grid_thread() / WARP;
    const searched_node node = node_in_batch(&args.grown, &args.batch, warp / args.parts);
    if (node.id < 0)
        return;
    split best = no_split();
    for (int32_t f = (int32_t)(warp % args.parts); f < args.layout.feature_count; f += args.parts) {
        const binned_feature feature = args.layout.features[f];
        if (!owns_feature(&args.shares, &feature))
            continue;
        const feature_bins bins = pooled_bins(&args.pool, node.slot, feature.first_bin);
        if (node.sibling_slot >= 0) {
            const feature_bins taken =
                pooled_bins(&args.pool, node.sibling_slot, feature.first_bin);
            for (int32_t b = lane_id(); b < feature.bins; b += WARP) {
                bins.sums[b] = sum_minus(bins.sums[b], taken.sums[b]);
                if (bins.counts)
                    bins.counts[b] = sum_minus(bins.counts[b], taken.counts[b]);
            }
            __syncwarp(ALL_LANES);
        }
        split_search search;
        if (!begin_search(&args.grown, node.id, &feature, &search))
            continue;
        if (splits_by_runs(search.rules, &feature))
            search_runs(&best, &search, bins, feature.bins);
        else
            search_bins(&best, &search, &feature, bins);
    }
    if (holds_best(&best))
        args.candidates[warp] = best;
}

/* Lists them in the tree, or after the `offer` if there is one. */
DEVICE void list_categories(const search_args *args, searched_node searched, split *offer) {
    const growing_tree *grown = &args->grown;
    const growing_node *node = &grown->nodes[searched.id];
    const binned_feature *feature = &args->all_features[node->split.feature];
    if (!feature->categorical)
        return;
    const int32_t wanted = categories_to_list(grown, feature, searched.id);
    if (lane_id() == 0 && !offer)
        place_list(grown, searched.id, atomic_add_i64(&grown->state->listed, wanted), wanted);
    __syncwarp(ALL_LANES);
    const int32_t count = offer ? wanted : node->listed;
    int32_t *list = offer ? offered_list(offer) : node_list(grown, searched.id);
    const gradient_sum *bins = pooled_bins(&args->pool, searched.slot, node->split.first_bin).sums;
    for (int32_t first = 0, listed = 0; first < feature->bins && listed < count; first += WARP) {
        int32_t b = first + lane_id();
        bool right = b < feature->bins &&
                     category_goes_right(&grown->state->rules, feature, &node->split, bins[b], b);
        unsigned lanes = __ballot_sync(ALL_LANES, right);
        int32_t place = listed + __popc(lanes & lanes_below());
        if (right && place < count)
            list[place] = b;
        listed += __popc(lanes);
    }
}

KERNEL(settle_kernel, search_args, SEARCH_THREADS) {
    const int64_t warp = grid_thread() / WARP;
    const searched_node node = node_in_batch(&args.grown, &args.batch, warp);
    if (node.id < 0)
        return;
    split best = no_split();
    for (int32_t part = lane_id(); part < args.parts; part += WARP)
        keep_better(&best, &args.candidates[warp * args.parts + part]);
    split *offer =
        args.shares.ranks ? offer_of(&args.shares, &args.batch, args.shares.rank, warp) : NULL;
    if (holds_best(&best)) {
        if (offer)
            *offer = best;
        args.grown.nodes[node.id].split = best;
        settle_node(&args.grown, args.all_features, node.id, node.slot);
    }
    __syncwarp(ALL_LANES);
    if (args.grown.nodes[node.id].splits)
        list_categories(&args, node, offer);
}
