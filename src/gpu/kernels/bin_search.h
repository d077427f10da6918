/* How a warp searches a feature's bins in their order, for a threshold or a single category. */
#ifndef GBT_GPU_KERNELS_BIN_SEARCH_H
#define GBT_GPU_KERNELS_BIN_SEARCH_H

#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/search_kernels.h"

/* A warp's search of some of a node's features. */
typedef struct warp_search {
    split *best; /* of this lane */
    const gain_bound *bounding;
    float floor; /* the gain bound's, for the best of all lanes */
} warp_search;

/* A feature's bins in the pool, or with their sums on the warp's stage. There the gaps let eight
 * lanes that are eight bins apart read different banks. */
typedef struct staged_bins {
    feature_bins bins;
    int32_t gaps; /* a mask: all ones on the stage */
} staged_bins;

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

DEVICE gradient_sum staged_sum(staged_bins from, int32_t bin) {
    return from.bins.sums[bin + (bin >> 3 & from.gaps)];
}

DEVICE gradient_stats staged_stats(staged_bins from, int32_t bin) {
    gradient_stats result = {staged_sum(from, bin), from.bins.counts ? from.bins.counts[bin].h : 0};
    return result;
}

/* warp_scan, which leaves out the rows unless they are `counted`. */
DEVICE gradient_stats warp_scan_stats(gradient_stats own, bool counted, gradient_stats *total) {
    gradient_stats before = no_rows();
    before.sum.g = warp_scan(own.sum.g, &total->sum.g);
    before.sum.h = warp_scan(own.sum.h, &total->sum.h);
    if (counted)
        before.rows = warp_scan(own.rows, &total->rows);
    return before;
}

/* A lane's run of neighbouring bins, with the sums of those before it and of all. */
typedef struct bin_run {
    int32_t first, end;
    gradient_stats before, present;
} bin_run;

DEVICE bin_run scan_bins(staged_bins from, int32_t count) {
    const int32_t share = (count + WARP - 1) / WARP, first = lane_id() * share;
    bin_run run = {first, min_i32(first + share, count), no_rows(), no_rows()};
    gradient_stats own = no_rows();
    for (int32_t b = run.first; b < run.end; b++)
        own = stats_plus(own, staged_stats(from, b));
    run.before = warp_scan_stats(own, from.bins.counts != NULL, &run.present);
    return run;
}

/* The two highest bounds among a run's thresholds. */
typedef struct run_bounds {
    float top, second;
    int32_t top_bin;
} run_bounds;

/* Leaves out a threshold that follows an empty bin: it ties with the one before, and loses. */
DEVICE run_bounds bound_run(const gain_bound *bounding, const split_search *search,
                            staged_bins from, const bin_run *run) {
    const gradient_sum total = search->total.sum, missing = sum_minus(total, run->present.sum);
    run_bounds found = {0, 0, 0};
    gradient_sum left = run->before.sum;
    bool fresh = true;
    for (int32_t b = run->first; b < run->end; b++) {
        float bound = score_bound(bounding, total, left);
        if (missing.g | missing.h)
            bound = at_least(bound, score_bound(bounding, total, sum_plus(left, missing)));
        bound = fresh ? bound : 0;
        found.second = at_least(found.second, at_most(bound, found.top));
        found.top_bin = bound > found.top ? b : found.top_bin;
        found.top = at_least(found.top, bound);
        const gradient_stats in_bin = staged_stats(from, b);
        fresh = (in_bin.sum.g | in_bin.sum.h | in_bin.rows) != 0;
        left = sum_plus(left, in_bin.sum);
    }
    return found;
}

/* Scores the run's candidates at the bins from `first` to `end`. */
DEVICE void score_bins(split *best, const split_search *search, bool one_hot, staged_bins from,
                       const bin_run *run, int32_t first, int32_t end) {
    gradient_stats left = run->before;
    for (int32_t b = run->first; b < first; b++)
        left = stats_plus(left, staged_stats(from, b));
#pragma unroll 1
    for (int32_t b = first; b < end; b++) {
        if (one_hot)
            consider_one_hot(best, search, b, staged_stats(from, b), run->present);
        else
            consider_bin(best, search, b, left, stats_minus(search->total, run->present));
        left = stats_plus(left, staged_stats(from, b));
    }
}

/* Each lane scores its likeliest threshold, if that passes the gain bound. This mostly raises the
 * floor above all the others. */
DEVICE void search_bins(warp_search *own, const split_search *search, const binned_feature *feature,
                        staged_bins from) {
    const bin_run run = scan_bins(from, feature->bins);
    if (!feature->categorical && !search->rules->bounded) {
        const run_bounds bounds = bound_run(own->bounding, search, from, &run);
        const bool passes = bounds.top > 0 && bounds.top >= own->floor;
        if (!__any_sync(ALL_LANES, passes))
            return;
        if (passes)
            score_bins(own->best, search, false, from, &run, bounds.top_bin, bounds.top_bin + 1);
        own->floor = warp_max(gain_bound_floor(own->bounding, own->best->score));
        if (bounds.second == 0 || bounds.second < own->floor)
            return;
    }
    score_bins(own->best, search, feature->categorical, from, &run, run.first, run.end);
}

#endif
