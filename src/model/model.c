/* Building, copying and freeing models, and which features matter in them. */
#include "model/model.h"

#include "data/knots.h"

float *model_base_margins(const model *self) {
    float *margins = ALLOCATE(float, self->outputs);
    if (margins)
        objective_base_margins(self->objective, self->base_scores, self->outputs, margins);
    return margins;
}

gbt_status model_add_tree(model *self, tree added) {
    gbt_status status = RESERVE(self->trees, self->tree_capacity, self->tree_count + 1);
    if (status == GBT_OK)
        self->trees[self->tree_count++] = added;
    else
        tree_free(&added);
    return status;
}

void model_truncate(model *self, int32_t rounds) {
    while (self->tree_count > rounds * model_round_trees(self))
        tree_free(&self->trees[--self->tree_count]);
}

/* The copy of a tree in a file goes to one too, in `files`, which has no room. */
static gbt_status add_copy(model *self, const tree *original, tree_store *files) {
    tree copy = {original->output, original->node_count,
                 memory_copy(original->nodes, original->node_count, sizeof(tree_node)),
                 memory_copy(original->categories, tree_listed(original), sizeof(int32_t)), NULL};
    tree_page_out(original);
    const gbt_status status = !copy.nodes || !copy.categories ? OUT_OF_MEMORY()
                              : original->file                ? tree_store_keep(files, &copy)
                                                              : GBT_OK;
    if (status == GBT_OK)
        return model_add_tree(self, copy);
    tree_free(&copy);
    return status;
}

static gbt_status copy_rounds(const model *self, int64_t begin, int64_t end, int32_t step,
                              model *copy) {
    *copy = (model){.objective = self->objective,
                    .outputs = self->outputs,
                    .loss = self->loss,
                    .parallel_trees = self->parallel_trees,
                    .base_scores = memory_copy(self->base_scores, self->outputs, sizeof(float))};
    if (self->names_types)
        copy->names_types = memory_copy(self->names_types, self->schema.features, 1);
    if (!copy->base_scores || (self->names_types && !copy->names_types))
        return OUT_OF_MEMORY();
    TRY(schema_copy(&self->schema, &copy->schema));
    for (int64_t i = 0; i < self->attributes.count; i++) {
        const char *name = self->attributes.items[i - i % 2], *text = self->attributes.items[i];
        if (strncmp(name, "best_", strlen("best_")) != 0 && strcmp(name, "niter") != 0)
            TRY(string_list_add(&copy->attributes, text, strlen(text)));
    }
    TRY(RESERVE(copy->trees, copy->tree_capacity,
                divide_up(end - begin, step) * model_round_trees(self)));
    tree_store files = {0};
    gbt_status status = GBT_OK;
    for (int64_t round = begin; round < end; round += step)
        for (int64_t t = 0; status == GBT_OK && t < model_round_trees(self); t++)
            status = add_copy(copy, &self->trees[round * model_round_trees(self) + t], &files);
    tree_store_close(&files);
    return status;
}

gbt_status model_copy(const model *self, model *copy) {
    TRY(copy_rounds(self, 0, model_rounds(self), 1, copy));
    copy->stopped_early = self->stopped_early;
    copy->best_iteration = self->best_iteration;
    copy->best_score = self->best_score;
    return GBT_OK;
}

gbt_status model_slice(const model *self, int32_t begin, int32_t end, int32_t step, model *slice) {
    *slice = (model){0};
    int32_t rounds = model_rounds(self);
    end = end ? end : rounds;
    if (begin < 0 || begin >= end || end > rounds)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "can't slice rounds %d up to %d from a model of %d rounds; choose a range "
                    "that has a round and lies within 0 to %d",
                    begin, end, rounds, rounds);
    if (step < 1)
        return FAIL(GBT_ERROR_ARGUMENT, "a slice's step must be at least 1, not %d", step);
    return copy_rounds(self, begin, end, step, slice);
}

gbt_status model_take_knots(model *self, const schema *from) {
    for (int64_t t = 0; from->derives && t < self->tree_count; t++)
        for (int32_t n = 0; n < self->trees[t].node_count; n++) {
            tree_node *node = &self->trees[t].nodes[n];
            if (node->left && derivation_of(from, node->feature) == DERIVED_PRECISE)
                node->value = knots_move_threshold(feature_kind_of(&self->schema, node->feature),
                                                   &from->kinds[node->feature], node->value);
        }
    return schema_take_derivations(&self->schema, from);
}

/* The new list is complete before the old one goes, which `name` and `value` may point into. */
static gbt_status change_attribute(const string_list *old, const char *name, const char *value,
                                   string_list *changed) {
    for (int64_t i = 0; i < old->count; i++)
        if (strcmp(old->items[i - i % 2], name) != 0)
            TRY(string_list_add(changed, old->items[i], strlen(old->items[i])));
    if (!value)
        return GBT_OK;
    TRY(string_list_add(changed, name, strlen(name)));
    return string_list_add(changed, value, strlen(value));
}

gbt_status model_set_attribute(model *self, const char *name, const char *value) {
    string_list changed = {0};
    const gbt_status status = change_attribute(&self->attributes, name, value, &changed);
    string_list_free(status == GBT_OK ? &self->attributes : &changed);
    if (status == GBT_OK)
        self->attributes = changed;
    return status;
}

void model_free(model *self) {
    model_truncate(self, 0);
    memory_free(self->trees);
    memory_free(self->base_scores);
    schema_free(&self->schema);
    string_list_free(&self->attributes);
    memory_free(self->names_types);
    *self = (model){0};
}

/* Of `count` features, keeps each once. */
static gbt_status drop_repeats(int32_t *features, int64_t *count) {
    uint32_t *scratch = ALLOCATE(uint32_t, *count);
    if (!scratch)
        return OUT_OF_MEMORY();
    *count = sort_distinct((uint32_t *)features, scratch, *count);
    memory_free(scratch);
    return GBT_OK;
}

/* Trees in files may have more splits than memory can list, so repeats are dropped on the way. */
static gbt_status list_splits(const tree *trees, int64_t count, int32_t **mentions,
                              int64_t *splits) {
    int64_t room = 0, nodes = 1;
    for (int64_t t = 0; t < count; t++)
        nodes += trees[t].file ? 0 : trees[t].node_count;
    TRY(RESERVE(*mentions, room, nodes));
    for (const tree *own = trees; own < trees + count; own++) {
        if (*splits + own->node_count > room) {
            TRY(drop_repeats(*mentions, splits));
            TRY(RESERVE(*mentions, room, 2 * *splits + own->node_count));
        }
        int32_t *next = *mentions + *splits;
        for (const tree_node *node = own->nodes; node < own->nodes + own->node_count; node++) {
            *next = node->feature;
            next += node->left != 0;
        }
        *splits = next - *mentions;
        tree_page_out(own);
    }
    return GBT_OK;
}

gbt_status trees_used_features(const tree *trees, int64_t count, feature_index *used) {
    *used = (feature_index){0};
    int32_t *mentions = NULL;
    int64_t splits = 0;
    gbt_status status = list_splits(trees, count, &mentions, &splits);
    if (status == GBT_OK)
        status = feature_index_build(used, mentions, splits);
    memory_free(mentions);
    return status;
}

static void add_splits(const tree *source, const feature_index *used, gbt_importance *items) {
    for (int32_t n = 0; n < source->node_count; n++) {
        const tree_node *node = &source->nodes[n];
        if (!node->left)
            continue;
        gbt_importance *item = &items[feature_position(used, node->feature)];
        item->feature = node->feature;
        item->weight += 1;
        item->total_gain += node->gain;
        item->total_cover += node->cover;
        item->gain = item->total_gain / item->weight;
        item->cover = item->total_cover / item->weight;
    }
    tree_page_out(source);
}

gbt_status model_importance(const model *self, gbt_importance **items, int32_t *count) {
    feature_index used;
    gbt_status status = trees_used_features(self->trees, self->tree_count, &used);
    *items = status == GBT_OK ? ALLOCATE_ZEROED(gbt_importance, used.count) : NULL;
    *count = *items ? used.count : 0;
    for (int64_t t = 0; *items && t < self->tree_count; t++)
        add_splits(&self->trees[t], &used, *items);
    feature_index_free(&used);
    return status == GBT_OK && !*items ? OUT_OF_MEMORY() : status;
}
