/* Searches histograms for splits on a GPU. A warp takes one feature of one node at a time, and each
 * lane keeps the best candidate that it has seen. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"
#include "gpu/screen.h"

/* A warp's search of some of a node's features. */
typedef struct warp_search {
    split *best; /* of this lane */
    split_screen screen;
    float floor; /* the screen's, for the best of all lanes */
} warp_search;

/* A feature's bins in the pool, or with their sums on the warp's stage. There the gaps let eight
 * lanes that are eight bins apart read different banks. */
typedef struct staged_bins {
    feature_bins bins;
    int32_t gaps; /* a mask: all ones on the stage */
} staged_bins;

DEVICE gradient_sum staged_sum(staged_bins from, int32_t bin) {
    return from.bins.sums[bin + (bin >> 3 & from.gaps)];
}

DEVICE tally staged_tally(staged_bins from, int32_t bin) {
    tally result = {staged_sum(from, bin), from.bins.counts ? from.bins.counts[bin].h : 0};
    return result;
}

/* A lane's run of neighbouring bins, with the sums of those before it and of all. */
typedef struct bin_run {
    int32_t first, end;
    tally before, present;
} bin_run;

DEVICE bin_run scan_bins(staged_bins from, int32_t count) {
    const int32_t share = (count + WARP - 1) / WARP, first = lane_id() * share;
    bin_run run = {first, min_i32(first + share, count), no_rows(), no_rows()};
    tally own = no_rows();
    for (int32_t b = run.first; b < run.end; b++)
        own = tally_plus(own, staged_tally(from, b));
    run.before.sum.g = warp_scan(own.sum.g, &run.present.sum.g);
    run.before.sum.h = warp_scan(own.sum.h, &run.present.sum.h);
    if (from.bins.counts)
        run.before.rows = warp_scan(own.rows, &run.present.rows);
    return run;
}

/* The two highest bounds among a run's thresholds. */
typedef struct run_bounds {
    float top, second;
    int32_t top_bin;
} run_bounds;

/* Leaves out a threshold that follows an empty bin: it ties with the one before, and loses. */
DEVICE run_bounds bound_run(const split_screen *screen, const split_search *search,
                            staged_bins from, const bin_run *run) {
    const gradient_sum total = search->total.sum, missing = sum_minus(total, run->present.sum);
    run_bounds found = {0, 0, 0};
    gradient_sum left = run->before.sum;
    bool fresh = true;
    for (int32_t b = run->first; b < run->end; b++) {
        float bound = score_bound(screen, total, left);
        if (missing.g | missing.h)
            bound = at_least(bound, score_bound(screen, total, sum_plus(left, missing)));
        bound = fresh ? bound : 0;
        found.second = at_least(found.second, at_most(bound, found.top));
        found.top_bin = bound > found.top ? b : found.top_bin;
        found.top = at_least(found.top, bound);
        const tally in_bin = staged_tally(from, b);
        fresh = (in_bin.sum.g | in_bin.sum.h | in_bin.rows) != 0;
        left = sum_plus(left, in_bin.sum);
    }
    return found;
}

/* Scores the run's candidates at the bins from `first` to `end`. */
DEVICE void score_bins(split *best, const split_search *search, bool one_hot, staged_bins from,
                       const bin_run *run, int32_t first, int32_t end) {
    tally left = run->before;
    for (int32_t b = run->first; b < first; b++)
        left = tally_plus(left, staged_tally(from, b));
#pragma unroll 1
    for (int32_t b = first; b < end; b++) {
        if (one_hot)
            consider_one_hot(best, search, b, staged_tally(from, b), run->present);
        else
            consider_bin(best, search, b, left, tally_minus(search->total, run->present));
        left = tally_plus(left, staged_tally(from, b));
    }
}

/* Each lane scores its likeliest threshold, if that passes the screen. This mostly raises the floor
 * above all the others. */
DEVICE void search_bins(warp_search *own, const split_search *search, const binned_feature *feature,
                        staged_bins from) {
    const bin_run run = scan_bins(from, feature->bins);
    if (!feature->categorical && !search->rules->bounded) {
        const run_bounds bounds = bound_run(&own->screen, search, from, &run);
        const bool passes = bounds.top > 0 && bounds.top >= own->floor;
        if (!__any_sync(ALL_LANES, passes))
            return;
        if (passes)
            score_bins(own->best, search, false, from, &run, bounds.top_bin, bounds.top_bin + 1);
        own->floor = warp_max(screen_floor(&own->screen, own->best->score));
        if (bounds.second == 0 || bounds.second < own->floor)
            return;
    }
    score_bins(own->best, search, feature->categorical, from, &run, run.first, run.end);
}

#define NO_KEY (~(uint64_t)0)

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
    const category_order order = {search->rules, bins.sums, count, from_end ? NO_KEY : 0};
    const int32_t most = search->rules->max_cat_threshold;
    uint64_t offered = next_key(&order, lane_id(), WARP, 0), picked = warp_min(offered);
    tally run = no_rows();
    for (int32_t taken = 0; taken < most && picked != NO_KEY;) {
        uint64_t own_key = 0;
        tally own_run = run;
        int32_t own_count = 0;
        for (int turn = 0; turn < WARP && taken < most && picked != NO_KEY; turn++) {
            const int32_t bin = (int32_t)(uint32_t)(picked ^ order.flip), owner = bin % WARP;
            run = tally_plus(run, bin_tally(bins, bin));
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

/* Reads `own` less any `taken` with neighbouring lanes at neighbouring bins. That goes to the stage
 * if there is one, and back to `own` if it is to be `kept`. */
DEVICE void gather_sums(gradient_sum *own, const gradient_sum *taken, int32_t count,
                        search_stage *stage, bool kept) {
    enum { AT_ONCE = 4 };
    for (int32_t first = lane_id(); first < count; first += AT_ONCE * WARP) {
        gradient_sum sums[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            const int32_t b = first + i * WARP;
            sums[i] = sum_minus(b < count ? own[b] : no_rows().sum,
                                b < count && taken ? taken[b] : no_rows().sum);
        }
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            const int32_t b = first + i * WARP;
            if (b < count && stage)
                stage->sums[b + b / 8] = sums[i];
            if (b < count && kept)
                own[b] = sums[i];
        }
    }
}

/* The difference of a derived node isn't written back if nothing will read it there. */
DEVICE staged_bins gather_bins(const search_args *args, searched_node node,
                               const binned_feature *feature, search_stage *stage) {
    staged_bins found = {pooled_bins(&args->pool, node.slot, feature->first_bin), 0};
    const bool derived = node.sibling_slot >= 0;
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
        for (int from_end = 0; from_end < 2; from_end++)
            search_runs(own->best, search, found.bins, feature->bins, from_end);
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
    search_grid grid = {jobs_in_level(args->grown.state, &args->batch) << args->batch.subtract, 0};
    grid.parts =
        max_i32(1, min_i32(args->warps / max_i32(grid.nodes, 1), args->layout.feature_count));
    return grid;
}

/* Siblings go to neighbouring warps, which then read the built one's bins at the same time. */
KERNEL(search_kernel, search_args, SEARCH_BLOCKS *SEARCH_THREADS) {
    SHARED(search_stage, stages);
    search_stage *stage = &stages[threadIdx.x / WARP];
    const search_grid grid = grid_of(&args);
    const split_rules *rules = &args.grown.state->rules;
    for (int32_t task = (int32_t)(grid_thread() / WARP); task < grid.nodes * grid.parts;
         task += (int32_t)(grid_threads() / WARP)) {
        const int32_t index = task % grid.nodes, part = task / grid.nodes;
        const searched_node node = node_in_batch(&args.grown, &args.batch, index);
        const int32_t features =
            has_weight_to_split(rules, &args.grown.nodes[node.id]) ? args.layout.feature_count : 0;
        warp_search own = {&stage->best[lane_id()], screen_for(rules), 0};
        *own.best = no_split();
        for (int32_t f = part; f < features; f += grid.parts) {
            const binned_feature feature = args.layout.features[f];
            if (owns_feature(&args.shares, &feature))
                search_feature(&args, node, &feature, stage, &own);
        }
        if (holds_best(own.best))
            args.candidates[index * grid.parts + part] = *own.best;
    }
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

DEVICE void settle_by_warp(const search_args *args, int32_t index, int32_t parts) {
    const searched_node node = node_in_batch(&args->grown, &args->batch, index);
    split best = no_split();
    for (int32_t part = lane_id(); part < parts; part += WARP)
        keep_better(&best, &args->candidates[index * parts + part]);
    split *offer =
        args->shares.ranks ? offer_of(&args->shares, &args->batch, args->shares.rank, index) : NULL;
    if (holds_best(&best)) {
        if (offer)
            *offer = best;
        args->grown.nodes[node.id].split = best;
        settle_node(&args->grown, args->all_features, node.id, node.slot);
    }
    __syncwarp(ALL_LANES);
    if (args->grown.nodes[node.id].splits)
        list_categories(args, node, offer);
}

KERNEL(settle_kernel, search_args, SEARCH_THREADS) {
    const search_grid grid = grid_of(&args);
    for (int64_t index = grid_thread() / WARP; index < grid.nodes; index += grid_threads() / WARP)
        settle_by_warp(&args, (int32_t)index, grid.parts);
}
