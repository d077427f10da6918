/* Upper bounds on the scores of splits, in single precision, which is up to 64 times as fast as
 * double on a GPU. Only a candidate whose bound reaches the best score so far is scored exactly, so
 * the result is that of scoring all.
 *
 * They are worked out in a tree's integer units, where sums are below 2^62 and nothing can overflow
 * or underflow. Raising |G| by 2^-20 of itself raises a score by 32 roundings, and covers the 20
 * that the conversions, a fast division and the rest can take away. */
#ifndef GBT_GPU_KERNELS_GAIN_BOUND_H
#define GBT_GPU_KERNELS_GAIN_BOUND_H

#include "gpu/kernels/kernel.h"
#include "tree/split.h"

/* For rules that aren't `bounded`. It doesn't look at numbers of rows. */
typedef struct gain_bound {
    float alpha, lambda, least_hessian;
    double per_score; /* turns a score into the units of the bounds */
} gain_bound;

PORTABLE gain_bound gain_bound_for(const split_rules *rules) {
    const unit_rules scaled = rules_in_units(rules);
    const float lambda = saturated_float(scaled.lambda);
    const float weight = saturated_float(scaled.min_child_weight) * (1 - 0x1p-20F);
    gain_bound bounding = {saturated_float(scaled.alpha), lambda < 0x1p62F ? lambda : 0x1p62F,
                           at_least(weight, 1), scaled.per_score};
    return bounding;
}

/* What a bound must reach for its candidate to match `score`. */
PORTABLE float gain_bound_floor(const gain_bound *bounding, double score) {
    return saturated_float(score * bounding->per_score);
}

PORTABLE float side_bound(const gain_bound *bounding, gradient_sum sum) {
    const float g = at_least(fabsf((float)sum.g) * (1 + 0x1p-20F) - bounding->alpha, 0);
    return ROUGH_QUOTIENT(g * g, (float)sum.h + bounding->lambda);
}

/* 0 only if split_score is. */
PORTABLE float score_bound(const gain_bound *bounding, gradient_sum total, gradient_sum left) {
    const gradient_sum right = sum_minus(total, left);
    const bool allowed = at_most((float)left.h, (float)right.h) >= bounding->least_hessian;
    const float bound = side_bound(bounding, left) + side_bound(bounding, right);
    return allowed ? bound : 0;
}

#endif
