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

/* The offsets of sparse rows stay as they are, so the view's arrays begin where the table's would.
 */
gbt_status send_rows(const gpu *device, feature_rows rows, row_room room, feature_rows *view) {
    const int64_t first = row_offset(&rows, 0), values = row_offset(&rows, rows.count) - first;
    *view = (feature_rows){rows.count, rows.width, room.values - first, room.row_start,
                           rows.row_start ? room.index - first : NULL};
    if (values > 0)
        TRY(SEND(device, room.values, rows.values + first, values));
    if (values > 0 && rows.row_start)
        TRY(SEND(device, room.index, rows.index + first, values));
    return rows.row_start ? SEND(device, room.row_start, rows.row_start, rows.count + 1) : GBT_OK;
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
