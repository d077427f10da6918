/* Searches histograms for splits on a GPU. A warp takes some features of one node: those with few
 * bins a lane each, and the others one at a time. Each lane keeps the best that it has seen. */
#include "gpu/kernels/shortlist.h"

enum { FEW_BINS = 8 };

/* The difference of a derived node isn't written back if nothing will read it there. That of a
 * feature with shortlists is in place already. */
DEVICE staged_bins gather_bins(const search_args *args, searched_node node,
                               const binned_feature *feature, search_stage *stage) {
    staged_bins found = {pooled_bins(&args->pool, node.slot, feature->first_bin), 0};
    const bool derived = node.sibling_slot >= 0 && shortlisted_number(&args->lists, feature) < 0;
    const bool staged = feature->bins <= NARROW_CODES && !feature->categorical;
    const bool last = args->grown.nodes[node.id].depth + 1 == args->max_depth;
    feature_bins taken = {NULL, NULL};
    if (derived)
        taken = pooled_bins(&args->pool, node.sibling_slot, feature->first_bin);
    if (derived || staged)
        gather_sums(found.bins.sums, taken.sums, feature->bins, staged ? stage : NULL,
                    derived && !(staged && last));
    if (taken.counts)
        gather_sums(found.bins.counts, taken.counts, feature->bins, NULL, true);
    if (staged) {
        found.bins.sums = stage->sums;
        found.gaps = ~0;
    }
    return found;
}

DEVICE void search_ends(const search_args *args, searched_node node, const binned_feature *feature,
                        const split_search *search, feature_bins bins, split *best) {
    const int32_t number = shortlisted_number(&args->lists, feature);
#pragma unroll 1
    for (int from_end = 0; from_end < 2; from_end++) {
        shortlist list;
        if (find_shortlist(&args->lists, node.slot, number, from_end, &list))
            search_shortlist(best, search, bins, list, from_end);
        else
            search_runs(best, search, bins, feature->bins, from_end);
    }
}

DEVICE void search_feature(const search_args *args, searched_node node,
                           const binned_feature *feature, search_stage *stage, warp_search *own) {
    const split_search *search = &stage->search;
    __syncwarp(ALL_LANES);
    const bool allowed =
        lane_id() == 0 && begin_search(&args->grown, node.id, feature, &stage->search);
    const staged_bins found = gather_bins(args, node, feature, stage);
    __syncwarp(ALL_LANES);
    if (!__any_sync(ALL_LANES, allowed))
        return;
    if (!splits_by_runs(search->rules, feature))
        search_bins(own, search, feature, found);
    else
        search_ends(args, node, feature, search, found.bins, own->best);
}

DEVICE void search_alone(const search_args *args, searched_node node, const binned_feature *feature,
                         search_stage *stage) {
    const staged_bins found = {pooled_bins(&args->pool, node.slot, feature->first_bin), 0};
    const feature_bins own = found.bins;
    bin_run all = {0, feature->bins, no_rows(), no_rows()};
#pragma unroll 1
    for (int32_t b = 0; b < feature->bins; b++) {
        if (node.sibling_slot >= 0) {
            const feature_bins taken =
                pooled_bins(&args->pool, node.sibling_slot, feature->first_bin);
            own.sums[b] = sum_minus(own.sums[b], taken.sums[b]);
            if (own.counts)
                own.counts[b] = sum_minus(own.counts[b], taken.counts[b]);
        }
        all.present = stats_plus(all.present, bin_stats(own, b));
    }
    split_search *search = &stage->alone[lane_id()];
    if (begin_search(&args->grown, node.id, feature, search))
        score_bins(&stage->best[lane_id()], search, feature->categorical, found, &all, 0,
                   feature->bins);
}

/* Searches every `step`th feature from `first` on. */
DEVICE void search_features(const search_args *args, searched_node node, int32_t first,
                            int32_t step, search_stage *stage) {
    const split_rules *rules = &args->grown.state->rules;
    warp_search own = {&stage->best[lane_id()], &stage->bounding, 0};
    for (; first < args->layout.feature_count; first += WARP * step) {
        const binned_feature *features = args->layout.features + first;
        bool wanted = first + lane_id() * step < args->layout.feature_count &&
                      owns_feature(&args->shares, &features[lane_id() * step]);
        __syncwarp(ALL_LANES);
        if (wanted) {
            const binned_feature *feature = &features[lane_id() * step];
            wanted = feature->bins > FEW_BINS || splits_by_runs(rules, feature);
            if (!wanted)
                search_alone(args, node, feature, stage);
        }
        for (unsigned left = __ballot_sync(ALL_LANES, wanted); left; left &= left - 1)
            search_feature(args, node, &features[(__ffs(left) - 1) * step], stage, &own);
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

/* The batch's nodes that exist, and the warps that share the features of each. */
typedef struct search_grid {
    int32_t nodes, parts;
} search_grid;

DEVICE search_grid grid_of(const search_args *args) {
    search_grid grid = {nodes_in_level(args), 0};
    grid.parts =
        max_i32(1, min_i32(args->warps / max_i32(grid.nodes, 1), args->layout.feature_count));
    return grid;
}

/* Siblings go to neighbouring warps, which then read the built one's bins at the same time. */
KERNEL(search_kernel, search_args, SEARCH_BLOCKS *SEARCH_THREADS) {
    SHARED(search_stage, stages);
    search_stage *stage = &stages[threadIdx.x / WARP];
    const search_grid grid = grid_of(&args);
    if (lane_id() == 0)
        stage->bounding = gain_bound_for(&args.grown.state->rules);
    for (int32_t task = (int32_t)(grid_thread() / WARP); task < grid.nodes * grid.parts;
         task += (int32_t)(grid_threads() / WARP)) {
        const int32_t index = task % grid.nodes, part = task / grid.nodes;
        const searched_node node = node_in_batch(&args.grown, &args.batch, index);
        split *best = &stage->best[lane_id()];
        *best = no_split();
        if (has_weight_to_split(&args.grown.state->rules, &args.grown.nodes[node.id]))
            search_features(&args, node, part, grid.parts, stage);
        if (holds_best(best))
            args.candidates[index * grid.parts + part] = *best;
    }
}

/* Lists them in the tree, or after the `candidate` if there is one. */
DEVICE void list_categories(const search_args *args, searched_node searched, split *candidate) {
    const growing_tree *grown = &args->grown;
    const growing_node *node = &grown->nodes[searched.id];
    const binned_feature *feature = &args->all_features[node->split.feature];
    if (!feature->categorical)
        return;
    const int32_t wanted = categories_to_list(grown, feature, searched.id);
    if (lane_id() == 0 && !candidate)
        place_list(grown, searched.id, atomic_add_i64(&grown->state->listed, wanted), wanted);
    __syncwarp(ALL_LANES);
    const int32_t count = candidate ? wanted : node->listed;
    int32_t *list = candidate ? candidate_list(candidate) : node_list(grown, searched.id);
    const gradient_sum *bins = pooled_bins(&args->pool, searched.slot, node->split.first_bin).sums;
    const split chosen = node->split;
    const split_rules rules = grown->state->rules;
    shortlist among;
    const bool few =
        find_shortlist(&args->lists, searched.slot, shortlisted_number(&args->lists, feature),
                       chosen.position & 1, &among);
    const int32_t end = few ? *among.count : feature->bins;
    for (int32_t at = lane_id(), listed = 0; at - lane_id() < end && listed < count; at += WARP) {
        const int32_t b = at >= end ? -1 : few ? among.by_bin[at] : at;
        const bool right = b >= 0 && category_goes_right(&rules, feature, &chosen, bins[b], b);
        unsigned lanes = __ballot_sync(ALL_LANES, right);
        int32_t place = listed + __popc(lanes & lanes_below());
        if (right && place < count)
            list[place] = b;
        listed += __popc(lanes);
    }
}

DEVICE void settle_by_warp(const search_args *args, int32_t index, int32_t parts) {
    const searched_node node = node_in_batch(&args->grown, &args->batch, index);
    split best = no_split();
    for (int32_t part = lane_id(); part < parts; part += WARP)
        keep_better(&best, &args->candidates[index * parts + part]);
    split *candidate = args->shares.ranks
                           ? candidate_of(&args->shares, &args->batch, args->shares.rank, index)
                           : NULL;
    if (holds_best(&best)) {
        if (candidate)
            *candidate = best;
        args->grown.nodes[node.id].split = best;
        settle_node(&args->grown, args->all_features, node.id, node.slot);
    }
    __syncwarp(ALL_LANES);
    if (args->grown.nodes[node.id].splits)
        list_categories(args, node, candidate);
}

KERNEL(settle_kernel, search_args, SEARCH_THREADS) {
    const search_grid grid = grid_of(&args);
    for (int64_t index = grid_thread() / WARP; index < grid.nodes; index += grid_threads() / WARP)
        settle_by_warp(&args, (int32_t)index, grid.parts);
}
