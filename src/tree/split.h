/* The rules of splitting: scores, leaf weights, the candidates of a feature and their order.
 * The mathematics is that of Chen and Guestrin, "XGBoost" (2016), without the factor of a half. */
#ifndef GBT_TREE_SPLIT_H
#define GBT_TREE_SPLIT_H

#include "data/bins.h"
#include "tree/gradient_units.h"

typedef struct split_rules {
    double eta, gamma, lambda, alpha, min_child_weight, max_delta_step;
    int32_t min_data_in_leaf; /* 0 unless histograms count rows */
    int32_t max_cat_to_onehot, max_cat_threshold;
    bool falls_freely;     /* max_delta_step limits only the positive weights */
    bool bounded;          /* weights have bounds, from max_delta_step or monotone constraints */
    double g_unit, h_unit; /* what one integer unit is worth in the current tree */
} split_rules;

/* Some rows. Their number means something only under min_data_in_leaf. */
typedef struct gradient_stats {
    gradient_sum sum;
    int64_t rows;
} gradient_stats;

enum { STATS_WORDS = 3 };

PORTABLE gradient_stats no_rows(void) {
    gradient_stats none = {{0, 0}, 0};
    return none;
}

PORTABLE gradient_stats stats_plus(gradient_stats a, gradient_stats b) {
    gradient_stats result = {sum_plus(a.sum, b.sum), wrapping_plus(a.rows, b.rows)};
    return result;
}

PORTABLE gradient_stats stats_minus(gradient_stats a, gradient_stats b) {
    gradient_stats result = {sum_minus(a.sum, b.sum), wrapping_minus(a.rows, b.rows)};
    return result;
}

/* One feature's part of a histogram. Rows are counted in a second plane, as hessians of one unit.
 */
typedef struct feature_bins {
    gradient_sum *sums;
    gradient_sum *counts; /* NULL without min_data_in_leaf */
} feature_bins;

PORTABLE gradient_stats bin_stats(feature_bins bins, int32_t bin) {
    gradient_stats result = {bins.sums[bin], bins.counts ? bins.counts[bin].h : 0};
    return result;
}

typedef struct weight_bounds {
    double low, high;
} weight_bounds;

PORTABLE weight_bounds root_bounds(const split_rules *rules) {
    const double step = rules->max_delta_step > 0 ? rules->max_delta_step : (double)INFINITY;
    const weight_bounds bounds = {rules->falls_freely ? -(double)INFINITY : -step, step};
    return bounds;
}

/* Under a monotone constraint, `middle` lies between all leaves on the left and all on the right.
 */
PORTABLE weight_bounds child_bounds(weight_bounds bounds, int monotone, int side, double middle) {
    if (monotone != 0 && (monotone > 0) == side)
        bounds.low = middle;
    else if (monotone != 0)
        bounds.high = middle;
    return bounds;
}

/* `position` is twice a number plus a flag, and orders a feature's candidates in ties:
 *   threshold    the first bin on the right            missing goes left
 *   one-hot      the bin that goes right               missing goes left
 *   run          how many sorted categories go right   they are the last, not the first */
typedef struct split {
    gradient_stats left;
    double score;      /* of both children, plus the search's offset; 0 if there is no split */
    uint64_t boundary; /* run: the category_key of the innermost category that goes right */
    int32_t feature;   /* in the whole layout */
    int32_t feature_id;
    int32_t first_bin; /* of the feature, in this tree's histograms */
    int32_t position;
} split;

/* One feature of one node, under search. */
typedef struct split_search {
    const split_rules *rules;
    gradient_stats total;
    weight_bounds bounds;
    double offset; /* see score_offset */
    int32_t feature, feature_id, first_bin;
    int32_t monotone; /* 1: the right weight can't be below the left; -1: nor above; 0: free */
} split_search;

PORTABLE double real_gradient(const split_rules *rules, gradient_sum sum) {
    return double_from_int64(sum.g) * rules->g_unit;
}

PORTABLE double real_hessian(const split_rules *rules, gradient_sum sum) {
    return double_from_int64(sum.h) * rules->h_unit;
}

/* |G| after the L1 penalty. */
PORTABLE double shrunk_gradient(const split_rules *rules, gradient_sum sum) {
    double shrunk = fabs(real_gradient(rules, sum)) - rules->alpha;
    return shrunk > 0 ? shrunk : 0;
}

PORTABLE bool is_heavy_enough(const split_rules *rules, gradient_sum sum) {
    return (sum.h > 0) & (real_hessian(rules, sum) >= rules->min_child_weight);
}

/* The best weight, were there no bounds. */
PORTABLE double free_weight(const split_rules *rules, gradient_sum sum) {
    double size = shrunk_gradient(rules, sum) / (real_hessian(rules, sum) + rules->lambda);
    return is_heavy_enough(rules, sum) ? copysign(size, 0 - real_gradient(rules, sum)) + 0 : 0;
}

PORTABLE double leaf_weight(const split_rules *rules, weight_bounds bounds, gradient_sum sum) {
    double weight = free_weight(rules, sum);
    weight = weight < bounds.low ? bounds.low : weight;
    return weight > bounds.high ? bounds.high : weight;
}

PORTABLE float saturated_float(double value) {
    return (float)(value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : value);
}

/* Twice the loss that a leaf of this weight removes: T(G)^2 / (H + lambda) for the free weight. */
PORTABLE double leaf_score(const split_rules *rules, gradient_sum sum, double weight) {
    double curvature = real_hessian(rules, sum) + rules->lambda;
    return -(weight * (2 * real_gradient(rules, sum) + curvature * weight) +
             2 * rules->alpha * fabs(weight));
}

PORTABLE double node_score(const split_rules *rules, weight_bounds bounds, gradient_sum total) {
    return leaf_score(rules, total, leaf_weight(rules, bounds, total));
}

/* Bounds can hold a node at a weight that adds loss. Its candidates' scores are then raised by
 * this, so that all that gain something are still positive. */
PORTABLE double score_offset(const split_rules *rules, weight_bounds bounds, gradient_sum total) {
    double score = rules->bounded ? node_score(rules, bounds, total) : 0;
    return score < 0 ? -2 * score : 0;
}

/* The sum of both children's scores, or 0 if they break a rule. Mirrored splits score the same.
 * `bounded` is rules->bounded, which a caller may turn into a constant. */
PORTABLE double split_score(const split_search *search, const split_rules *rules,
                            gradient_stats on_left, bool bounded) {
    const gradient_stats on_right = stats_minus(search->total, on_left);
    const gradient_sum left = on_left.sum, right = on_right.sum;
    bool left_allowed = is_heavy_enough(rules, left), right_allowed = is_heavy_enough(rules, right);
    bool allowed = left_allowed & right_allowed;
    allowed &= min_i64(on_left.rows, on_right.rows) >= rules->min_data_in_leaf;
    double score;
    if (bounded) {
        double w_left = leaf_weight(rules, search->bounds, left);
        double w_right = leaf_weight(rules, search->bounds, right);
        score =
            leaf_score(rules, left, w_left) + leaf_score(rules, right, w_right) + search->offset;
        allowed &= (search->monotone * (w_right - w_left) >= 0) & (score > 0);
    } else { /* over a common denominator, which saves a division */
        double g_left = shrunk_gradient(rules, left), g_right = shrunk_gradient(rules, right);
        double h_left = real_hessian(rules, left) + rules->lambda;
        double h_right = real_hessian(rules, right) + rules->lambda;
        score = (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right);
    }
    return allowed ? score : 0;
}

/* Among equal scores, the lowest of these wins. */
PORTABLE uint64_t split_order(const split *candidate) {
    return (uint64_t)candidate->feature_id << 32 | (uint32_t)candidate->position;
}

PORTABLE bool outranks(double score, uint64_t order, double other_score, uint64_t other_order) {
    return score > other_score || (score == other_score && order < other_order);
}

PORTABLE void keep_better(split *best, const split *candidate) {
    if (outranks(candidate->score, split_order(candidate), best->score, split_order(best)))
        *best = *candidate;
}

PORTABLE split no_split(void) {
    split none = {no_rows(), 0, 0, 0, 0, 0, 0};
    return none;
}

PORTABLE void consider(split *best, const split_search *search, gradient_stats left,
                       int32_t position, uint64_t boundary) {
    double score = split_score(search, search->rules, left, search->rules->bounded);
    split candidate = {
        left, score, boundary, search->feature, search->feature_id, search->first_bin, position};
    keep_better(best, &candidate);
}

/* Whether the side that missing values take can matter to a split. */
PORTABLE bool matters(const split_rules *rules, gradient_stats missing) {
    return (missing.sum.g | missing.sum.h) != 0 ||
           (rules->min_data_in_leaf > 0 && missing.rows > 0);
}

/* A threshold before `bin`, or `bin` alone on the right, with missing on either side. `left` has
 * the present values on the left. */
PORTABLE void consider_bin(split *best, const split_search *search, int32_t bin,
                           gradient_stats left, gradient_stats missing) {
    consider(best, search, left, 2 * bin, 0);
    if (matters(search->rules, missing))
        consider(best, search, stats_plus(left, missing), 2 * bin + 1, 0);
}

/* A category alone on the right. `present` has all of the feature's bins. */
PORTABLE void consider_one_hot(split *best, const split_search *search, int32_t bin,
                               gradient_stats in_bin, gradient_stats present) {
    if (in_bin.sum.h > 0)
        consider_bin(best, search, bin, stats_minus(present, in_bin),
                     stats_minus(search->total, present));
}

/* Orders the categories that a node has rows of. The best two-way partition is a run of this order
 * (Fisher, "On grouping for maximum homogeneity", 1958). min_child_weight and alpha apply to whole
 * runs: they would give all rare categories the weight 0, and leave those in the order of their
 * names. lambda keeps them in the order of their labels, and away from its ends. It counts several
 * times, to the effect of LightGBM's cat_smooth, because the ends pick out the luckiest of many. */
PORTABLE uint64_t category_key(const split_rules *rules, gradient_sum in_bin, int32_t bin) {
    const double smoothing = 4 * rules->lambda;
    double weight = (0 - real_gradient(rules, in_bin)) / (real_hessian(rules, in_bin) + smoothing);
    return (uint64_t)float_order(saturated_float(weight)) << 32 | (uint32_t)bin;
}

/* `count` categories from one end of that order, up to the one with `key`, go right; `run` has
 * their rows. Missing values, and categories that the node has no rows of, stay with the rest. */
PORTABLE void consider_run(split *best, const split_search *search, int32_t count, bool from_end,
                           uint64_t key, gradient_stats run) {
    consider(best, search, stats_minus(search->total, run), 2 * count + from_end, key);
}

PORTABLE bool splits_by_runs(const split_rules *rules, const binned_feature *feature) {
    return feature->categorical && feature->bins >= rules->max_cat_to_onehot;
}

PORTABLE bool category_goes_right(const split_rules *rules, const binned_feature *feature,
                                  const split *chosen, gradient_sum in_bin, int32_t bin) {
    if (!splits_by_runs(rules, feature))
        return bin == chosen->position / 2;
    if (in_bin.h == 0)
        return false;
    uint64_t key = category_key(rules, in_bin, bin);
    return chosen->position & 1 ? key >= chosen->boundary : key <= chosen->boundary;
}

/* The rules of splitting in a tree's integer units, in which both backends bound gains. */
typedef struct unit_rules {
    double alpha, lambda, min_child_weight;
    double per_score; /* turns a score into these units */
} unit_rules;

/* The units are powers of two, so nothing is rounded. */
PORTABLE unit_rules rules_in_units(const split_rules *rules) {
    const double per_g = 1 / rules->g_unit, per_h = 1 / rules->h_unit;
    unit_rules scaled = {rules->alpha * per_g, rules->lambda * per_h,
                         rules->min_child_weight * per_h, per_g * per_g * rules->h_unit};
    return scaled;
}

#endif
