/* The second half of making a bitmask_plan. */
#ifndef GBT_PREDICT_BITMASK_COLUMNS_H
#define GBT_PREDICT_BITMASK_COLUMNS_H

#include "predict/bitmask/plan.h"

typedef struct chosen_splits {
    const flat_trees *flat;
    int32_t count;
    bitmask_split *splits; /* a categorical one's `low` is its place in `sets`, for now */
    int32_t *nodes;        /* of the splits */
    category_set *sets;
} chosen_splits;

/* Gives the plan its columns, tests and their masks, points the numeric splits at them, and fills
 * the sets. False if memory ran out. */
bool add_bitmask_columns(bitmask_plan *plan, const chosen_splits *chosen, arena *scratch);

#endif
