/* The rules of splitting in a tree's integer units, in which both backends bound gains.
 */
#ifndef GBT_TREE_UNIT_RULES_H
#define GBT_TREE_UNIT_RULES_H

#include "tree/split.h"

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
