/* Writes one tree as XGBoost's arrays; and reads one, numbering its nodes as model.h requires. */
#include "model/json/parts.h"

enum { XGBOOST_NO_PARENT = INT32_MAX };

/* The numbers that XGBoost keeps of one node, or of one split on categories; floats as bits. */
typedef enum column {
    WEIGHT,
    MISSING_LEFT,
    LEFT,
    GAIN,
    PARENT,
    RIGHT,
    VALUE,
    FEATURE,
    SPLIT_TYPE,
    COVER,
    LIST_OWNER,
    LIST_START,
    LIST_SIZE,
    COLUMN_COUNT
} column;

/* Returns the number of splits on categories. Whether a node is a leaf is as good as random, so it
 * masks the values and decides no branch. */
static int32_t fill_columns(const tree *self, int32_t *const columns[COLUMN_COUNT]) {
    int32_t lists = 0, listed = 0;
    for (int32_t n = 0; n < self->node_count; n++) {
        const tree_node node = self->nodes[n];
        const int32_t split = -(node.left != 0), by_category = split & -node.categorical;
        columns[WEIGHT][n] = (int32_t)float_bits(node.weight);
        columns[MISSING_LEFT][n] = split & node.missing_left;
        columns[LEFT][n] = node.left | ~split;
        columns[RIGHT][n] = (node.left + 1) | ~split;
        columns[GAIN][n] = split & (int32_t)float_bits(node.gain);
        columns[PARENT][node.left] = columns[PARENT][node.left - split] = n;
        columns[VALUE][n] = ~by_category & (int32_t)float_bits(node.value);
        columns[FEATURE][n] = split & node.feature;
        columns[SPLIT_TYPE][n] = -by_category;
        columns[COVER][n] = (int32_t)float_bits(node.cover);
        if (by_category) {
            columns[LIST_OWNER][lists] = n;
            columns[LIST_START][lists] = listed;
            listed += columns[LIST_SIZE][lists++] = node.category_count;
        }
    }
    columns[PARENT][0] = XGBOOST_NO_PARENT; /* the leaves wrote here */
    return lists;
}

static void put_column(document *doc, const char *name, doc_type items, const int32_t *words,
                       int32_t count) {
    doc_open_array(doc, name, items);
    doc_words(doc, words, count);
    doc_close_array(doc);
    buffer_drain(doc->out);
}

/* `room` has COLUMN_COUNT words for each node. */
static void put_arrays(document *doc, const tree *self, int64_t id, int32_t *room) {
    const int32_t count = self->node_count;
    int32_t *columns[COLUMN_COUNT];
    for (int64_t c = 0; c < COLUMN_COUNT; c++)
        columns[c] = room + c * count;
    const int32_t lists = fill_columns(self, columns);
    put_column(doc, "base_weights", DOC_FLOAT, columns[WEIGHT], count);
    PUT_ARRAY(doc, "categories", DOC_INT32, lists, doc_words,
              self->categories + self->nodes[columns[LIST_OWNER][i]].first_category,
              columns[LIST_SIZE][i]);
    put_column(doc, "categories_nodes", DOC_INT32, columns[LIST_OWNER], lists);
    put_column(doc, "categories_segments", DOC_INT64, columns[LIST_START], lists);
    put_column(doc, "categories_sizes", DOC_INT64, columns[LIST_SIZE], lists);
    put_column(doc, "default_left", DOC_UINT8, columns[MISSING_LEFT], count);
    doc_number(doc, "id", id);
    put_column(doc, "left_children", DOC_INT32, columns[LEFT], count);
    put_column(doc, "loss_changes", DOC_FLOAT, columns[GAIN], count);
    put_column(doc, "parents", DOC_INT32, columns[PARENT], count);
    put_column(doc, "right_children", DOC_INT32, columns[RIGHT], count);
    put_column(doc, "split_conditions", DOC_FLOAT, columns[VALUE], count);
    put_column(doc, "split_indices", DOC_INT32, columns[FEATURE], count);
    put_column(doc, "split_type", DOC_UINT8, columns[SPLIT_TYPE], count);
    put_column(doc, "sum_hessian", DOC_FLOAT, columns[COVER], count);
}

/* XGBoost before 3.1 would read several base scores as 0.5, and leave quantiles unsorted. It wants
 * only digits in this count, so it refuses the model with these words; later ones read the 0. */
static const char *deleted_count(const model *owner, int64_t id) {
    const bool sorts = owner->objective->link == LINK_SORTED && owner->outputs > 1 &&
                       !owner->loss.unsorted_quantiles;
    return id == 0 && (sorts || intercepts_differ(owner))
               ? "0 (this model needs XGBoost 3.1; for older ones use gbt export "
                 "model_format=xgboost1)"
               : "0";
}

void put_tree(document *doc, const model *owner, int64_t id, model_dialect dialect) {
    const tree *self = &owner->trees[id];
    int32_t *room = ALLOCATE(int32_t, (int64_t)COLUMN_COUNT * self->node_count);
    doc_open_object(doc, NULL);
    if (room)
        put_arrays(doc, self, id, room);
    else
        buffer_fail(doc->out, OUT_OF_MEMORY());
    memory_free(room);
    tree_page_out(self);
    doc_open_object(doc, "tree_param");
    doc_text(doc, "num_deleted", deleted_count(owner, id));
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

/* Reads `size` codes into `run`, ascending and without repeats, and says how many remain. */
static gbt_status read_codes(const doc_value *codes, int32_t start, int32_t size,
                             int32_t *restrict run, int32_t *kept) {
    bool ascending = true;
    for (int32_t i = 0, last = -1; i < size; last = run[i++]) {
        TRY(item_integer(codes, (int64_t)start + i, 0, MAX_CATEGORIES - 1, &run[i]));
        ascending &= last < run[i];
    }
    uint32_t *scratch = ascending ? NULL : ALLOCATE(uint32_t, size);
    *kept = scratch ? (int32_t)sort_distinct((uint32_t *)run, scratch, size) : size;
    memory_free(scratch);
    return ascending || scratch ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status read_categories(const tree_reader *self, tree *result) {
    doc_value codes, owners, starts, sizes;
    TRY(field_array(self->source, "categories", &codes));
    TRY(field_array(self->source, "categories_nodes", &owners));
    TRY(field_sized_array(self->source, "categories_segments", owners.count, false, &starts));
    TRY(field_sized_array(self->source, "categories_sizes", owners.count, false, &sizes));
    if (codes.count > 0 && !(result->categories = ALLOCATE(int32_t, codes.count)))
        return OUT_OF_MEMORY();
    int32_t used = 0, room = codes.count;
    for (int64_t i = 0; i < owners.count; i++) {
        int32_t owner, start, size;
        TRY(item_integer(&owners, i, 0, self->count - 1, &owner));
        TRY(item_integer(&starts, i, 0, codes.count, &start));
        TRY(item_integer(&sizes, i, 0, room, &size));
        room -= size;
        if (size == 0 || self->place[owner] < 0 || !result->nodes[self->place[owner]].categorical)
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
