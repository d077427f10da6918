/* Which features a model splits on, and how much each one matters. */
#include "base/memory.h"
#include "model/model.h"

gbt_status trees_used_features(const tree *trees, int64_t count, feature_index *used) {
    *used = (feature_index){0};
    int64_t nodes = 0, splits = 0;
    for (int64_t t = 0; t < count; t++)
        nodes += trees[t].node_count;
    int32_t *mentions = ALLOCATE(int32_t, nodes);
    if (!mentions)
        return OUT_OF_MEMORY();
    for (int64_t t = 0; t < count; t++)
        for (int32_t n = 0; n < trees[t].node_count; n++)
            if (trees[t].nodes[n].left)
                mentions[splits++] = trees[t].nodes[n].feature;
    gbt_status status = feature_index_build(used, mentions, splits);
    memory_free(mentions);
    return status;
}

static void add_splits(const tree *source, const feature_index *used, feature_importance *items) {
    for (int32_t n = 0; n < source->node_count; n++) {
        const tree_node *node = &source->nodes[n];
        if (!node->left)
            continue;
        feature_importance *item = &items[feature_position(used, node->feature)];
        item->feature = node->feature;
        item->weight += 1;
        item->total_gain += node->gain;
        item->total_cover += node->cover;
        item->gain = item->total_gain / item->weight;
        item->cover = item->total_cover / item->weight;
    }
}

gbt_status model_importance(const model *self, feature_importance **items, int32_t *count) {
    feature_index used;
    gbt_status status = trees_used_features(self->trees, self->tree_count, &used);
    *items = status == GBT_OK ? ALLOCATE_ZEROED(feature_importance, used.count) : NULL;
    *count = *items ? used.count : 0;
    for (int64_t t = 0; *items && t < self->tree_count; t++)
        add_splits(&self->trees[t], &used, *items);
    feature_index_free(&used);
    return status == GBT_OK && !*items ? OUT_OF_MEMORY() : status;
}
