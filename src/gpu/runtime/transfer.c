/* Sends rows and trees to a GPU. */
#include "gpu/runtime/transfer.h"

#include "gpu/kernels/prediction_kernels.h"

#define SEND(device, to, from, count)                                                              \
    gpu_copy(device, to, from, (size_t)(count) * sizeof *(from), true)

row_room room_for_rows(gpu *device, bool sparse, int64_t rows, int64_t values) {
    row_room room = {GPU_ARRAY(device, float, values), NULL, NULL};
    if (sparse) {
        room.row_start = GPU_ARRAY(device, int64_t, rows + 1);
        room.index = GPU_ARRAY(device, int32_t, values);
    }
    return room;
}

gbt_status send_rows(const gpu *device, feature_rows rows, row_room room, feature_rows *view) {
    *view = (feature_rows){rows.count, rows.width, room.values, room.row_start, room.index};
    int64_t first = row_offset(&rows, 0), values = row_offset(&rows, rows.count) - first;
    if (values > 0)
        TRY(SEND(device, room.values, rows.values + first, values));
    if (!rows.row_start)
        return GBT_OK;
    if (values > 0)
        TRY(SEND(device, room.index, rows.index + first, values));
    int64_t *row_start = ALLOCATE(int64_t, rows.count + 1);
    if (!row_start)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row <= rows.count; row++)
        row_start[row] = rows.row_start[row] - first;
    gbt_status status = SEND(device, room.row_start, row_start, rows.count + 1);
    memory_free(row_start);
    return status;
}

gbt_status pack_rows(const gpu *device, strided cells, float *room, feature_rows *view) {
    *view = (feature_rows){cells.rows, cells.columns, room, NULL, NULL};
    const pack_args args = {cells, room};
    return LAUNCH_OVER(device, pack_kernel, cells.rows * cells.columns, 0, &args);
}

flat_trees room_for_trees(gpu *device, int64_t trees, int64_t nodes, int64_t words,
                          int64_t features) {
    flat_trees room = {0};
    room.trees = GPU_ARRAY(device, flat_tree, trees);
    room.nodes = GPU_ARRAY(device, flat_node, nodes);
    room.leaves = GPU_ARRAY(device, float, nodes);
    room.words = GPU_ARRAY(device, int32_t, words);
    room.features = GPU_ARRAY(device, int32_t, features);
    return room;
}

gbt_status send_trees(const gpu *device, const flat_trees *flat, flat_trees *room) {
    room->tree_count = flat->tree_count;
    room->feature_count = flat->feature_count;
    TRY(SEND(device, room->trees, flat->trees, flat->tree_count));
    TRY(SEND(device, room->nodes, flat->nodes, flat->node_count));
    TRY(SEND(device, room->leaves, flat->leaves, flat->node_count));
    TRY(SEND(device, room->words, flat->words, flat->word_count));
    return SEND(device, room->features, flat->features, flat->feature_count);
}

shap_trees upload_shap_trees(gpu *device, const shap_trees *trees, int32_t features) {
    shap_trees copy = *trees;
    copy.first_tree = GPU_COPY(device, trees->first_tree, trees->outputs + 1);
    copy.expected = GPU_COPY(device, trees->expected, trees->outputs);
    copy.columns = GPU_COPY(device, trees->columns, features);
    copy.trees = GPU_COPY(device, trees->trees, trees->tree_count);
    copy.edges = GPU_COPY(device, trees->edges, trees->edge_count);
    copy.points = GPU_COPY(device, trees->points, trees->point_count);
    return copy;
}
