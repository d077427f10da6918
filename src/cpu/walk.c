/* The walks. */
#include "cpu/walk.h"

/* The node after `at`, for the source's row `row`. The flags are constants where it is inlined. */
PORTABLE int32_t step(const flat_trees *flat, int32_t at, input_source from, int32_t row,
                      bool gathered, bool categorical) {
    const flat_node *node = &flat->nodes[at];
    float input = gathered ? from.gathered[row * from.stride + node->input]
                           : input_in_row(flat, node->input, from.rows, from.first + row);
    return next_node(flat, node, input, categorical);
}

/* Moves up to WALK_GROUP rows, from `at` on, that many steps on from their nodes. */
PORTABLE void walk_group(const flat_trees *flat, int32_t steps, input_source from, int32_t at,
                         int32_t count, int32_t *nodes, bool gathered, bool categorical) {
    for (; steps > 0; steps--) {
#pragma GCC unroll 8
        for (int i = 0; i < WALK_GROUP; i++)
            nodes[i] = step(flat, nodes[i], from, at + (gathered ? i : min_i32(i, count - 1)),
                            gathered, categorical);
    }
}

void walk_tree(const flat_trees *source, int32_t t, const swept_tree *swept, const uint8_t *exits,
               input_source from, int32_t count, leaf_sink to) {
    const flat_trees flat = *source;
    const flat_tree walked = flat.trees[t];
    const int32_t steps = swept ? swept->rest : walked.depth;
    for (int32_t at = 0; at < count; at += WALK_GROUP) {
        int32_t nodes[WALK_GROUP], rows = min_i32(WALK_GROUP, count - at);
        for (int i = 0; i < WALK_GROUP; i++)
            nodes[i] = swept ? swept->exits[exits[at + i]] : walked.root;
        if (!from.gathered)
            walk_group(&flat, steps, from, at, rows, nodes, false, true);
        else if (walked.categorical)
            walk_group(&flat, steps, from, at, rows, nodes, true, true);
        else
            walk_group(&flat, steps, from, at, rows, nodes, true, false);
        if (to.indices)
            for (int i = 0; i < rows; i++)
                to.floats[(at + i) * to.stride + t] = (float)(nodes[i] - walked.root);
        else
            for (int i = 0; i < rows; i++)
                to.floats[walked.output * to.stride + at + i] += flat.leaves[nodes[i]];
    }
}

void walk_block(const flat_trees *source, input_source from, int32_t count, leaf_sink to) {
    for (int32_t t = 0; t < source->tree_count; t++)
        walk_tree(source, t, NULL, NULL, from, count, to);
}

PORTABLE void walk_trees(const flat_trees *flat, int32_t depth, input_source from, int32_t *nodes,
                         bool gathered, bool categorical) {
    for (; depth > 0; depth--) {
#pragma GCC unroll 8
        for (int i = 0; i < WALK_GROUP; i++)
            nodes[i] = step(flat, nodes[i], from, 0, gathered, categorical);
    }
}

void walk_row(const flat_trees *source, input_source from, leaf_sink to) {
    const flat_trees flat = *source;
    for (int32_t first = 0; first < flat.tree_count; first += WALK_GROUP) {
        const flat_tree *trees = flat.trees + first;
        int32_t nodes[WALK_GROUP], count = min_i32(WALK_GROUP, flat.tree_count - first), depth = 0;
        bool categorical = false;
        for (int i = 0; i < WALK_GROUP; i++) {
            const flat_tree *walked = &trees[min_i32(i, count - 1)];
            nodes[i] = walked->root;
            depth = max_i32(depth, walked->depth);
            categorical |= walked->categorical;
        }
        if (!from.gathered)
            walk_trees(&flat, depth, from, nodes, false, true);
        else if (categorical)
            walk_trees(&flat, depth, from, nodes, true, true);
        else
            walk_trees(&flat, depth, from, nodes, true, false);
        for (int i = 0; i < count; i++)
            if (to.indices)
                to.floats[first + i] = (float)(nodes[i] - trees[i].root);
            else
                to.floats[trees[i].output] += flat.leaves[nodes[i]];
    }
}
