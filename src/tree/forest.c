/* Lays trees out for prediction. */
#include "tree/forest.h"

static int32_t bit_set_words(const tree *source, const tree_node *node) {
    if (node->category_count == 0)
        return 1;
    return source->categories[node->first_category + node->category_count - 1] / 32 + 1;
}

static int32_t category_words(const tree *source, const tree_node *node) {
    if (!node->left || !node->categorical)
        return 0;
    int32_t words = bit_set_words(source, node);
    return words <= MOST_BIT_SET_WORDS ? words : node->category_count;
}

static void add_categories(flat_trees *flat, const tree *source, const tree_node *node,
                           flat_node *result) {
    int32_t *words = flat->words + flat->word_count, count = category_words(source, node);
    bool is_list = bit_set_words(source, node) > MOST_BIT_SET_WORDS;
    for (int32_t i = 0; i < node->category_count; i++) {
        int32_t code = source->categories[node->first_category + i];
        if (is_list)
            words[i] = code;
        else
            words[code / 32] |= (int32_t)(1U << code % 32);
    }
    result->threshold = (float)(is_list ? -count : 32 * count);
    result->first_word = flat->word_count;
    flat->word_count += count;
}

/* `depths` has room for the tree's nodes. */
static void add_tree(forest *self, const tree *source, int32_t *depths) {
    flat_trees *flat = &self->flat;
    flat_tree added = {.root = flat->node_count};
    depths[0] = 0;
    for (int32_t n = 0; n < source->node_count; n++) {
        const tree_node *node = &source->nodes[n];
        flat_node *result = &flat->nodes[added.root + n];
        flat->leaves[added.root + n] = node->left ? 0 : node->value;
        *result = (flat_node){.threshold = NAN, .left = added.root + n};
        if (!node->left)
            continue;
        /* No present value is below a threshold that is NaN or minus infinity. */
        result->threshold = node->value > -FLT_MAX ? node->value : -FLT_MAX;
        result->input = 2 * feature_position(&self->used, node->feature) + !node->missing_left;
        result->left = added.root + node->left;
        if (node->categorical)
            add_categories(flat, source, node, result);
        added.categorical |= node->categorical;
        depths[node->left] = depths[node->left + 1] = depths[n] + 1;
        added.depth = max_i32(added.depth, depths[n] + 1);
    }
    flat->node_count += source->node_count;
    flat->trees[flat->tree_count++] = added;
}

gbt_status forest_build(forest *self, const tree *trees, int64_t count) {
    *self = (forest){.flat.word_count = 1}; /* word 0 marks numeric splits */
    int64_t nodes = 0, words = 1, splits = 0;
    for (const tree *source = trees; count > 0 && source < trees + count; source++) {
        nodes += source->node_count;
        for (int32_t n = 0; n < source->node_count; n++)
            words += category_words(source, &source->nodes[n]);
    }
    if (nodes > INT32_MAX || words > INT32_MAX)
        return FAIL(GBT_ERROR_MODEL, "the model has over %d nodes or listed categories", INT32_MAX);
    self->flat.trees = ARENA_ARRAY(&self->memory, flat_tree, count);
    self->flat.nodes = ARENA_ARRAY(&self->memory, flat_node, nodes);
    self->flat.leaves = ARENA_ARRAY(&self->memory, float, nodes);
    self->flat.words = ARENA_ZEROED(&self->memory, int32_t, words);
    int32_t *scratch = ARENA_ARRAY(&self->memory, int32_t, nodes);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t t = 0; t < count; t++)
        for (int32_t n = 0; n < trees[t].node_count; n++)
            if (trees[t].nodes[n].left)
                scratch[splits++] = trees[t].nodes[n].feature;
    TRY(feature_index_build(&self->used, scratch, splits));
    self->flat.features = self->used.ids;
    self->flat.feature_count = self->used.count;
    for (int64_t t = 0; t < count; t++)
        add_tree(self, &trees[t], scratch);
    return GBT_OK;
}

void forest_free(forest *self) {
    feature_index_free(&self->used);
    arena_free(&self->memory);
}
