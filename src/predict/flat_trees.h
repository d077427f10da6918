/* Trees laid out for prediction, and a row's way through them to its outputs. Both backends compile
 * this. */
#ifndef GBT_PREDICT_FLAT_TREES_H
#define GBT_PREDICT_FLAT_TREES_H

#include "data/rows.h"
#include "loss/formulas.h"
#include "params/params.h"

/* A set of categories is a bit set while that takes at most this many words, and else a list. */
enum { MOST_BIT_SET_WORDS = 32 };

/* A leaf is its own left child and sends nothing right, so walks of a fixed length end on one. */
typedef struct flat_node {
    alignas(16) float threshold; /* a leaf: NaN; a bit set: its bits; a list: minus its length */
    int32_t input;               /* twice the feature's position, plus 1 if missing goes right */
    int32_t left;
    int32_t first_word; /* of its categories; 0 for a numeric split */
} flat_node;

typedef struct flat_tree {
    int32_t root, depth;
    int32_t output;   /* the margin that it adds to */
    bool categorical; /* some split is */
} flat_tree;

/* Each margin takes its trees in this order. A tree's nodes keep their order in the model. */
typedef struct flat_trees {
    int32_t tree_count, node_count, word_count, feature_count;
    bool has_lists; /* some set of categories is one */
    flat_tree *trees;
    flat_node *nodes;
    float *leaves;     /* [node_count] */
    int32_t *words;    /* the category sets */
    int32_t *features; /* the id of the feature at each position */
} flat_trees;

/* The margins that rows have before any tree. */
typedef struct start_margins {
    const float *margins;
    int64_t stride; /* from one row's to the next's; 0 if all rows share them */
} start_margins;

PORTABLE float start_margin(start_margins start, int64_t row, int64_t output) {
    return start.margins[row * start.stride + output];
}

/* A feature's value as a node sees it: finite, with missing as the infinity on its side. */
PORTABLE float node_input(float value, bool missing_right) {
    return value == value ? clamp_finite(value) : missing_right ? INFINITY : -INFINITY;
}

PORTABLE float input_in_row(const flat_trees *self, int32_t input, const feature_rows *rows,
                            int64_t row) {
    return node_input(row_value(rows, row, self->features[input / 2]), input & 1);
}

PORTABLE bool holds_list(const flat_node *node) {
    return node->threshold < 0;
}

/* Whether a categorical split sends the input right. `is_list` is holds_list(node). */
PORTABLE bool is_listed(const flat_trees *self, const flat_node *node, float input, bool is_list) {
    const int32_t *words = self->words + node->first_word;
    bool in_range = (input >= 0) & (input < (is_list ? 0x1p24F : node->threshold));
    int32_t code = (int32_t)(in_range ? input : 0);
    bool found = is_list ? find_i32(words, (int32_t)-node->threshold, code) >= 0
                         : (uint32_t)words[code >> 5] >> (code & 31) & 1;
    return (in_range & found) | (input == INFINITY);
}

PORTABLE bool reaches_threshold(const flat_node *node, float input) {
    return input >= node->threshold;
}

/* `categorical` may be false only if the tree has no such split. */
PORTABLE int32_t next_node(const flat_trees *self, const flat_node *node, float input,
                           bool categorical) {
    if (categorical && node->first_word)
        return node->left + is_listed(self, node, input, holds_list(node));
    return node->left + reaches_threshold(node, input);
}

/* For values, margins and classes. `result` is where row 0's go. */
PORTABLE void write_row(const scored_rows *rows, int64_t row, output_kind output, float *result) {
    if (output != OUTPUT_CLASS)
        write_outputs(rows, row, output == OUTPUT_MARGIN, result);
    else if (has_classes(rows->objective))
        result[row] = (float)likeliest_class(rows, row);
    else
        for (int32_t k = 0; k < rows->outputs; k++)
            result[row * rows->outputs + k] = row_margin(rows, row, k) > 0 ? 1 : 0;
}

#endif
