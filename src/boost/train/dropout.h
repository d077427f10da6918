/* Dropout (DART): which trees a round leaves out, and what each tree weighs afterwards. During
 * training the model's leaves stay as they were grown, and their later shrinking is kept here. */
#ifndef GBT_BOOST_TRAIN_DROPOUT_H
#define GBT_BOOST_TRAIN_DROPOUT_H

#include "base/memory.h"
#include "model/model.h"
#include "params/params.h"

typedef struct tree_weight {
    double at_birth; /* already in its leaves; 1 for a tree of the input model */
    double scale;    /* still to be applied to them */
    double best_scale;
} tree_weight;

/* Start from {0}. */
typedef struct dropout {
    tree_weight *weights; /* [tree_count], as in the model */
    int64_t tree_count, capacity;

    /* The coming round's choice. Each array is [count], and in `memory`. */
    int64_t count;
    int64_t *chosen;
    tree *trees; /* which borrow the model's nodes */
    /* Factors for their leaves, which take them out of margins, put them back with their new
     * weight, and change the old weight into the new. */
    float *removal, *comeback, *correction;
    double kept_share, new_weight; /* of their weight; and that of the round's own trees */
    arena memory;
} dropout;

static inline bool uses_dropout(const params *settings) {
    return settings->rate_drop > 0 || settings->one_drop;
}

/* Gives the model's trees that have no weight yet this one. */
gbt_status dropout_adopt(dropout *self, const model *grown, double weight);

/* Chooses among the adopted trees, and fills `removal`. */
gbt_status dropout_choose(dropout *self, const model *grown, const params *settings, int32_t round);

/* Fills the rest of the choice, which depends on eta. */
void dropout_normalize(dropout *self, const params *settings);

/* Makes the new weights last, once the round has succeeded. */
void dropout_settle(dropout *self);

/* Remembers the weights as those of the best round. */
void dropout_note_best(dropout *self);

/* Multiplies the leaves of `result`, which is the model or its start, by their scales. */
void dropout_fold(const dropout *self, bool as_at_best, model *result);

void dropout_free(dropout *self);

#endif
