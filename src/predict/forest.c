/* Lays trees out for prediction. */
#include "predict/forest.h"

#include <stdatomic.h>

typedef struct kept_bitmask {
    flat_trees whole;
    _Atomic(bitmask_plan *) plan;
} kept_bitmask;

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
    flat->has_lists |= is_list;
    result->first_word = flat->word_count;
    flat->word_count += count;
}

/* `depths` has room for the tree's nodes. */
static void add_tree(forest *self, const tree *source, float scale, int32_t *depths) {
    flat_trees *flat = &self->flat;
    flat_tree added = {.root = flat->node_count, .output = source->output};
    depths[0] = 0;
    for (int32_t n = 0; n < source->node_count; n++) {
        const tree_node *node = &source->nodes[n];
        flat_node *result = &flat->nodes[added.root + n];
        flat->leaves[added.root + n] = node->left ? 0 : node->value * scale;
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
    tree_page_out(source);
}

walk_limits walk_limits_for(int32_t first_set, int64_t trees, int64_t most_nodes, int32_t list_size,
                            int32_t features) {
    int64_t splits = trees * (most_nodes / 2);
    int64_t set_words = list_size ? max_i32(list_size, MOST_BIT_SET_WORDS) : 0;
    return (walk_limits){first_set, trees, trees * most_nodes, 1 + splits * set_words,
                         min_i64(features, splits)};
}

gbt_status forest_build(forest *self, const tree *trees, int64_t count, const float *scales) {
    *self = (forest){.flat.word_count = 1}; /* word 0 marks numeric splits */
    int64_t nodes = 0, words = 1;
    for (int64_t t = 0; t < count; t++) {
        nodes += trees[t].node_count;
        for (int32_t n = 0; n < trees[t].node_count; n++)
            words += category_words(&trees[t], &trees[t].nodes[n]);
        tree_page_out(&trees[t]);
    }
    if (nodes > INT32_MAX || words > INT32_MAX)
        return FAIL(GBT_ERROR_MODEL, "the model has over %d nodes or listed categories", INT32_MAX);
    self->flat.trees = ARENA_ARRAY(&self->memory, flat_tree, count);
    self->flat.nodes = ARENA_ARRAY(&self->memory, flat_node, nodes);
    self->flat.leaves = ARENA_ARRAY(&self->memory, float, nodes);
    /* A walk may fetch a category's word before it knows that the set is shorter. */
    self->flat.words = ARENA_ZEROED(&self->memory, int32_t, words + MOST_BIT_SET_WORDS);
    self->bitmask = ARENA_ZEROED(&self->memory, kept_bitmask, 1);
    int32_t *depths = ARENA_ARRAY(&self->memory, int32_t, nodes);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    TRY(trees_used_features(trees, count, &self->used));
    self->flat.features = self->used.ids;
    self->flat.feature_count = self->used.count;
    for (int64_t t = 0; t < count; t++)
        add_tree(self, &trees[t], scales ? scales[t] : 1, depths);
    self->bitmask->whole = self->flat;
    return GBT_OK;
}

const bitmask_plan *forest_bitmask(const forest *self, const bitmask_tree **trees) {
    kept_bitmask *kept = self->bitmask;
    bitmask_plan *plan = atomic_load(&kept->plan),
                 *made = plan ? NULL : bitmask_plan_build(&kept->whole);
    if (made && atomic_compare_exchange_strong(&kept->plan, &plan, made))
        plan = made;
    else
        bitmask_plan_free(made);
    *trees = plan ? plan->trees + (self->flat.trees - kept->whole.trees) : NULL;
    return plan;
}

void forest_free(forest *self) {
    if (self->bitmask)
        bitmask_plan_free(self->bitmask->plan);
    feature_index_free(&self->used);
    arena_free(&self->memory);
}
