/* A tree while it grows, in a backend's memory, and the steps that change it. Every rank holds the
 * same one. Nodes are numbered level by level, with siblings side by side. */
#ifndef GBT_TREE_GROWING_TREE_H
#define GBT_TREE_GROWING_TREE_H

#include "tree/split.h"

typedef struct growing_node {
    gradient_sum total; /* over all ranks */
    split split;
    int32_t parent;
    int32_t left;    /* 0 until the node is expanded */
    int32_t smaller; /* the child with the lower hessian sum */
    int32_t slot;    /* of its histogram in the pool */
    int32_t listed;  /* categories that go right */
    float value;     /* as a leaf */
    bool splits;     /* its split is worthwhile */
    bool missing_left;
} growing_node;

typedef struct tree_state {
    split_rules rules;
    unit_scale g_scale, h_scale;
    int32_t level_start, node_count; /* the newest level is the nodes between these */
    bool not_finite;                 /* a gradient or hessian wasn't finite */
} tree_state;

typedef struct growing_tree {
    tree_state *state;
    growing_node *nodes;
    int32_t *lists; /* [node][list_size]: the bins of the categories that go right, ascending */
    int32_t list_size;
} growing_tree;

/* Histograms of the newest level that are built together, into neighbouring slots. With `subtract`,
 * a job builds the smaller of two siblings, and their parent's slot becomes the other's. Without,
 * each node is a job. */
typedef struct histogram_batch {
    int32_t first_job;
    int32_t jobs; /* may run past the end of the level, if the host hasn't asked for its size */
    int32_t first_slot;
    bool subtract;
} histogram_batch;

typedef struct histogram_job {
    int32_t built; /* a node; -1 if the job is past the end of the level */
    int32_t built_slot;
    int32_t derived; /* its sibling; -1 without subtraction */
    int32_t derived_slot;
} histogram_job;

PORTABLE bool is_left_child(int32_t node) {
    return node & 1;
}

PORTABLE int32_t sibling_of(int32_t node) {
    return is_left_child(node) ? node + 1 : node - 1;
}

PORTABLE histogram_job job_in_batch(const growing_tree *self, const histogram_batch *batch,
                                    int32_t index) {
    histogram_job job = {-1, batch->first_slot + index, -1, -1};
    int32_t node =
        self->state->level_start + (batch->first_job + index) * (batch->subtract ? 2 : 1);
    if (node >= self->state->node_count)
        return job;
    job.built = node;
    if (batch->subtract) {
        const growing_node *parent = &self->nodes[self->nodes[node].parent];
        job.built = parent->smaller;
        job.derived = sibling_of(job.built);
        job.derived_slot = parent->slot;
    }
    return job;
}

PORTABLE float leaf_value(const split_rules *rules, gradient_sum total) {
    return saturated_float(rules->eta * leaf_weight(rules, total));
}

PORTABLE void start_node(const growing_tree *self, int32_t node, int32_t parent,
                         gradient_sum total) {
    growing_node fresh = {total, no_split(), parent, 0,
                          0,     0,          0,      leaf_value(&self->state->rules, total),
                          false, false};
    self->nodes[node] = fresh;
}

/* Starts a tree with the scales that the census of all ranks gives. The root's total is zero. */
PORTABLE void plant_tree(const growing_tree *self, const split_rules *rules,
                         const int64_t *census) {
    int32_t g_power = scale_power(census), h_power = scale_power(census + EXPONENTS);
    tree_state state = {*rules,
                        scale_of_power(g_power),
                        scale_of_power(h_power),
                        0,
                        1,
                        census[NOT_FINITE_EXPONENT] || census[EXPONENTS + NOT_FINITE_EXPONENT]};
    state.rules.g_unit = double_power_of_two(-g_power);
    state.rules.h_unit = double_power_of_two(-h_power);
    *self->state = state;
    const gradient_sum zero = {0, 0};
    start_node(self, 0, -1, zero);
}

/* Judges the best split that the search left in the node. If it is kept and is categorical, the
 * backend then lists the bins for which category_goes_right. */
PORTABLE void settle_node(const growing_tree *self, const binned_feature *features, int32_t id,
                          int32_t slot) {
    const split_rules *rules = &self->state->rules;
    growing_node *node = &self->nodes[id];
    node->slot = slot;
    node->value = leaf_value(rules, node->total); /* the root's total came after its start */
    node->splits = split_is_worthwhile(rules, &node->split, node->total);
    if (node->splits)
        node->missing_left = missing_goes_left(rules, &features[node->split.feature], &node->split);
}

PORTABLE int32_t *node_list(const growing_tree *self, int32_t node) {
    return self->lists + (int64_t)node * self->list_size;
}

/* Gives a node that splits the children `left` and `left + 1`. */
PORTABLE void expand_node(const growing_tree *self, int32_t id, int32_t left) {
    growing_node *node = &self->nodes[id];
    gradient_sum right_total = sum_minus(node->total, node->split.left);
    node->left = left;
    node->smaller = left + (right_total.h < node->split.left.h);
    start_node(self, left, id, node->split.left);
    start_node(self, left + 1, id, right_total);
}

/* Makes the `children` nodes that expand_node added the newest level. */
PORTABLE void advance_level(tree_state *state, int32_t children) {
    state->level_start = state->node_count;
    state->node_count += children;
}

/* Routes a row of an expanded node by its code in the split's feature. */
PORTABLE bool code_goes_right(const growing_tree *self, int32_t id, const binned_feature *feature,
                              int32_t code) {
    const growing_node *node = &self->nodes[id];
    if (code == feature->bins)
        return !node->missing_left;
    if (feature->categorical)
        return find_i32(node_list(self, id), node->listed, code) >= 0;
    return code >= node->split.position / 2;
}

#endif
