/* Laying trees out for prediction, and walking them on the CPU. */
#ifndef GBT_PREDICT_FOREST_H
#define GBT_PREDICT_FOREST_H

#include "model/model.h"
#include "predict/bitmask/plan.h"

/* forest.c: prepares a model's trees for prediction. */

typedef struct forest {
    flat_trees flat;
    feature_index used; /* owns flat.features */
    struct kept_bitmask *bitmask;
    arena memory;
} forest;

/* Any trees will do: each adds to its own output, in the order given. `scales` is NULL, or has a
 * factor for each tree's leaves. The caller frees `self` even after a failure. */
gbt_status forest_build(forest *self, const tree *trees, int64_t count, const float *scales);
void forest_free(forest *self);

/* The plan for all trees, which the first call makes and any thread may ask for; NULL if memory ran
 * out. `self` may be a copy whose flat trees are a range of them, and `trees` receives that range.
 */
const bitmask_plan *forest_bitmask(const forest *self, const bitmask_tree **trees);

/* The most that one call of add_trees may bring, which a backend makes room for when it opens. */
typedef struct walk_limits {
    int32_t first_set; /* 0 if trees are walked on the training set too; else 1 */
    int64_t trees, nodes, words, features;
} walk_limits;

/* Room for `trees` trees of a training job, each with up to `most_nodes` nodes that list up to
 * `list_size` categories and test any of `features` features. */
walk_limits walk_limits_for(int32_t first_set, int64_t trees, int64_t most_nodes, int32_t list_size,
                            int32_t features);

/* walk.c: walks rows through trees. Several rows or trees take each step together, so that their
 * loads overlap and no branch depends on the data. */

enum { WALK_GROUP = 8 }; /* rows that step together */

/* Where a walk finds its inputs: in the rows themselves, or gathered beforehand. */
typedef struct input_source {
    const feature_rows *rows;
    int64_t first;
    const float *gathered; /* [row - first][stride], or NULL */
    int64_t stride;
} input_source;

/* Whether the rows are dense, and have a column for each feature that the trees test. */
static inline bool has_all_columns(const flat_trees *flat, const feature_rows *rows) {
    return !rows->row_start && flat->feature_count > 0 &&
           flat->features[flat->feature_count - 1] < rows->width;
}

/* Writes a row's inputs. A sparse row writes only its entries', over those of missing values. */
void gather_row(const forest *trees, const feature_rows *rows, int64_t row, float *inputs);
/* Makes that many features' inputs missing. */
void clear_inputs(float *inputs, int64_t features);
/* Likewise, just those that a sparse row has written. */
void erase_row(const forest *trees, const feature_rows *rows, int64_t row, float *inputs);

/* What becomes of the leaves that rows end on. */
typedef struct leaf_sink {
    float *floats;
    int64_t stride;
    bool indices; /* set floats[row][tree] to the leaf's; else add to floats[output][row] */
} leaf_sink;

/* Takes `count` rows through tree `t`: from their `exits`, or from its root if `masked` is NULL. */
void walk_tree(const flat_trees *source, int32_t t, const bitmask_tree *masked,
               const uint8_t *exits, input_source from, int32_t count, leaf_sink to);

/* Takes `count` rows through every tree. */
void walk_block(const flat_trees *source, input_source from, int32_t count, leaf_sink to);

/* Takes one row through every tree; here it is the trees that step together. The stride of margins
 * is 1, or 0 if there is only one. */
void walk_row(const flat_trees *source, input_source from, leaf_sink to);

#endif
