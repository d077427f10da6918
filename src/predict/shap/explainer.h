/* Prepares a forest for SHAP. */
#ifndef GBT_PREDICT_SHAP_EXPLAINER_H
#define GBT_PREDICT_SHAP_EXPLAINER_H

#include "predict/forest.h"
#include "predict/shap/trees.h"

typedef struct explainer {
    shap_trees trees;
    int64_t point_capacity; /* of trees.points, which is not in the arena */
    arena memory;
} explainer;

typedef struct shap_layout {
    int32_t outputs, features;
    const feature_index *columns; /* the only features that get a column; NULL for all */
    bool interactions;
} shap_layout;

/* `built` was made from `trees`, which supply the covers. The caller frees `self` even after a
 * failure. */
gbt_status explainer_build(explainer *self, const forest *built, const tree *trees,
                           shap_layout layout);
void explainer_free(explainer *self);

#endif
