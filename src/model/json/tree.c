/* Writes one tree as XGBoost's arrays; and reads one, numbering its nodes as model.h requires. */
#include <stdlib.h>

#include "base/memory.h"
#include "model/json/parts.h"

enum { XGBOOST_NO_PARENT = INT32_MAX };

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
    doc_open_array(doc, "categories", DOC_INT32);
    for (int32_t n = 0; n < self->node_count; n++)
        for (int32_t c = 0; splits_categories(&nodes[n]) && c < nodes[n].category_count; c++)
            doc_integer(doc, self->categories[nodes[n].first_category + c]);
    doc_close_array(doc);
    int64_t end = 0;
    PUT_PER_SPLIT(doc, "categories_nodes", DOC_INT32, self, i);
    PUT_PER_SPLIT(doc, "categories_segments", DOC_INT64, self,
                  (end += nodes[i].category_count) - nodes[i].category_count);
    PUT_PER_SPLIT(doc, "categories_sizes", DOC_INT64, self, nodes[i].category_count);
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
    PUT_ARRAY(doc, "parents", DOC_INT32, self->node_count, doc_integer,
              i ? parents[i] : XGBOOST_NO_PARENT);
    memory_free(parents);
}

#define PUT_FLOATS(name, value) PUT_ARRAY(doc, name, DOC_FLOAT, self->node_count, doc_float, value)
#define PUT_INTEGERS(name, items, value)                                                           \
    PUT_ARRAY(doc, name, items, self->node_count, doc_integer, value)

void put_tree(document *doc, const model *owner, int64_t id, model_dialect dialect) {
    const tree *self = &owner->trees[id];
    const tree_node *nodes = self->nodes;
    doc_open_object(doc, NULL);
    PUT_FLOATS("base_weights", nodes[i].weight);
    put_categorical_splits(doc, self);
    PUT_INTEGERS("default_left", DOC_UINT8, nodes[i].left && nodes[i].missing_left);
    doc_number(doc, "id", id);
    PUT_INTEGERS("left_children", DOC_INT32, nodes[i].left ? nodes[i].left : -1);
    PUT_FLOATS("loss_changes", nodes[i].left ? nodes[i].gain : 0);
    put_parents(doc, self);
    PUT_INTEGERS("right_children", DOC_INT32, nodes[i].left ? nodes[i].left + 1 : -1);
    PUT_FLOATS("split_conditions", splits_categories(&nodes[i]) ? 0 : nodes[i].value);
    PUT_INTEGERS("split_indices", DOC_INT32, nodes[i].left ? nodes[i].feature : 0);
    PUT_INTEGERS("split_type", DOC_UINT8, splits_categories(&nodes[i]));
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

typedef struct tree_reader {
    const doc_value *source;
    int32_t features;
    float scale;
    int32_t count; /* nodes in the document, pruned ones included */
    doc_value left, right, feature, value, missing_left, type, weight, gain, cover;
    int32_t *order; /* [count]: the document's number of each node that we keep */
    int32_t *place; /* [count]: the reverse; -1 for a node that the root doesn't reach */
} tree_reader;

static gbt_status find_arrays(tree_reader *self) {
    const doc_value *source = self->source;
    TRY(field_integer(field_find(source, "tree_param"), "num_nodes", 1, INT32_MAX, &self->count));
    TRY(field_sized_array(source, "left_children", self->count, false, &self->left));
    TRY(field_sized_array(source, "right_children", self->count, false, &self->right));
    TRY(field_sized_array(source, "split_indices", self->count, false, &self->feature));
    TRY(field_sized_array(source, "split_conditions", self->count, false, &self->value));
    TRY(field_sized_array(source, "default_left", self->count, false, &self->missing_left));
    TRY(field_sized_array(source, "split_type", self->count, true, &self->type));
    TRY(field_sized_array(source, "base_weights", self->count, false, &self->weight));
    TRY(field_sized_array(source, "loss_changes", self->count, false, &self->gain));
    return field_sized_array(source, "sum_hessian", self->count, false, &self->cover);
}

/* Numbers the nodes breadth first, unless the document's own numbers obey the rules. */
static gbt_status number_nodes(tree_reader *self, int32_t *kept) {
    memset(self->place, 0xff, (size_t)self->count * sizeof *self->place);
    self->order[0] = self->place[0] = 0;
    *kept = 1;
    bool orderly = true;
    for (int32_t next = 0; next < *kept; next++) {
        int32_t node = self->order[next], children[2];
        TRY(item_integer(&self->left, node, -1, self->count - 1, &children[0]));
        if (children[0] < 0)
            continue;
        TRY(item_integer(&self->right, node, 0, self->count - 1, &children[1]));
        orderly &= children[0] > node && children[1] == children[0] + 1;
        for (int side = 0; side < 2; side++) {
            if (self->place[children[side]] >= 0)
                return DAMAGED("node %d has two parents or lies on a cycle", children[side]);
            self->place[children[side]] = *kept;
            self->order[(*kept)++] = children[side];
        }
    }
    if (orderly && *kept == self->count)
        for (int32_t node = 0; node < self->count; node++)
            self->order[node] = self->place[node] = node;
    return GBT_OK;
}

static gbt_status read_split(const tree_reader *self, int32_t at, tree_node *node) {
    int32_t missing_left, type = 0;
    TRY(item_integer(&self->feature, at, 0, self->features - 1, &node->feature));
    TRY(item_integer(&self->missing_left, at, 0, 1, &missing_left));
    if (self->type.count > 0)
        TRY(item_integer(&self->type, at, 0, 1, &type));
    TRY(item_float(&self->gain, at, &node->gain));
    node->gain = isnan(node->gain) ? 0 : clamp_finite(node->gain);
    node->missing_left = missing_left;
    node->categorical = type;
    if (node->categorical)
        node->value = 0;
    return isnan(node->value) ? DAMAGED("the threshold of node %d is NaN", at) : GBT_OK;
}

static gbt_status read_node(const tree_reader *self, int32_t at, tree_node *node) {
    int32_t left;
    node->file_id = at;
    TRY(item_integer(&self->left, at, -1, self->count - 1, &left));
    TRY(item_float(&self->value, at, &node->value));
    TRY(item_float(&self->weight, at, &node->weight));
    TRY(item_float(&self->cover, at, &node->cover));
    if (left >= 0) {
        node->left = self->place[left];
        return read_split(self, at, node);
    }
    node->value *= self->scale;
    return isfinite(node->value) ? GBT_OK : DAMAGED("the value of leaf %d is not finite", at);
}

static int compare_codes(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Reads `size` codes into `run`, ascending and without repeats, and says how many remain. */
static gbt_status read_codes(const doc_value *codes, int32_t start, int32_t size, int32_t *run,
                             int32_t *kept) {
    bool ascending = true;
    for (int32_t i = 0; i < size; i++) {
        TRY(item_integer(codes, (int64_t)start + i, 0, MAX_CATEGORIES - 1, &run[i]));
        ascending &= i == 0 || run[i - 1] <= run[i];
    }
    if (!ascending)
        qsort(run, (size_t)size, sizeof *run, compare_codes);
    *kept = 0;
    for (int32_t i = 0; i < size; i++)
        if (i == 0 || run[i] != run[*kept - 1])
            run[(*kept)++] = run[i];
    return GBT_OK;
}

static gbt_status read_categories(const tree_reader *self, tree *result) {
    doc_value codes, owners, starts, sizes;
    TRY(field_array(self->source, "categories", &codes));
    TRY(field_array(self->source, "categories_nodes", &owners));
    TRY(field_sized_array(self->source, "categories_segments", owners.count, false, &starts));
    TRY(field_sized_array(self->source, "categories_sizes", owners.count, false, &sizes));
    result->categories = ALLOCATE(int32_t, codes.count);
    if (!result->categories)
        return OUT_OF_MEMORY();
    int32_t used = 0, room = codes.count;
    for (int64_t i = 0; i < owners.count; i++) {
        int32_t owner, start, size;
        TRY(item_integer(&owners, i, 0, self->count - 1, &owner));
        TRY(item_integer(&starts, i, 0, codes.count, &start));
        TRY(item_integer(&sizes, i, 0, room, &size));
        room -= size;
        if (self->place[owner] < 0 || !result->nodes[self->place[owner]].categorical)
            continue; /* pruned */
        tree_node *node = &result->nodes[self->place[owner]];
        node->first_category = used;
        TRY(read_codes(&codes, start, size, result->categories + used, &node->category_count));
        used += node->category_count;
    }
    for (int32_t n = 0; n < result->node_count; n++)
        if (result->nodes[n].categorical && result->nodes[n].category_count == 0)
            return DAMAGED("the categorical split %d lists no category", self->order[n]);
    return GBT_OK;
}

static gbt_status read_nodes(tree_reader *self, tree *result) {
    TRY(find_arrays(self));
    self->order = ALLOCATE(int32_t, INT64_C(2) * self->count);
    result->nodes = ALLOCATE_ZEROED(tree_node, self->count);
    if (!self->order || !result->nodes)
        return OUT_OF_MEMORY();
    self->place = self->order + self->count;
    TRY(number_nodes(self, &result->node_count));
    for (int32_t n = 0; n < result->node_count; n++)
        TRY(read_node(self, self->order[n], &result->nodes[n]));
    return read_categories(self, result);
}

gbt_status read_tree(const doc_value *source, int32_t features, float scale, tree *result) {
    tree_reader self = {.source = source, .features = features, .scale = scale};
    gbt_status status = read_nodes(&self, result);
    memory_free(self.order);
    return status;
}
