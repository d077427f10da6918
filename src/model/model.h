/* A trained model: trees over raw feature values, and the schema that gives them meaning. */
#ifndef GBT_MODEL_MODEL_H
#define GBT_MODEL_MODEL_H

#include "data/columns.h"
#include "data/schema.h"
#include "gbt/model.h"
#include "loss/objective.h"

typedef struct tree_node {
    int32_t left; /* 0 for a leaf; else above this node's own index, with the right child next */
    int32_t feature;
    float value; /* a leaf's output, times eta; or the threshold: left means x < value */
    bool missing_left;
    bool categorical;
    int32_t first_category, category_count; /* a run of tree.categories; these codes go right */
    float weight;                           /* what the node would output as a leaf, before eta */
    float gain;                             /* 0 for a leaf; at most FLT_MAX */
    float cover;                            /* the sum of hessians */
    int32_t file_id;                        /* for dumps: its number in a file; or 0 */
} tree_node;

typedef struct tree {
    int32_t output; /* the class that it adds to */
    int32_t node_count;
    tree_node *nodes;    /* [node_count]; the root is first, and every node is reachable */
    int32_t *categories; /* each node's run is ascending, and below MAX_CATEGORIES; may be NULL */
    struct tree_file *file; /* NULL, or the mapped file that has both arrays; see tree_store */
} tree;

static inline bool splits_categories(const tree_node *node) {
    return node->left && node->categorical;
}

/* Every array is owned and comes from memory_allocate. Start from {0}. */
typedef struct model {
    schema schema;
    const objective *objective;
    int32_t outputs;        /* margins per row */
    float *base_scores;     /* [outputs], as stored: see objective_base_margin */
    loss_settings loss;     /* those that the objective uses; the others may hold anything */
    int32_t parallel_trees; /* for each output in a round; at least 1 */
    tree *trees;            /* round after round, and within a round output after output */
    int64_t tree_count, tree_capacity;
    bool stopped_early; /* early stopping was asked for, so the next two exist */
    int32_t best_iteration;
    double best_score;
    string_list attributes; /* other programs': a name, its value, the next name and so on */
    uint8_t *names_types;   /* [features]: the type of its categories in a loaded file; or NULL */
} model;

static inline int64_t model_round_trees(const model *self) {
    return (int64_t)self->outputs * self->parallel_trees;
}

static inline int32_t model_rounds(const model *self) {
    return (int32_t)(self->tree_count / model_round_trees(self));
}

/* The rounds that prediction uses: up to the best one, where there is one. */
static inline int32_t model_served_rounds(const model *self) {
    return self->stopped_early ? self->best_iteration + 1 : model_rounds(self);
}

/* An objective whose link turns the model's margins into its predictions. */
static inline const objective *model_predictor(const model *self) {
    return self->loss.unsorted_quantiles ? &objectives[OBJECTIVE_SQUARED_ERROR] : self->objective;
}

/* The [outputs] margins that every row starts from, for memory_free; NULL if memory ran out. */
float *model_base_margins(const model *self);

/* Takes the tree's arrays, whether or not it succeeds. */
gbt_status model_add_tree(model *self, tree added);
/* Drops the trees of round `rounds` and later. */
void model_truncate(model *self, int32_t rounds);
/* Fills `copy`, which the caller frees whether or not this succeeds. A copy is made to be changed,
 * so it lacks the attributes in which other programs count rounds. */
gbt_status model_copy(const model *self, model *copy);
/* Likewise, with every `step`th round from `begin` up to `end`, which is left out. An `end` of 0
 * is after the last round. A slice has no best round. Refuses a range outside the model. */
gbt_status model_slice(const model *self, int32_t begin, int32_t end, int32_t step, model *slice);
/* Takes the knots of a schema that includes its own, and goes on predicting the same. */
gbt_status model_take_knots(model *self, const schema *from);
/* A NULL value removes it. A failure changes nothing. */
gbt_status model_set_attribute(model *self, const char *name, const char *value);
void model_free(model *self);

/* The features that some split tests. The caller frees `used` even after a failure. */
gbt_status trees_used_features(const tree *trees, int64_t count, feature_index *used);

/* One item for each feature that some tree splits on, by ascending id. `*items` is for
 * memory_free, and NULL after a failure. */
gbt_status model_importance(const model *self, gbt_importance **items, int32_t *count);

/* tree_store.c: where finished trees are kept: in memory while it has room for them, and then in
 * temporary files. Those are mapped, so a tree is read and changed in the same way wherever it is.
 */

/* Set `room`, and leave the rest zero. */
typedef struct tree_store {
    int64_t room, held; /* bytes of memory that trees may take, and have taken */
    struct tree_file *file;
} tree_store;

/* Takes a tree that is in memory out of the room, or else moves it. It stays whole after a failure,
 * and may outlive the store. */
gbt_status tree_store_keep(tree_store *self, tree *kept);
void tree_store_close(tree_store *self);

/* Whoever goes through all trees calls this after each, so that those in files don't stay resident.
 */
void tree_page_out(const tree *self);

/* The length of its `categories`. */
int32_t tree_listed(const tree *self);

void tree_free(tree *self);

#endif
