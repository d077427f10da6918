/* Walks rows through trees. Several rows or trees take each step together, so that their loads
 * overlap and no branch depends on the data. */
#ifndef GBT_PREDICT_WALK_H
#define GBT_PREDICT_WALK_H

#include "predict/forest.h"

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
