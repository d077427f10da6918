/* The rules of splitting: scores, leaf weights, the candidates of a feature and their order.
 * The mathematics is that of Chen and Guestrin, "XGBoost" (2016), without the factor of a half. */
#ifndef GBT_TREE_SPLIT_H
#define GBT_TREE_SPLIT_H

#include "data/bins.h"
#include "tree/gradient_units.h"

typedef struct split_rules {
    double eta, gamma, lambda, alpha, min_child_weight, max_delta_step;
    int32_t max_cat_to_onehot, max_cat_threshold;
    double g_unit, h_unit; /* what one integer unit is worth in the current tree */
} split_rules;

/* `position` is twice a number plus a flag, and orders a feature's candidates in ties:
 *   threshold    the first bin on the right            missing goes left
 *   one-hot      the bin that goes right               missing goes left
 *   run          how many sorted categories go right   they are the last, not the first */
typedef struct split {
    gradient_sum left;
    double score;      /* of both children; 0 if there is no split */
    uint64_t boundary; /* run: the category_key of the innermost category that goes right */
    int32_t feature;   /* in the layout */
    int32_t feature_id;
    int32_t position;
} split;

/* One feature of one node, under search. */
typedef struct split_search {
    const split_rules *rules;
    gradient_sum total;
    int32_t feature, feature_id;
} split_search;

PORTABLE double real_hessian(const split_rules *rules, gradient_sum sum) {
    return double_from_int64(sum.h) * rules->h_unit;
}

/* |G| after the L1 penalty. */
PORTABLE double shrunk_gradient(const split_rules *rules, gradient_sum sum) {
    double shrunk = fabs(double_from_int64(sum.g) * rules->g_unit) - rules->alpha;
    return shrunk > 0 ? shrunk : 0;
}

/* |weight|, for a positive hessian. */
PORTABLE double step_size(const split_rules *rules, gradient_sum sum) {
    double step = shrunk_gradient(rules, sum) / (real_hessian(rules, sum) + rules->lambda);
    return rules->max_delta_step > 0 && step > rules->max_delta_step ? rules->max_delta_step : step;
}

PORTABLE bool is_heavy_enough(const split_rules *rules, gradient_sum sum) {
    return (sum.h > 0) & (real_hessian(rules, sum) >= rules->min_child_weight);
}

PORTABLE double leaf_weight(const split_rules *rules, gradient_sum sum) {
    if (!is_heavy_enough(rules, sum))
        return 0;
    return sum.g > 0 ? 0 - step_size(rules, sum) : step_size(rules, sum);
}

PORTABLE float saturated_float(double value) {
    return (float)(value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : value);
}

/* Twice the loss that a leaf's weight removes: G^2 / (H + lambda), unless the step is clipped. */
PORTABLE double leaf_score(const split_rules *rules, gradient_sum sum) {
    double step = step_size(rules, sum);
    return step *
           (2 * shrunk_gradient(rules, sum) - (real_hessian(rules, sum) + rules->lambda) * step);
}

/* The sum of both children's scores, or 0 if one is too light. Mirrored splits score the same. */
PORTABLE double split_score(const split_rules *rules, gradient_sum left, gradient_sum right) {
    double score;
    if (rules->max_delta_step > 0) {
        score = leaf_score(rules, left) + leaf_score(rules, right);
    } else { /* over a common denominator, which saves a division */
        double g_left = shrunk_gradient(rules, left), g_right = shrunk_gradient(rules, right);
        double h_left = real_hessian(rules, left) + rules->lambda;
        double h_right = real_hessian(rules, right) + rules->lambda;
        score = (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right);
    }
    bool left_allowed = is_heavy_enough(rules, left), right_allowed = is_heavy_enough(rules, right);
    return left_allowed & right_allowed ? score : 0;
}

PORTABLE double split_gain(const split_rules *rules, const split *chosen, gradient_sum total) {
    return chosen->score - leaf_score(rules, total);
}

/* The relative floor refuses gains that are mere rounding, at any scale of the labels. */
PORTABLE bool split_is_worthwhile(const split_rules *rules, const split *best, gradient_sum total) {
    if (best->score == 0)
        return false;
    double gain = split_gain(rules, best, total);
    return gain >= rules->gamma && gain > 0x1p-40 * best->score;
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
    split none = {{0, 0}, 0, 0, 0, 0, 0};
    return none;
}

PORTABLE void consider(split *best, const split_search *search, gradient_sum left, int32_t position,
                       uint64_t boundary) {
    double score = split_score(search->rules, left, sum_minus(search->total, left));
    split candidate = {left, score, boundary, search->feature, search->feature_id, position};
    keep_better(best, &candidate);
}

/* A threshold before `bin`, or `bin` alone on the right, with missing on either side. `left` sums
 * the present values on the left. */
PORTABLE void consider_bin(split *best, const split_search *search, int32_t bin, gradient_sum left,
                           gradient_sum missing) {
    consider(best, search, left, 2 * bin, 0);
    if (missing.h != 0)
        consider(best, search, sum_plus(left, missing), 2 * bin + 1, 0);
}

/* A category alone on the right. `present` sums all of the feature's bins. */
PORTABLE void consider_one_hot(split *best, const split_search *search, int32_t bin,
                               gradient_sum in_bin, gradient_sum present) {
    if (in_bin.h > 0)
        consider_bin(best, search, bin, sum_minus(present, in_bin),
                     sum_minus(search->total, present));
}

/* Orders the categories that a node has rows of. The best two-way partition is a run of this order
 * (Fisher, "On grouping for maximum homogeneity", 1958). */
PORTABLE uint64_t category_key(const split_rules *rules, gradient_sum in_bin, int32_t bin) {
    return (uint64_t)float_order(saturated_float(leaf_weight(rules, in_bin))) << 32 | (uint32_t)bin;
}

/* `count` categories from one end of that order, up to the one with `key`, summed in `run`, go
 * right. Missing values, and categories that the node has no rows of, stay with the rest. */
PORTABLE void consider_run(split *best, const split_search *search, int32_t count, bool from_end,
                           uint64_t key, gradient_sum run) {
    consider(best, search, sum_minus(search->total, run), 2 * count + from_end, key);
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

PORTABLE bool missing_goes_left(const split_rules *rules, const binned_feature *feature,
                                const split *chosen) {
    return splits_by_runs(rules, feature) || (chosen->position & 1);
}

#endif
