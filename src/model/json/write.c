/* Writes a model's task and trees as XGBoost's document, with the members in XGBoost's order. */
#include "model/json/write.h"

#include "base/memory.h"
#include "model/json/loss.h"

enum { XGBOOST_NO_PARENT = INT32_MAX };

static bool splits_categories(const tree_node *node) {
    return node->left && node->categorical;
}

/* A member that holds `value`, an expression in `i`, for each categorical split. */
#define PUT_PER_SPLIT(doc, name, items, self, value)                                               \
    do {                                                                                           \
        doc_open_array(doc, name, items);                                                          \
        for (int32_t i = 0; i < (self)->node_count; i++)                                           \
            if (splits_categories(&(self)->nodes[i]))                                              \
                doc_integer(doc, value);                                                           \
        doc_close_array(doc);                                                                      \
    } while (0)

static void put_categorical_splits(document *doc, const tree *self) {
    const tree_node *nodes = self->nodes;
    doc_open_array(doc, "categories", ITEMS_INT32);
    for (int32_t n = 0; n < self->node_count; n++)
        for (int32_t c = 0; splits_categories(&nodes[n]) && c < nodes[n].category_count; c++)
            doc_integer(doc, self->categories[nodes[n].first_category + c]);
    doc_close_array(doc);
    int64_t end = 0;
    PUT_PER_SPLIT(doc, "categories_nodes", ITEMS_INT32, self, i);
    PUT_PER_SPLIT(doc, "categories_segments", ITEMS_INT64, self,
                  (end += nodes[i].category_count) - nodes[i].category_count);
    PUT_PER_SPLIT(doc, "categories_sizes", ITEMS_INT64, self, nodes[i].category_count);
}

static void put_parents(document *doc, const tree *self) {
    int32_t *parents = ALLOCATE_ZEROED(int32_t, self->node_count);
    if (!parents) {
        buffer_fail(doc->out, OUT_OF_MEMORY());
        return;
    }
    for (int32_t n = 0; n < self->node_count; n++)
        if (self->nodes[n].left)
            parents[self->nodes[n].left] = parents[self->nodes[n].left + 1] = n;
    PUT_ARRAY(doc, "parents", ITEMS_INT32, self->node_count, doc_integer,
              i ? parents[i] : XGBOOST_NO_PARENT);
    memory_free(parents);
}

#define PUT_FLOATS(name, value)                                                                    \
    PUT_ARRAY(doc, name, ITEMS_FLOAT, self->node_count, doc_float, value)
#define PUT_INTEGERS(name, items, value)                                                           \
    PUT_ARRAY(doc, name, items, self->node_count, doc_integer, value)

static void put_tree(document *doc, const model *owner, int64_t id, model_dialect dialect) {
    const tree *self = &owner->trees[id];
    const tree_node *nodes = self->nodes;
    doc_open_object(doc, NULL);
    PUT_FLOATS("base_weights", nodes[i].weight);
    put_categorical_splits(doc, self);
    PUT_INTEGERS("default_left", ITEMS_UINT8, nodes[i].left && nodes[i].missing_left);
    doc_key(doc, "id");
    doc_integer(doc, id);
    PUT_INTEGERS("left_children", ITEMS_INT32, nodes[i].left ? nodes[i].left : -1);
    PUT_FLOATS("loss_changes", nodes[i].left ? nodes[i].gain : 0);
    put_parents(doc, self);
    PUT_INTEGERS("right_children", ITEMS_INT32, nodes[i].left ? nodes[i].left + 1 : -1);
    PUT_FLOATS("split_conditions", splits_categories(&nodes[i]) ? 0 : nodes[i].value);
    PUT_INTEGERS("split_indices", ITEMS_INT32, nodes[i].left ? nodes[i].feature : 0);
    PUT_INTEGERS("split_type", ITEMS_UINT8, splits_categories(&nodes[i]));
    PUT_FLOATS("sum_hessian", nodes[i].cover);
    doc_open_object(doc, "tree_param");
    doc_parameter(doc, "num_deleted", 0);
    doc_parameter(doc, "num_feature", owner->schema.features);
    doc_parameter(doc, "num_nodes", self->node_count);
    doc_parameter(doc, "size_leaf_vector", dialect != DIALECT_XGBOOST1);
    doc_close_object(doc);
    doc_close_object(doc);
    buffer_drain(doc->out);
}

static void put_booster(document *doc, const model *self, model_dialect dialect) {
    doc_open_object(doc, "gradient_booster");
    doc_open_object(doc, "model");
    if (dialect == DIALECT_CURRENT)
        put_category_names(doc, self);
    doc_open_object(doc, "gbtree_model_param");
    doc_parameter(doc, "num_parallel_tree", self->parallel_trees);
    doc_parameter(doc, "num_trees", self->tree_count);
    doc_close_object(doc);
    PUT_ARRAY(doc, "iteration_indptr", ITEMS_ANY, model_rounds(self) + 1, doc_integer,
              i * model_round_trees(self));
    PUT_ARRAY(doc, "tree_info", ITEMS_ANY, self->tree_count, doc_integer, self->trees[i].output);
    doc_open_array(doc, "trees", ITEMS_ANY);
    for (int64_t id = 0; id < self->tree_count; id++)
        put_tree(doc, self, id, dialect);
    doc_close_array(doc);
    doc_close_object(doc);
    doc_text(doc, "name", "gbtree");
    doc_close_object(doc);
}

static void put_shape(document *doc, const model *self, model_dialect dialect) {
    bool classes = self->objective->labels == LABELS_CLASSES;
    /* One intercept has no brackets, since XGBoost 1.7 reads "[0.25]" as 0.5. */
    document *scores = INNER_DOCUMENT;
    if (self->outputs == 1 || dialect == DIALECT_XGBOOST1)
        doc_float(scores, self->base_scores[0]);
    else
        PUT_ARRAY(scores, NULL, ITEMS_ANY, self->outputs, doc_float, self->base_scores[i]);
    doc_open_object(doc, "learner_model_param");
    doc_nested(doc, "base_score", scores);
    doc_parameter(doc, "boost_from_average", 0);
    doc_parameter(doc, "num_class", classes ? self->outputs : 0);
    doc_parameter(doc, "num_feature", self->schema.features);
    doc_parameter(doc, "num_target", classes ? 1 : self->outputs);
    doc_close_object(doc);
}

void write_document(byte_buffer *out, const model *self, const void *form) {
    const document_form *chosen = form;
    const bool old = chosen->dialect == DIALECT_XGBOOST1;
    const int version[] = {old ? 1 : 3, old ? 7 : 4, 0};
    document doc = {.out = out, .binary = chosen->binary};
    doc_open_object(&doc, NULL);
    doc_open_object(&doc, "learner");
    put_description(&doc, self, chosen->dialect);
    put_booster(&doc, self, chosen->dialect);
    put_shape(&doc, self, chosen->dialect);
    put_objective(&doc, self, old);
    doc_close_object(&doc);
    PUT_ARRAY(&doc, "version", ITEMS_ANY, 3, doc_integer, version[i]);
    doc_close_object(&doc);
    buffer_add(out, chosen->binary ? "" : "\n");
}
