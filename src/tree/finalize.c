/* Converts a grown tree. */
#include "tree/grower.h"

static tree_node leaf_of(const growing_tree *grown, const refitted_node *refitted, int32_t id) {
    const split_rules *rules = &grown->state->rules;
    const growing_node *source = &grown->nodes[id];
    return (tree_node){
        .value = source->value,
        .weight = saturated_float(refitted ? refitted[id].weight : node_weight(rules, source)),
        .cover = saturated_float(refitted ? refitted[id].cover
                                          : real_hessian(rules, source->total.sum))};
}

/* `codes` receives the categories that go right. */
static void convert_split(const bin_layout *layout, const growing_tree *grown, int32_t id,
                          tree_node *node, int32_t *codes) {
    const growing_node *source = &grown->nodes[id];
    const binned_feature *feature = &layout->features[source->split.feature];
    const float *edges = layout->edges + feature->first_bin;
    int32_t bin = source->split.position / 2;
    node->feature = feature->id;
    node->missing_left = source->missing_left;
    node->categorical = feature->categorical;
    node->gain = saturated_float(node_gain(&grown->state->rules, source));
    /* Before the first bin there is only missing, and every value must go right, seen or not. */
    node->value = feature->categorical ? 0 : bin > 0 ? edges[bin] : -FLT_MAX;
    node->category_count = source->listed;
    for (int32_t i = 0; i < source->listed; i++)
        codes[i] = (int32_t)edges[node_list(grown, id)[i]];
}

gbt_status finalize_tree(const training_job *job, const growing_tree *grown, const int32_t *splits,
                         int32_t count, const refitted_node *refitted, tree *result) {
    int64_t listed = 0;
    for (int32_t i = 0; i < count; i++)
        listed += grown->nodes[splits[i]].listed;
    result->nodes = ALLOCATE(tree_node, 2 * (int64_t)count + 1);
    result->categories = listed <= INT32_MAX ? ALLOCATE(int32_t, listed) : NULL;
    if (!result->nodes || !result->categories)
        return OUT_OF_MEMORY();
    int32_t *numbers = job->grower->numbers;
    numbers[0] = 0;
    result->nodes[result->node_count++] = leaf_of(grown, refitted, 0);
    for (int32_t i = 0, first = 0; i < count; i++) {
        const growing_node *source = &grown->nodes[splits[i]];
        tree_node *node = &result->nodes[numbers[splits[i]]];
        convert_split(job->layout, grown, splits[i], node, result->categories + first);
        node->first_category = source->listed ? first : 0;
        first += source->listed;
        node->left = result->node_count;
        for (int32_t child = source->left; child < source->left + 2; child++) {
            numbers[child] = result->node_count;
            result->nodes[result->node_count++] = leaf_of(grown, refitted, child);
        }
    }
    return GBT_OK;
}
