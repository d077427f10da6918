/* Lists each tree's edges depth first, with what SHAP needs to know of the path to each. */
#include "predict/shap/explainer.h"

/* The path from the root to a node. */
typedef struct node_path {
    int32_t size;     /* of its subtree, in nodes */
    int32_t edge;     /* the path's last; -1 for the root */
    int32_t distinct; /* features */
    double reach;     /* the product of the shares */
} node_path;

typedef struct building {
    shap_trees *trees;
    const flat_trees *flat;
    node_path *paths;    /* room for any one tree */
    int32_t *rule_start; /* by number of points: 1 + where that rule is, or 0 if it isn't made */
} building;

static double usable_cover(const tree_node *node) {
    return node->cover > 0 ? clamp_finite(node->cover) : 0;
}

/* The shares of two siblings add up to 1, and are equal if neither has cover. */
static float cover_share(const tree_node *siblings, int side) {
    double both = usable_cover(&siblings[0]) + usable_cover(&siblings[1]);
    return both > 0 ? (float)(usable_cover(&siblings[side]) / both) : 0.5F;
}

/* What the two edges of a split have in common. */
static shap_edge edge_from(const building *self, int32_t split, int32_t above) {
    const shap_edge *edges = self->trees->edges;
    shap_edge edge = {.split = split,
                      .position = self->flat->nodes[split].input / 2,
                      .above = above,
                      .level = above < 0 ? 1 : edges[above].level + 1,
                      .z_before = 1};
    while (above >= 0 && edges[above].position != edge.position)
        above = edges[above].above;
    if (above >= 0) {
        edge.earlier = edges[above].level;
        edge.z_before = edges[above].z_before * edges[above].share;
    }
    return edge;
}

/* Returns the most features that one path has. */
static int32_t add_edges(const building *self, const tree *source, int32_t root) {
    shap_trees *trees = self->trees;
    node_path *paths = self->paths;
    for (int32_t n = source->node_count - 1; n >= 0; n--) {
        int32_t left = source->nodes[n].left;
        paths[n] = (node_path){left ? 1 + paths[left].size + paths[left + 1].size : 1, -1, 0, 1};
    }
    int32_t most_distinct = 0;
    for (int32_t n = 0; n < source->node_count; n++) {
        const node_path here = paths[n];
        int32_t left = source->nodes[n].left;
        if (!left) {
            trees->expected[source->output] += here.reach * self->flat->leaves[root + n];
            most_distinct = max_i32(most_distinct, here.distinct);
            continue;
        }
        shap_edge edge = edge_from(self, root + n, here.edge);
        int32_t at = n ? here.edge + 1 : trees->edge_count;
        for (int side = 0; side < 2; side++) {
            node_path *child = &paths[left + side];
            edge.share = cover_share(&source->nodes[left], side);
            edge.right = side;
            edge.to_leaf = child->size == 1;
            trees->edges[at] = edge;
            *child = (node_path){child->size, at, here.distinct + !edge.earlier,
                                 here.reach * edge.share};
            at += child->size;
        }
    }
    trees->edge_count += source->node_count - 1;
    return most_distinct;
}

static void add_tree(const building *self, const tree *source, flat_tree flat, shap_tree *added) {
    shap_trees *trees = self->trees;
    added->first_edge = trees->edge_count;
    added->points = (add_edges(self, source, flat.root) + 1) / 2;
    added->end_edge = trees->edge_count;
    trees->most_depth = max_i32(trees->most_depth, flat.depth);
    trees->most_points = max_i32(trees->most_points, added->points);
    if (added->points > 0 && !self->rule_start[added->points]) {
        quadrature_rule(added->points, trees->points + trees->point_count);
        self->rule_start[added->points] = trees->point_count + 1;
        trees->point_count += added->points;
    }
    added->first_point = self->rule_start[added->points] - 1;
}

gbt_status explainer_build(explainer *self, const forest *built, const tree *trees,
                           shap_layout layout) {
    const flat_trees *flat = &built->flat;
    int32_t most_nodes = 1;
    int64_t points = 0; /* as if each tree had a rule of its own */
    for (int32_t t = 0; t < flat->tree_count; t++) {
        most_nodes = max_i32(most_nodes, trees[t].node_count);
        points += (flat->trees[t].depth + 1) / 2;
    }
    *self = (explainer){0};
    arena *memory = &self->memory;
    shap_trees *made = &self->trees;
    *made =
        (shap_trees){.outputs = layout.outputs,
                     .tree_count = flat->tree_count,
                     .column_count = (layout.columns ? layout.columns->count : layout.features) + 1,
                     .interactions = layout.interactions,
                     .first_tree = ARENA_ZEROED(memory, int32_t, layout.outputs + 2),
                     .expected = ARENA_ZEROED(memory, double, layout.outputs),
                     .columns = ARENA_ARRAY(memory, int32_t, flat->feature_count),
                     .trees = ARENA_ARRAY(memory, shap_tree, flat->tree_count),
                     .edges = ARENA_ARRAY(memory, shap_edge, flat->node_count),
                     .points = ARENA_ARRAY(memory, quadrature_point, points)};
    const building build = {made, flat, ARENA_ARRAY(memory, node_path, most_nodes),
                            ARENA_ZEROED(memory, int32_t, most_nodes)};
    if (memory->failed)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < flat->feature_count; f++)
        made->columns[f] = layout.columns ? feature_position(layout.columns, flat->features[f])
                                          : flat->features[f];
    int32_t *next =
        made->first_tree + 1; /* of each output; it ends as the first of the one after */
    for (int32_t t = 0; t < flat->tree_count; t++)
        next[trees[t].output + 1]++;
    for (int32_t k = 0; k < layout.outputs; k++)
        next[k + 1] += next[k];
    for (int32_t t = 0; t < flat->tree_count; t++)
        add_tree(&build, &trees[t], flat->trees[t], &made->trees[next[trees[t].output]++]);
    return GBT_OK;
}
