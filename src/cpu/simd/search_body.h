/* The search for a numeric feature's threshold: a part of loops_body.h. */
#include "cpu/simd/loops.h"

/* The rows before each bin. */
typedef struct running_sums {
    int64_t *restrict g, *restrict h, *restrict rows;
    int64_t *restrict scores; /* of the threshold there */
} running_sums;

PORTABLE running_sums running_sums_in(int64_t *scratch, int64_t count) {
    return (running_sums){scratch, scratch + count, scratch + 2 * count, scratch + 3 * count};
}

/* Scores the thresholds that have those rows and `extra` on their left. The flags are constants.
 * Scores aren't negative, so their bits order as they do, and an integer maximum vectorises where a
 * floating one may not. */
PORTABLE int64_t score_each(const split_search *source, running_sums before, int32_t count,
                            gradient_stats extra, int64_t *restrict scores, bool counted,
                            bool bounded) {
    split_search search = *source;
    split_rules rules = *source->rules;
    if (!counted)
        search.total.rows = extra.rows = rules.min_data_in_leaf = 0;
    int64_t top = 0;
    for (int32_t b = 0; b < count; b++) {
        gradient_stats left = {{before.g[b] + extra.sum.g, before.h[b] + extra.sum.h},
                               counted ? before.rows[b] + extra.rows : 0};
        scores[b] = (int64_t)double_bits(split_score(&search, &rules, left, bounded));
        top = max_i64(top, scores[b]);
    }
    return top;
}

static int64_t score_thresholds(const split_search *search, running_sums before, int32_t count,
                                gradient_stats extra, int64_t *scores) {
    if (search->rules->min_data_in_leaf > 0)
        return search->rules->bounded
                   ? score_each(search, before, count, extra, scores, true, true)
                   : score_each(search, before, count, extra, scores, true, false);
    return search->rules->bounded ? score_each(search, before, count, extra, scores, false, true)
                                  : score_each(search, before, count, extra, scores, false, false);
}

/* False if no threshold can reach `score`. It needs no division. */
static bool may_reach(const split_search *search, running_sums before, int32_t count,
                      gradient_sum extra, double score) {
    const gain_bound terms = gain_bound_for(search, score, 0x1p-30);
    const double lambda = terms.lambda, bar = terms.bar, least = terms.least;
    const gradient_sum rest = sum_minus(search->total.sum, extra);
    if (!(bar > 0) || !takes_path(PATH_THRESHOLD_BOUND))
        return true;
    int64_t reached = 0;
    for (int32_t b = 0; b < count; b++) {
        const double g_left = double_from_int64(before.g[b] + extra.g);
        const double g_right = double_from_int64(rest.g - before.g[b]);
        const double h_left = double_from_int64(before.h[b] + extra.h);
        const double h_right = double_from_int64(rest.h - before.h[b]);
        const double left = h_left + lambda, right = h_right + lambda;
        const bool heavy = (h_left < h_right ? h_left : h_right) >= least;
        reached |=
            heavy & (g_left * g_left * right + g_right * g_right * left >= bar * left * right);
    }
    return reached;
}

static void search_running(split *best, const split_search *search, running_sums before,
                           int32_t count, gradient_stats present, bool try_bound) {
    const bool counted = search->rules->min_data_in_leaf > 0;
    const gradient_stats missing = stats_minus(search->total, present);
    for (int side = 0; present.sum.h != 0 && side <= matters(search->rules, missing); side++) {
        const gradient_stats extra = side ? missing : no_rows();
        if (try_bound && !may_reach(search, before, count, extra.sum, best->score))
            continue;
        int64_t top = score_thresholds(search, before, count, extra, before.scores);
        if (top == 0 || top < (int64_t)double_bits(best->score))
            continue;
        int64_t bin = count;
        for (int64_t b = 0; b < count; b++)
            bin = min_i64(bin, before.scores[b] == top ? b : count);
        gradient_stats left = {{before.g[bin], before.h[bin]}, counted ? before.rows[bin] : 0};
        consider_bin(best, search, (int32_t)bin, left, missing);
    }
}

static void search_thresholds(split *best, const split_search *search, feature_bins bins,
                              int32_t count, int64_t *scratch) {
    const running_sums before = running_sums_in(scratch, count);
    gradient_stats present = no_rows();
#pragma GCC unroll 4
    for (int32_t b = 0; b < count; b++) {
        before.g[b] = present.sum.g;
        before.h[b] = present.sum.h;
        present.sum = sum_plus(present.sum, bins.sums[b]);
    }
    for (int32_t b = 0; bins.counts && b < count; b++) {
        before.rows[b] = present.rows;
        present.rows += bins.counts[b].h;
    }
    search_running(best, search, before, count, present, true);
}
