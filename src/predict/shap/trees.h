/* Trees laid out for SHAP, and its scratch memory. shap.h explains o, z, a, r and P. */
#ifndef GBT_PREDICT_SHAP_TREES_H
#define GBT_PREDICT_SHAP_TREES_H

#include "predict/flat_trees.h"

enum { SHAP_LANES = 32 }; /* the most rows that one call takes */

typedef struct quadrature_point {
    alignas(16) float t;
    float rest; /* 1 - t, which would lose digits if it were taken from t */
    float inverse_rest;
    float weight;
} quadrature_point;

typedef struct shap_edge {
    alignas(16) int32_t split; /* the flat node that it leaves */
    int32_t position;          /* of that node's feature */
    int32_t above;             /* the edge that leads to that node; -1 at the root */
    int32_t level;             /* 1 for the root's edges */
    int32_t earlier;           /* the level of the nearest edge above with its feature, or 0 */
    float z_before;            /* the feature's z down to that level */
    float share;               /* of the split's cover */
    bool right, to_leaf;
} shap_edge;

typedef struct shap_tree {
    int32_t first_edge, end_edge; /* depth first, left before right */
    int32_t first_point, points;  /* its quadrature rule */
} shap_tree;

/* What SHAP needs beside the flat trees. */
typedef struct shap_trees {
    int32_t outputs, tree_count, edge_count, point_count;
    int32_t most_depth, most_points; /* of any one tree */
    int32_t column_count;            /* the bias included */
    bool interactions;
    int32_t *first_tree; /* [outputs + 1]: trees are grouped by output */
    double *expected;    /* [outputs]: the sum of its trees' means, weighted by cover */
    int32_t *columns;    /* the column of the feature at each position */
    shap_tree *trees;
    shap_edge *edges;
    quadrature_point *points;
} shap_trees;

/* The scratch memory of `lanes` rows. Both arrays are made of slots, which hold a number for each
 * lane and lie `stride` apart. Loops over lanes vectorise where the two counts are constants. */
typedef struct shap_space {
    int32_t lanes;
    int64_t stride;
    float *work;  /* the features' values, then the levels of the path, from level 0 */
    double *sums; /* for each feature; or for each pair, with SHAP values on the diagonal */
} shap_space;

/* A level's slots. The last three come once for each point of the rule. */
enum {
    SHAP_PASSES,  /* 1 if the row takes this edge, else 0 */
    SHAP_ALIVE,   /* the feature's o down to here */
    SHAP_PRODUCT, /* of the point's weight and every feature's a down to here */
    SHAP_CHANGE,  /* the edge's difference in r */
    SHAP_BELOW,   /* the sum of P over the leaves below, so far */
    SHAP_SLOTS_PER_POINT = 3
};

PORTABLE int64_t shap_level_slots(const shap_trees *trees) {
    return SHAP_PRODUCT + (int64_t)SHAP_SLOTS_PER_POINT * trees->most_points;
}

PORTABLE int64_t shap_pair_slot(int64_t a, int64_t b) {
    return max_i64(a, b) * (max_i64(a, b) + 1) / 2 + min_i64(a, b);
}

PORTABLE int64_t shap_work_slots(const shap_trees *trees, int32_t features) {
    return features + (trees->most_depth + 1) * shap_level_slots(trees);
}

PORTABLE int64_t shap_sum_slots(const shap_trees *trees, int32_t features) {
    return trees->interactions ? shap_pair_slot(features, 0) : features;
}

PORTABLE int64_t shap_lane_bytes(const shap_trees *trees, int32_t features) {
    return shap_work_slots(trees, features) * (int64_t)sizeof(float) +
           shap_sum_slots(trees, features) * (int64_t)sizeof(double);
}

/* Where credits go on a tape, on which a row's trees are explained side by side. A sum rounds
 * according to the order of its credits, so the trees only write theirs down: those of one sum next
 * to each other, and in the order in which explain_rows would add them. */
typedef struct tape_plan {
    int32_t credits, sums; /* the sums are each output's slots */
    int32_t *tree_start;   /* [tree_count]: its first credit */
    int32_t *places;       /* [credits] */
    int32_t *sum_start;    /* [sums + 1]: its first place */
} tape_plan;

/* Takes one lane's credits in place of its sums. Without lanes, each credit's slot is written into
 * `places`. */
typedef struct shap_tape {
    int32_t next; /* credit */
    int32_t *places;
    float *credits; /* [place * stride] */
    int64_t stride;
} shap_tape;

/* Everything that explaining some rows reads and writes. */
typedef struct shap_task {
    flat_trees flat;
    shap_trees trees;
    feature_rows rows;
    start_margins start;
    float *result; /* zeroed beforehand, as cells that no tree adds to are not written */
} shap_task;

#endif
