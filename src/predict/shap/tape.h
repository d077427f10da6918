/* Plans a tape, on which a row's trees are explained side by side. A sum rounds according to the
 * order of its credits, so the trees only write theirs down: those of one sum next to each other,
 * and in the order in which explain_rows would add them. */
#ifndef GBT_PREDICT_SHAP_TAPE_H
#define GBT_PREDICT_SHAP_TAPE_H

#include "base/memory.h"
#include "predict/shap/trees.h"

/* At least the credits of one row. */
int64_t most_credits(const shap_trees *trees);

/* That number and those of all outputs' sums must fit 31 bits. The arrays are in `memory`. */
gbt_status plan_tape(const flat_trees *flat, const shap_trees *trees, arena *memory,
                     tape_plan *plan);

#endif
