/* The terms of the cheap tests by which most features are passed over without being scored. */
#ifndef GBT_CPU_SPLIT_GAIN_BOUND_H
#define GBT_CPU_SPLIT_GAIN_BOUND_H

#include "tree/unit_rules.h"

/* What a split needs to reach a score, in the tree's integer units. It leaves out penalties and
 * constraints, which only lower a score. */
typedef struct bounding {
    double lambda, bar, least; /* the last of a child's hessian sum */
} bounding;

/* `margin` must be far above what rounding can do. */
PORTABLE bounding gain_bound_for(const split_search *search, double score, double margin) {
    const unit_rules rules = rules_in_units(search->rules);
    const double least = rules.min_child_weight * (1 - margin);
    return (bounding){rules.lambda, (score * (1 - margin) - search->offset) * rules.per_score,
                      least > 1 ? least : 1};
}

#endif
