/* The terms of the cheap tests by which most features are passed over without being scored. */
#ifndef GBT_CPU_SCREEN_H
#define GBT_CPU_SCREEN_H

#include "tree/split.h"

/* What a split needs to reach a score, in the tree's integer units. It leaves out penalties and
 * constraints, which only lower a score. */
typedef struct screen {
    double lambda, bar, least; /* the last of a child's hessian sum */
} screen;

/* `margin` must be far above what rounding can do. */
PORTABLE screen screen_for(const split_search *search, double score, double margin) {
    const split_rules *rules = search->rules;
    const double per_h = 1 / rules->h_unit, per_g = 1 / rules->g_unit;
    const double least = rules->min_child_weight * per_h * (1 - margin);
    return (screen){rules->lambda * per_h,
                    (score * (1 - margin) - search->offset) * rules->h_unit * per_g * per_g,
                    least > 1 ? least : 1};
}

#endif
