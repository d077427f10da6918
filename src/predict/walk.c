/* The walks of blocks and of lone rows, each compiled for every kind of input. */
#include "predict/forest.h"

PORTABLE void set_inputs(float *inputs, int64_t position, float value) {
    inputs[2 * position] = node_input(value, false);
    inputs[2 * position + 1] = node_input(value, true);
}

PORTABLE void scatter_entries(const forest *trees, const feature_rows *rows, int64_t row,
                              float *inputs, bool erase) {
    for (int64_t e = rows->row_start[row]; e < rows->row_start[row + 1]; e++) {
        int32_t position = feature_position(&trees->used, rows->index[e]);
        if (position >= 0)
            set_inputs(inputs, position, erase ? NAN : rows->values[e]);
    }
}

void gather_row(const forest *trees, const feature_rows *rows, int64_t row,
                float *restrict inputs) {
    const int32_t count = trees->flat.feature_count, *features = trees->flat.features;
    const float *values = rows->values + row_offset(rows, row);
    if (has_all_columns(&trees->flat, rows))
        for (int32_t f = 0; f < count; f++)
            set_inputs(inputs, f, values[features[f]]);
    else if (rows->row_start)
        scatter_entries(trees, rows, row, inputs, false);
    else
        for (int32_t f = 0; f < count; f++)
            set_inputs(inputs, f, row_value(rows, row, features[f]));
}

void clear_inputs(float *inputs, int64_t features) {
    for (int64_t f = 0; f < features; f++)
        set_inputs(inputs, f, NAN);
}

void erase_row(const forest *trees, const feature_rows *rows, int64_t row, float *inputs) {
    scatter_entries(trees, rows, row, inputs, true);
}

/* A constant wherever a step is inlined. The first and the last are for numeric splits only. */
typedef enum walk_kind {
    WALK_GATHERED,
    WALK_GATHERED_ANY,
    WALK_CODED,
    WALK_ANY,
    WALK_DENSE
} walk_kind;

static walk_kind kind_of(const flat_trees *flat, const input_source *from, bool categorical) {
    if (from->gathered)
        return categorical ? WALK_GATHERED_ANY : WALK_GATHERED;
    return !categorical && has_all_columns(flat, from->rows) ? WALK_DENSE : WALK_ANY;
}

/* An input as a bit set sees it. */
typedef struct coded_input {
    uint32_t word, bit; /* zero unless it is a category that a bit set can have */
    uint32_t missing_right;
} coded_input;

static coded_input code_input(float input) {
    const bool is_category = (input >= 0) & (input < 32 * MOST_BIT_SET_WORDS);
    const uint32_t code = (uint32_t)(int32_t)(is_category ? input : 0);
    return (coded_input){code / 32, (uint32_t)is_category << code % 32, input == INFINITY};
}

/* One row as a step sees it. */
typedef struct walked_row {
    const float *floats;      /* its inputs, or for WALK_DENSE its values */
    const coded_input *codes; /* for WALK_CODED */
    const feature_rows *rows;
    int64_t row;
} walked_row;

PORTABLE walked_row row_of(const input_source *from, int32_t at, walk_kind kind) {
    const int64_t row = from->first + at;
    if (kind == WALK_ANY)
        return (walked_row){.rows = from->rows, .row = row};
    return (walked_row){.floats = kind == WALK_DENSE ? from->rows->values + row * from->rows->width
                                                     : from->gathered + at * from->stride};
}

/* next_node for trees without lists, and with no branch on the split's kind, which can't be
 * foreseen. */
PORTABLE int32_t next_of_either(const flat_trees *flat, const flat_node *node, walked_row own) {
    const coded_input *code = &own.codes[(uint32_t)node->input];
    const uint32_t numeric = node->first_word == 0;
    const uint32_t reaches = reaches_threshold(node, own.floats[(uint32_t)node->input]);
    const uint32_t word = (uint32_t)flat->words[(uint32_t)node->first_word + code->word];
    const uint32_t listed = ((word & code->bit) != 0) > numeric;
    const uint32_t beyond = numeric | code->missing_right; /* where those go that reach */
    return node->left + (int32_t)(((beyond ^ listed) & reaches) ^ listed);
}

/* The node after `at`. */
PORTABLE uint32_t step(const flat_trees *flat, uint32_t at, walked_row own, walk_kind kind) {
    const flat_node *node = &flat->nodes[at];
    if (kind == WALK_ANY && (uint32_t)node->left == at) /* the trees may have no feature at all */
        return at;
    if (kind == WALK_ANY)
        return next_node(flat, node, input_in_row(flat, node->input, own.rows, own.row), true);
    if (kind == WALK_CODED)
        return next_of_either(flat, node, own);
    if (kind != WALK_DENSE)
        return next_node(flat, node, own.floats[node->input], kind == WALK_GATHERED_ANY);
    /* As node_input would have it, but with no branch on whether the value is missing. */
    float value = own.floats[flat->features[(uint32_t)node->input / 2]];
    if (__builtin_expect_with_probability(fabsf(value) > FLT_MAX, 1, 0))
        value = clamp_finite(value);
    return node->left + (reaches_threshold(node, value) | (node->input & (value != value)));
}

/* Moves up to WALK_GROUP rows, from `at` on, that many steps on from their nodes. */
PORTABLE void walk_group(const flat_trees *flat, int32_t steps, const input_source *from,
                         int32_t at, int32_t count, uint32_t *nodes, walk_kind kind) {
    walked_row own[WALK_GROUP];
    for (int i = 0; i < WALK_GROUP; i++)
        own[i] = row_of(from, at + min_i32(i, count - 1), kind);
    for (; steps > 0; steps--) {
#pragma GCC unroll 8
        for (int i = 0; i < WALK_GROUP; i++)
            nodes[i] = step(flat, nodes[i], own[i], kind);
    }
}

PORTABLE void walk_rows(const flat_trees *flat, int32_t t, const bitmask_tree *masked,
                        const uint8_t *exits, const input_source *from, int32_t count, leaf_sink to,
                        walk_kind kind) {
    const flat_tree walked = flat->trees[t];
    const int32_t steps = masked ? masked->rest : walked.depth;
    for (int32_t at = 0; at < count; at += WALK_GROUP) {
        const int32_t rows = min_i32(WALK_GROUP, count - at);
        uint32_t nodes[WALK_GROUP];
        for (int i = 0; i < WALK_GROUP; i++)
            nodes[i] = masked ? masked->exits[exits[at + i]] : walked.root;
        walk_group(flat, steps, from, at, rows, nodes, kind);
        if (to.indices)
            for (int i = 0; i < rows; i++)
                to.floats[(at + i) * to.stride + t] = (float)((int32_t)nodes[i] - walked.root);
        else
            for (int i = 0; i < rows; i++)
                to.floats[walked.output * to.stride + at + i] += flat->leaves[nodes[i]];
    }
}

/* Calls `walk` with the arguments and then `kind`, as a constant. */
#define WITH_KIND(kind, walk, ...)                                                                 \
    ((kind) == WALK_GATHERED       ? walk(__VA_ARGS__, WALK_GATHERED)                              \
     : (kind) == WALK_GATHERED_ANY ? walk(__VA_ARGS__, WALK_GATHERED_ANY)                          \
     : (kind) == WALK_DENSE        ? walk(__VA_ARGS__, WALK_DENSE)                                 \
                                   : walk(__VA_ARGS__, WALK_ANY))

void walk_tree(const flat_trees *source, int32_t t, const bitmask_tree *masked,
               const uint8_t *exits, input_source from, int32_t count, leaf_sink to) {
    const flat_trees flat = *source;
    const walk_kind kind = kind_of(&flat, &from, flat.trees[t].categorical);
    WITH_KIND(kind, walk_rows, &flat, t, masked, exits, &from, count, to);
}

void walk_block(const flat_trees *source, input_source from, int32_t count, leaf_sink to) {
    for (int32_t t = 0; t < source->tree_count; t++)
        walk_tree(source, t, NULL, NULL, from, count, to);
}

enum { TREE_GROUP = 64 }; /* so many that the processor overlaps as many loads as it can */

/* Steps on until all nodes are leaves, and drops each as it gets there. */
PORTABLE void walk_stragglers(const flat_trees *flat, walked_row own, uint32_t *nodes,
                              int32_t count, walk_kind kind) {
    uint8_t going[TREE_GROUP];
    for (int32_t i = 0; i < count; i++)
        going[i] = (uint8_t)i;
    for (int32_t left = 0; count > 0; count = left, left = 0)
        for (int32_t i = 0; i < count; i++) {
            const uint8_t t = going[left] = going[i];
            const uint32_t before = nodes[t];
            nodes[t] = step(flat, before, own, kind);
            left += nodes[t] != before;
        }
}

/* Finds the row's leaves in up to TREE_GROUP trees. Few paths of a deep tree are as long. */
PORTABLE void find_leaves(const flat_trees *flat, const flat_tree *trees, int32_t count,
                          walked_row own, uint32_t *nodes, walk_kind kind) {
    enum { USUAL_DEPTH = 8, DEEP = 12 };
    int32_t depth = 0;
    for (int32_t i = 0; i < count; i++) {
        nodes[i] = step(flat, trees[i].root, own, kind);
        depth = max_i32(depth, trees[i].depth);
    }
    for (int32_t steps = depth > DEEP ? USUAL_DEPTH : depth; steps > 1; steps--) {
#pragma GCC unroll 4
        for (int32_t i = 0; i < count; i++) {
            nodes[i] = step(flat, nodes[i], own, kind);
            __builtin_prefetch(flat->nodes + nodes[i]);
        }
    }
    if (depth > DEEP)
        walk_stragglers(flat, own, nodes, count, kind);
}

PORTABLE void walk_trees(const flat_trees *flat, const input_source *from, const coded_input *codes,
                         leaf_sink to, walk_kind kind) {
    walked_row own = row_of(from, 0, kind);
    own.codes = codes;
    float sum = to.indices ? 0 : to.floats[0]; /* a lone margin stays in a register */
    for (int32_t first = 0; first < flat->tree_count; first += TREE_GROUP) {
        const flat_tree *trees = flat->trees + first;
        const int32_t count = min_i32(TREE_GROUP, flat->tree_count - first);
        uint32_t nodes[TREE_GROUP];
        find_leaves(flat, trees, count, own, nodes, kind);
        for (int32_t i = 0; i < count; i++)
            if (to.indices)
                to.floats[first + i] = (float)((int32_t)nodes[i] - trees[i].root);
            else if (to.stride == 0)
                sum += flat->leaves[nodes[i]];
            else
                to.floats[trees[i].output] += flat->leaves[nodes[i]];
    }
    if (!to.indices && to.stride == 0)
        to.floats[0] = sum;
}

void walk_row(const flat_trees *source, input_source from, leaf_sink to) {
    const flat_trees flat = *source;
    const walk_kind kind = kind_of(&flat, &from, flat.word_count > 1);
    enum { MOST_CODED = 512 };
    const int32_t inputs = 2 * flat.feature_count;
    if (kind != WALK_GATHERED_ANY || flat.has_lists ||
        inputs > min_i64(MOST_CODED, 8 * (int64_t)flat.tree_count) ||
        !takes_path(PATH_CODED_WALK)) {
        WITH_KIND(kind, walk_trees, &flat, &from, NULL, to);
        return;
    }
    coded_input codes[MOST_CODED];
    for (int32_t i = 0; i < inputs; i++)
        codes[i] = code_input(from.gathered[i]);
    walk_trees(&flat, &from, codes, to, WALK_CODED);
}
