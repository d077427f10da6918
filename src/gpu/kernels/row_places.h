/* How kernels find a row's node and a job's rows. Rows stay where they are in memory: each keeps
 * the id of its node, and mostly only those whose histogram is to be built are listed. Sums are
 * integers, so the order within a list doesn't matter. */
#ifndef GBT_GPU_KERNELS_ROW_PLACES_H
#define GBT_GPU_KERNELS_ROW_PLACES_H

#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/growth_kernels.h"

DEVICE int32_t load_node_id(const row_places *places, int64_t row) {
    if (places->id_bytes == 4)
        return ((const int32_t *)places->node_ids)[row];
    return places->id_bytes == 2 ? ((const int16_t *)places->node_ids)[row]
                                 : ((const int8_t *)places->node_ids)[row];
}

DEVICE void store_node_id(const row_places *places, int64_t row, int32_t id) {
    if (places->id_bytes == 4)
        ((int32_t *)places->node_ids)[row] = id;
    else if (places->id_bytes == 2)
        ((int16_t *)places->node_ids)[row] = (int16_t)id;
    else
        ((int8_t *)places->node_ids)[row] = (int8_t)id;
}

/* The node whose histogram a job builds. */
DEVICE int32_t built_node(const tree_state *state, const row_places *places,
                          const histogram_batch *batch, int32_t job) {
    const int32_t node = state->level_start + ((batch->first_job + job) << batch->subtract);
    return batch->subtract ? places->regions[node].smaller : node;
}

DEVICE bool is_whole(const batch_slots *slots, const row_places *places, int32_t node) {
    return node > 0 && places->regions[node].room <= slots->whole_rows;
}

/* The place of a node's row `index` in the lists. */
DEVICE int32_t list_place(const row_places *places, int32_t node, int32_t index) {
    const node_rows *region = &places->regions[node];
    return region->start + (node == 0 || is_left_child(node) ? index : region->room - 1 - index);
}

/* The same place in the other half of the lists. */
DEVICE int32_t mirrored(const row_places *places, int32_t place) {
    return place < places->half ? place + places->half : place - places->half;
}

/* One row's way from its node to the newest level. */
typedef struct row_step {
    int32_t node; /* where it ends */
    bool moved, sampled;
    bool smaller; /* it moved to the smaller child */
} row_step;

DEVICE bool row_goes_right(const routing_args *args, int32_t node, int64_t row) {
    const binned_feature *feature = &args->features[args->grown.nodes[node].split.feature];
    return code_goes_right(&args->grown, node, feature, code_in_row(&args->matrix, feature, row));
}

/* Finds the steps of up to ROWS_AT_ONCE rows with these node ids. It goes through all of them for
 * each of its dependent loads, so that those are in flight together. Rows past the end don't move.
 */
DEVICE __attribute__((always_inline)) void steps_from(const routing_args *args,
                                                      const uint32_t *rows, const int32_t *ids,
                                                      const int count, row_step *steps) {
    int32_t codes[ROWS_AT_ONCE];
    node_route routes[ROWS_AT_ONCE];
#pragma unroll
    for (int i = 0; i < count; i++) {
        routes[i] = args->places.routes[ids[i] < 0 ? ~ids[i] : ids[i]];
        routes[i].smaller = rows[i] < (uint32_t)args->matrix.rows ? routes[i].smaller : 0;
        const int64_t cell = routes[i].column_offset * args->matrix.padded_rows + rows[i];
        codes[i] = routes[i].smaller && cell >= 0 ? args->matrix.columns[cell] : 0;
    }
#pragma unroll
    for (int i = 0; i < count; i++) {
        const node_route route = routes[i];
        const int32_t node = ids[i] < 0 ? ~ids[i] : ids[i];
        bool right = codes[i] >= route.first_right && codes[i] != route.missing_left;
        if (route.smaller && route.column_offset < 0)
            right = row_goes_right(args, node, rows[i]);
        steps[i].moved = route.smaller != 0;
        steps[i].node = steps[i].moved ? ((route.smaller - 1) | 1) + right : node;
        steps[i].sampled = ids[i] >= 0;
        steps[i].smaller = steps[i].node == route.smaller;
    }
}

/* Likewise of rows that are a block apart. */
DEVICE __attribute__((always_inline)) void find_steps(const routing_args *args, uint32_t first,
                                                      const int count, row_step *steps) {
    const bool in_root = !args->places.root_listed && args->grown.state->level_start == 1;
    uint32_t rows[ROWS_AT_ONCE];
    int32_t ids[ROWS_AT_ONCE];
#pragma unroll
    for (int i = 0; i < count; i++) {
        rows[i] = first + i * blockDim.x;
        ids[i] = in_root || rows[i] >= (uint32_t)args->matrix.rows
                     ? 0
                     : load_node_id(&args->places, rows[i]);
    }
    steps_from(args, rows, ids, count, steps);
}

DEVICE void take_step(const row_places *places, int64_t row, row_step step) {
    if (step.moved)
        store_node_id(places, row, step.sampled ? step.node : ~step.node);
}

#endif
