/* Reads a grown tree from its backend and converts it. */
#include "tree/harvest.h"

/* `codes` receives the categories that go right. */
static void convert_split(const bin_layout *layout, const growing_tree *grown, int32_t id,
                          tree_node *node, int32_t *codes) {
    const growing_node *source = &grown->nodes[id];
    const binned_feature *feature = &layout->features[source->split.feature];
    const float *edges = layout->edges + feature->first_bin;
    int32_t bin = source->split.position / 2;
    node->left = source->left;
    node->feature = feature->id;
    node->missing_left = source->missing_left;
    node->categorical = feature->categorical;
    node->gain = saturated_float(split_gain(&grown->state->rules, &source->split, source->total));
    /* Before the first bin there is only missing, and every value must go right, seen or not. */
    node->value = feature->categorical ? 0 : bin > 0 ? edges[bin] : -FLT_MAX;
    node->category_count = source->listed;
    for (int32_t i = 0; i < source->listed; i++)
        codes[i] = (int32_t)edges[node_list(grown, id)[i]];
}

static gbt_status convert_tree(const bin_layout *layout, const growing_tree *grown, tree *result) {
    const split_rules *rules = &grown->state->rules;
    int32_t count = grown->state->node_count;
    int64_t listed = 0;
    for (int32_t id = 0; id < count; id++)
        listed += grown->nodes[id].listed;
    result->nodes = ALLOCATE_ZEROED(tree_node, count);
    result->categories = listed <= INT32_MAX ? ALLOCATE(int32_t, listed) : NULL;
    if (!result->nodes || !result->categories)
        return OUT_OF_MEMORY();
    result->node_count = count;
    for (int32_t id = 0, first = 0; id < count; first += grown->nodes[id++].listed) {
        const growing_node *source = &grown->nodes[id];
        tree_node *node = &result->nodes[id];
        node->value = source->value;
        node->weight = saturated_float(leaf_weight(rules, source->total));
        node->cover = saturated_float(real_hessian(rules, source->total));
        node->first_category = source->listed ? first : 0;
        if (source->left)
            convert_split(layout, grown, id, node, result->categories + first);
    }
    return GBT_OK;
}

static gbt_status read_nodes(backend *device, const growing_tree *copy) {
    size_t count = (size_t)copy->state->node_count;
    if (!copy->nodes || !copy->lists)
        return OUT_OF_MEMORY();
    TRY(device->ops->read(device, copy->nodes, device->tree.nodes, count * sizeof(growing_node)));
    return device->ops->read(device, copy->lists, device->tree.lists,
                             count * (size_t)copy->list_size * sizeof(int32_t));
}

gbt_status harvest_tree(const bin_layout *layout, backend *device, tree *result) {
    tree_state state;
    TRY(device->ops->read(device, &state, device->tree.state, sizeof state));
    if (state.not_finite)
        return FAIL(GBT_ERROR_DATA, "a gradient overflowed the range of a float; scale the labels "
                                    "or weights down, or lower eta");
    int32_t list_size = device->tree.list_size;
    growing_tree copy = {&state, ALLOCATE(growing_node, state.node_count),
                         ALLOCATE(int32_t, (int64_t)state.node_count * list_size), list_size};
    gbt_status status = read_nodes(device, &copy);
    if (status == GBT_OK)
        status = convert_tree(layout, &copy, result);
    memory_free(copy.nodes);
    memory_free(copy.lists);
    return status;
}
