/* A tree while it grows, in a backend's memory, and the steps that change it. Every rank holds the
 * same one. It grows by levels: the children of the nodes that were expanded together, which are
 * numbered after all others, with siblings side by side. */
#ifndef GBT_TREE_GROWING_TREE_H
#define GBT_TREE_GROWING_TREE_H

#include "tree/sampling.h"
#include "tree/split.h"

typedef struct growing_node {
    gradient_stats total; /* over all ranks */
    split split;
    weight_bounds bounds;
    uint64_t key; /* of its sample of features; follows from its path, not its number */
    int32_t parent, depth;
    int32_t left;                 /* 0 until the node is expanded */
    int32_t smaller;              /* the child with the lower hessian sum */
    int32_t slot;                 /* of its histogram in the pool */
    int32_t first_listed, listed; /* its run of the lists: the categories that go right */
    float value;                  /* as a leaf */
    bool splits;                  /* its split is worthwhile */
    bool missing_left;
} growing_node;

/* What the host decides for one tree. */
typedef struct tree_plan {
    int32_t output;
    split_rules rules;
    row_sampler rows;
    column_sampler columns;
} tree_plan;

typedef struct tree_state {
    split_rules rules;
    column_sampler columns;
    unit_scale g_scale, h_scale;
    int32_t g_bits;                  /* hold the size of any sum of gradients */
    int32_t digits;                  /* the more of the two scales' */
    int32_t level_start, node_count; /* the newest level is the nodes between these */
    int64_t listed;  /* claimed of the lists; the tree is void if that is above their room */
    bool not_finite; /* a gradient or hessian wasn't finite */
    bool overgrown;  /* a node had no room for its children, which also voids the tree */
} tree_state;

/* By feature of the whole layout. */
typedef struct constraints {
    const int8_t *monotone; /* NULL if there are none */
    const uint64_t *groups; /* [feature][group_words]: a bit for each interaction group of it */
    int32_t group_words;    /* 0 if there are none */
} constraints;

typedef struct growing_tree {
    tree_state *state;
    growing_node *nodes; /* [capacity] */
    int32_t *lists;      /* [list_room]: bins of categories, ascending within each node's run */
    int32_t capacity, list_room;
    constraints limits;
} growing_tree;

typedef struct histogram_pool {
    gradient_sum *sums; /* [slot][planes][bins] */
    int32_t planes;     /* 2 if rows are counted, else 1 */
    int32_t bins;       /* of the current tree's features */
} histogram_pool;

PORTABLE gradient_sum *pool_plane(const histogram_pool *pool, int32_t slot, int32_t plane) {
    return pool->sums + ((int64_t)slot * pool->planes + plane) * pool->bins;
}

PORTABLE feature_bins pooled_bins(const histogram_pool *pool, int32_t slot, int32_t first_bin) {
    feature_bins bins = {pool_plane(pool, slot, 0) + first_bin,
                         pool->planes > 1 ? pool_plane(pool, slot, 1) + first_bin : NULL};
    return bins;
}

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

/* Those of the batch's jobs that aren't past the end of the level. */
PORTABLE int32_t jobs_in_level(const tree_state *state, const histogram_batch *batch) {
    const int32_t all = (state->node_count - state->level_start) >> batch->subtract;
    return max_i32(0, min_i32(all - batch->first_job, batch->jobs));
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
        job.derived = job.built == node ? node + 1 : node;
        job.derived_slot = parent->slot;
    }
    return job;
}

/* A batch's nodes: for each job the built one, and then any that is derived. */
typedef struct searched_node {
    int32_t id; /* -1 past the end of the level */
    int32_t slot;
    int32_t sibling_slot; /* to be subtracted from `slot` first; -1 if the node was built */
} searched_node;

PORTABLE int64_t nodes_in_batch(const histogram_batch *batch) {
    return (int64_t)batch->jobs * (batch->subtract ? 2 : 1);
}

PORTABLE searched_node node_in_batch(const growing_tree *self, const histogram_batch *batch,
                                     int64_t index) {
    searched_node node = {-1, -1, -1};
    if (index >= nodes_in_batch(batch))
        return node;
    histogram_job job = job_in_batch(self, batch, (int32_t)(batch->subtract ? index / 2 : index));
    bool derived = batch->subtract && index % 2;
    node.id = derived ? job.derived : job.built;
    node.slot = derived ? job.derived_slot : job.built_slot;
    node.sibling_slot = derived ? job.built_slot : -1;
    return node;
}

PORTABLE double node_weight(const split_rules *rules, const growing_node *node) {
    return leaf_weight(rules, node->bounds, node->total.sum);
}

PORTABLE float node_value(const split_rules *rules, const growing_node *node) {
    return saturated_float(rules->eta * node_weight(rules, node));
}

/* Of the split that the search left in the node. */
PORTABLE double node_gain(const split_rules *rules, const growing_node *node) {
    return node->split.score - fabs(node_score(rules, node->bounds, node->total.sum));
}

PORTABLE growing_node new_node(gradient_stats total, weight_bounds bounds, uint64_t key,
                               int32_t parent, int32_t depth) {
    growing_node node = {total, no_split(), bounds, key, parent, depth, 0,
                         0,     0,          0,      0,   0,      false, false};
    return node;
}

PORTABLE gradient_scale scale_of_plan(const tree_plan *plan, const int64_t *exponents,
                                      bool of_hessians) {
    return scale_of_exponents(exponents, of_hessians,
                              plan->rules.lambda + plan->rules.min_child_weight);
}

/* Starts a tree with the exponent histogram of all ranks and its two scales. The root's total is
 * zero. */
PORTABLE void plant_tree(const growing_tree *self, const tree_plan *plan, const int64_t *exponents,
                         gradient_scale g, gradient_scale h) {
    bool not_finite = exponents[NOT_FINITE_EXPONENT] || exponents[EXPONENTS + NOT_FINITE_EXPONENT];
    tree_state state = {plan->rules,
                        plan->columns,
                        scale_of_power(g.power),
                        scale_of_power(h.power),
                        g.sum_bits,
                        max_i32(g.digits, h.digits),
                        0,
                        1,
                        0,
                        not_finite,
                        false};
    state.rules.g_unit = double_power_of_two(-g.power);
    state.rules.h_unit = double_power_of_two(-h.power);
    *self->state = state;
    self->nodes[0] = new_node(no_rows(), root_bounds(&plan->rules), plan->columns.key, -1, 0);
}

PORTABLE bool is_sampled(const column_sampler *columns, const growing_node *node,
                         const binned_feature *feature) {
    int32_t place = feature->place;
    if (columns->in_level < columns->in_tree)
        place = shuffled(random_bits(columns->key, (uint32_t)node->depth, RANDOM_COLUMNS, 2), place,
                         columns->in_tree);
    if (place >= columns->in_level)
        return false;
    return columns->in_node == columns->in_level ||
           shuffled(node->key, place, columns->in_level) < columns->in_node;
}

/* Whether one group has the feature and all that the node's ancestors split on. A feature that is
 * in no group can still follow itself. */
PORTABLE bool may_interact(const growing_tree *self, int32_t id, int32_t feature) {
    const growing_node *nodes = self->nodes;
    const int64_t words = self->limits.group_words;
    if (words == 0 || id == 0 || nodes[nodes[id].parent].split.feature == feature)
        return true;
    for (int64_t word = 0; word < words; word++) {
        uint64_t groups = self->limits.groups[feature * words + word];
        for (int32_t at = nodes[id].parent; groups && at >= 0; at = nodes[at].parent)
            groups &= self->limits.groups[nodes[at].split.feature * words + word];
        if (groups)
            return true;
    }
    return false;
}

PORTABLE bool has_weight_to_split(const split_rules *rules, const growing_node *node) {
    return real_hessian(rules, node->total.sum) >= 2 * rules->min_child_weight;
}

/* False if the node may not split on the feature, which is one of the tree's. */
PORTABLE bool begin_search(const growing_tree *self, int32_t id, const binned_feature *feature,
                           split_search *search) {
    const growing_node *node = &self->nodes[id];
    search->rules = &self->state->rules;
    search->total = node->total;
    search->bounds = node->bounds;
    search->offset = score_offset(search->rules, node->bounds, node->total.sum);
    search->feature = feature->index;
    search->feature_id = feature->id;
    search->first_bin = feature->first_bin;
    search->monotone = self->limits.monotone ? self->limits.monotone[feature->index] : 0;
    return has_weight_to_split(search->rules, node) &&
           is_sampled(&self->state->columns, node, feature) &&
           may_interact(self, id, feature->index);
}

/* Judges the best split that the search left in the node. If it is kept and is categorical, the
 * backend then claims room for categories_to_list and lists those for which category_goes_right.
 * The relative floor refuses gains that are mere rounding, at any scale of the labels. */
PORTABLE void settle_node(const growing_tree *self, const binned_feature *features, int32_t id,
                          int32_t slot) {
    const split_rules *rules = &self->state->rules;
    growing_node *node = &self->nodes[id];
    double gain = node_gain(rules, node);
    node->slot = slot;
    node->value = node_value(rules, node); /* the root's total came after its start */
    node->splits = gain >= rules->gamma && gain > 0x1p-40 * node->split.score;
    if (node->splits)
        node->missing_left =
            splits_by_runs(rules, &features[node->split.feature]) || (node->split.position & 1);
}

PORTABLE int32_t categories_to_list(const growing_tree *self, const binned_feature *feature,
                                    int32_t id) {
    return splits_by_runs(&self->state->rules, feature) ? self->nodes[id].split.position / 2 : 1;
}

/* Gives the node `count` places from `first`, which it has claimed in state->listed, if they exist.
 */
PORTABLE void place_list(const growing_tree *self, int32_t id, int64_t first, int32_t count) {
    bool fits = first + count <= self->list_room;
    self->nodes[id].first_listed = fits ? (int32_t)first : 0;
    self->nodes[id].listed = fits ? count : 0;
}

PORTABLE int32_t *node_list(const growing_tree *self, int32_t node) {
    return self->lists + self->nodes[node].first_listed;
}

/* Gives a node that splits the children `left` and `left + 1`. Under a monotone constraint, the
 * mean of their weights becomes a bound between all leaves below the one and all below the other.
 */
PORTABLE void expand_node(const growing_tree *self, int32_t id, int32_t left) {
    const split_rules *rules = &self->state->rules;
    growing_node *node = &self->nodes[id];
    const gradient_stats right_total = stats_minus(node->total, node->split.left);
    int monotone = self->limits.monotone ? self->limits.monotone[node->split.feature] : 0;
    double middle = (leaf_weight(rules, node->bounds, node->split.left.sum) +
                     leaf_weight(rules, node->bounds, right_total.sum)) /
                    2;
    node->left = left;
    node->smaller = left + (right_total.sum.h < node->split.left.sum.h);
    for (int side = 0; side < 2; side++) {
        const uint64_t key = random_bits(node->key, 0, RANDOM_COLUMNS, (uint64_t)side);
        growing_node child =
            new_node(side ? right_total : node->split.left, node->bounds, key, id, node->depth + 1);
        child.bounds = child_bounds(node->bounds, monotone, side, middle);
        child.value = node_value(rules, &child);
        self->nodes[left + side] = child;
    }
}

/* The nodes that are up for expansion: those that the host chose, or else the newest level. */
typedef struct expansion {
    const int32_t *chosen; /* in the backend's memory; NULL for the level */
    int32_t count;         /* of `chosen` */
} expansion;

PORTABLE int32_t candidate_count(const tree_state *state, expansion which) {
    return which.chosen ? which.count : state->node_count - state->level_start;
}

PORTABLE int32_t candidate_node(const tree_state *state, expansion which, int32_t index) {
    return which.chosen ? which.chosen[index] : state->level_start + index;
}

/* Makes the `children` nodes that were wanted the newest level, as far as they had room. */
PORTABLE void advance_level(const growing_tree *self, int32_t children) {
    tree_state *state = self->state;
    const int32_t room = self->capacity - state->node_count;
    state->overgrown |= children > room;
    state->level_start = state->node_count;
    state->node_count += min_i32(children, room);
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
