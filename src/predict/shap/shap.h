/* SHAP values and SHAP interaction values of rows. Both backends compile this.
 *
 * Take a leaf of value v, and for each feature j on its path let o be 1 if the row passes all of
 * the path's tests of j, else 0, and z the product of the shares of cover that pass them. With
 *     a_j(t) = t o + (1 - t) z,     r_j(t) = (o - z) / a_j(t),     P(t) = v a_1(t) a_2(t) ...
 * the leaf adds the integral over [0, 1] of P r_i to the Shapley value of i, and half that of
 * P r_i r_j to the interaction of i and j. These are polynomials of lower degree than the number of
 * features on the path, so a Gauss-Legendre rule with half as many points is exact.
 *
 * An edge changes one feature's a by a factor and its r by a difference. So one depth-first pass
 * serves all leaves: products go down, sums of P come up, and an edge earns its feature the sum
 * below it times its difference. Every row takes the same steps, so rows are the lanes of vectors
 * or the threads of a warp, and no lane's arithmetic depends on another's. */
#ifndef GBT_PREDICT_SHAP_SHAP_H
#define GBT_PREDICT_SHAP_SHAP_H

#include "predict/shap/trees.h"

PORTABLE float *level_at(const shap_task *task, shap_space space, int32_t level) {
    return space.work +
           (task->flat.feature_count + level * shap_level_slots(&task->trees)) * space.stride;
}

/* Where a level's slot is for point `q`. */
PORTABLE int64_t point_slot(shap_space space, int slot, int32_t q) {
    return (slot + (int64_t)SHAP_SLOTS_PER_POINT * q) * space.stride;
}

/* Where the sums keep a feature's SHAP value. */
PORTABLE int64_t own_slot(const shap_trees *trees, int32_t position) {
    return trees->interactions ? shap_pair_slot(position, position) : position;
}

PORTABLE void fill_slot(shap_space space, float *slot, float value) {
    for (int32_t i = 0; i < space.lanes; i++)
        slot[i] = value;
}

/* A right edge follows its left sibling on the same level, so it only turns the answers round. */
PORTABLE void test_edge(const flat_trees *flat, const shap_edge *edge, int32_t lanes,
                        const float *__restrict__ values, float *__restrict__ passes) {
    const flat_node node = flat->nodes[edge->split];
    bool missing_right = node.input & 1;
    if (edge->right)
        for (int32_t i = 0; i < lanes; i++)
            passes[i] = 1 - passes[i];
    else if (!node.first_word)
        for (int32_t i = 0; i < lanes; i++)
            passes[i] = !reaches_threshold(&node, node_input(values[i], missing_right));
    else if (holds_list(&node))
        for (int32_t i = 0; i < lanes; i++)
            passes[i] = !is_listed(flat, &node, node_input(values[i], missing_right), true);
    else
        for (int32_t i = 0; i < lanes; i++)
            passes[i] = !is_listed(flat, &node, node_input(values[i], missing_right), false);
}

/* What an edge does to its feature's a and r at one point, for a row whose o was 1 above it. If o
 * was already 0, then a is multiplied by the edge's share and r stays -1 / (1 - t). */
typedef struct edge_effect {
    float factor_passing, factor_failing;
    float change_passing, change_failing;
} edge_effect;

/* No divisor is below t squared, so zero cover needs no special case. */
PORTABLE edge_effect effect_at(const shap_edge *edge, quadrature_point point) {
    float z = edge->z_before * edge->share;
    float a_before = point.t + point.rest * edge->z_before, a = point.t + point.rest * z;
    float inverse_both = 1 / (a_before * a), inverse_before = inverse_both * a;
    edge_effect effect = {a * inverse_before, point.rest * z * inverse_before,
                          (edge->z_before - z) * inverse_both,
                          -point.inverse_rest * inverse_before};
    return effect;
}

PORTABLE void descend_point(shap_space space, edge_effect effect, float share, float leaf,
                            const float *__restrict__ was_alive, const float *__restrict__ passes,
                            const float *__restrict__ above, float *__restrict__ product,
                            float *__restrict__ change, float *__restrict__ below) {
    /* Products only shrink. Dropping the negligible ones keeps slow subnormal numbers out. */
    const float negligible = 0x1p-80F;
    for (int32_t i = 0; i < space.lanes; i++) {
        float factor = passes[i] != 0 ? effect.factor_passing : effect.factor_failing;
        float next = above[i] * (was_alive[i] != 0 ? factor : share);
        product[i] = next < negligible ? 0 : next;
        change[i] = was_alive[i] * (passes[i] != 0 ? effect.change_passing : effect.change_failing);
        below[i] = product[i] * leaf;
    }
}

PORTABLE void multiply_slots(shap_space space, const float *__restrict__ a,
                             const float *__restrict__ b, float *__restrict__ product) {
    for (int32_t i = 0; i < space.lanes; i++)
        product[i] = a[i] * b[i];
}

PORTABLE void descend_edge(const shap_task *task, shap_space space, shap_tree walked,
                           const shap_edge *edge) {
    float *level = level_at(task, space, edge->level), *passes = level + SHAP_PASSES * space.stride;
    const float *above = level_at(task, space, edge->level - 1);
    const float *was_alive = level_at(task, space, edge->earlier) + SHAP_ALIVE * space.stride;
    float leaf = task->flat.leaves[task->flat.nodes[edge->split].left + edge->right];
    test_edge(&task->flat, edge, space.lanes, space.work + edge->position * space.stride, passes);
    multiply_slots(space, was_alive, passes, level + SHAP_ALIVE * space.stride);
    for (int32_t q = 0; q < walked.points; q++)
        descend_point(
            space, effect_at(edge, task->trees.points[walked.first_point + q]), edge->share, leaf,
            was_alive, passes, above + point_slot(space, SHAP_PRODUCT, q),
            level + point_slot(space, SHAP_PRODUCT, q), level + point_slot(space, SHAP_CHANGE, q),
            level + point_slot(space, SHAP_BELOW, q));
}

/* Adds to a slot of sums the sum over the points of one level's SHAP_BELOW times another's
 * SHAP_CHANGE; or puts it on the `tape`, if there is one. */
PORTABLE void credit(shap_space space, shap_tape *tape, int32_t points, const float *lower,
                     const float *upper, int64_t slot) {
    float total[SHAP_LANES];
    fill_slot(space, total, 0);
    for (int32_t q = 0; q < points; q++)
        for (int32_t i = 0; i < space.lanes; i++)
            total[i] += lower[point_slot(space, SHAP_BELOW, q) + i] *
                        upper[point_slot(space, SHAP_CHANGE, q) + i];
    if (!tape)
        for (int32_t i = 0; i < space.lanes; i++)
            space.sums[slot * space.stride + i] += total[i];
    else if (space.lanes == 0)
        tape->places[tape->next++] = (int32_t)slot;
    else
        tape->credits[tape->places[tape->next++] * tape->stride] = total[0];
}

/* Credits the pairs of this edge with each edge above it. Spoils its level's SHAP_BELOW. */
PORTABLE void credit_pairs(const shap_task *task, shap_space space, shap_tape *tape, int32_t points,
                           const shap_edge *edge) {
    float *level = level_at(task, space, edge->level);
    for (int32_t q = 0; q < points; q++) {
        float *__restrict__ below = level + point_slot(space, SHAP_BELOW, q);
        for (int32_t i = 0; i < space.lanes; i++)
            below[i] *= level[point_slot(space, SHAP_CHANGE, q) + i];
    }
    for (int32_t e = edge->above; e >= 0; e = task->trees.edges[e].above) {
        const shap_edge *upper = &task->trees.edges[e];
        if (upper->position != edge->position)
            credit(space, tape, points, level, level_at(task, space, upper->level),
                   shap_pair_slot(upper->position, edge->position));
    }
}

PORTABLE void add_slot(shap_space space, const float *__restrict__ part, float *__restrict__ sum) {
    for (int32_t i = 0; i < space.lanes; i++)
        sum[i] += part[i];
}

PORTABLE void ascend_edge(const shap_task *task, shap_space space, shap_tape *tape, int32_t points,
                          const shap_edge *edge) {
    const float *level = level_at(task, space, edge->level);
    float *above = level_at(task, space, edge->level - 1);
    for (int32_t q = 0; edge->level > 1 && q < points; q++)
        add_slot(space, level + point_slot(space, SHAP_BELOW, q),
                 above + point_slot(space, SHAP_BELOW, q));
    credit(space, tape, points, level, level, own_slot(&task->trees, edge->position));
    if (task->trees.interactions)
        credit_pairs(task, space, tape, points, edge);
}

PORTABLE void explain_tree(const shap_task *task, shap_space space, shap_tape *tape,
                           shap_tree walked) {
    float *top = level_at(task, space, 0);
    fill_slot(space, top + SHAP_ALIVE * space.stride, 1);
    for (int32_t q = 0; q < walked.points; q++)
        fill_slot(space, top + point_slot(space, SHAP_PRODUCT, q),
                  task->trees.points[walked.first_point + q].weight);
    for (int32_t e = walked.first_edge; e < walked.end_edge; e++) {
        shap_edge edge = task->trees.edges[e];
        descend_edge(task, space, walked, &edge);
        /* A leaf finishes its edge, and a finished right edge finishes the one above. */
        for (bool finished = edge.to_leaf; finished;) {
            ascend_edge(task, space, tape, walked.points, &edge);
            finished = edge.right && edge.above >= 0;
            if (finished)
                edge = task->trees.edges[edge.above];
        }
    }
}

/* Where `count` rows get one output's values. */
typedef struct shap_target {
    float *first;
    int64_t row_floats;
    int32_t count;
} shap_target;

/* Each of two features gives up half of their pair's sum to a cell of its own line. What remains of
 * its SHAP value is the diagonal. In a wide model most pairs never meet, and cost no write. */
PORTABLE void write_pair(const shap_task *task, shap_space space, int32_t a, int32_t b,
                         shap_target to) {
    const double *pair = space.sums + shap_pair_slot(a, b) * space.stride;
    int64_t line = task->trees.column_count;
    int64_t column_a = task->trees.columns[a], column_b = task->trees.columns[b];
    for (int32_t i = 0; i < to.count; i++) {
        if (pair[i] == 0)
            continue;
        double half = pair[i] / 2;
        float *matrix = to.first + i * to.row_floats;
        matrix[column_a * line + column_b] = matrix[column_b * line + column_a] = (float)half;
        space.sums[shap_pair_slot(a, a) * space.stride + i] -= half;
        space.sums[shap_pair_slot(b, b) * space.stride + i] -= half;
    }
}

/* Turns the sums of an output into the results of `count` rows from `first` on. */
PORTABLE void write_output(const shap_task *task, shap_space space, int32_t output, int64_t first,
                           int32_t count) {
    const shap_trees *trees = &task->trees;
    int64_t floats = (int64_t)trees->column_count * (trees->interactions ? trees->column_count : 1);
    shap_target to = {task->result + (first * trees->outputs + output) * floats,
                      trees->outputs * floats, count};
    for (int32_t a = 0; trees->interactions && a < task->flat.feature_count; a++)
        for (int32_t b = 0; b < a; b++)
            write_pair(task, space, a, b, to);
    int64_t column_step = trees->interactions ? (int64_t)trees->column_count + 1 : 1;
    for (int32_t f = 0; f < task->flat.feature_count; f++)
        for (int32_t i = 0; i < count; i++)
            to.first[i * to.row_floats + trees->columns[f] * column_step] =
                (float)space.sums[own_slot(trees, f) * space.stride + i];
    for (int32_t i = 0; i < count; i++)
        to.first[i * to.row_floats + floats - 1] =
            (float)(trees->expected[output] + start_margin(task->start, first + i, output));
}

/* Explains `count` rows from `first` on. Lanes beyond `count` repeat the last row. */
PORTABLE void explain_rows(const shap_task *task, shap_space space, int64_t first, int32_t count) {
    const shap_trees *trees = &task->trees;
    int32_t features = task->flat.feature_count;
    for (int32_t f = 0; f < features; f++)
        for (int32_t i = 0; i < space.lanes; i++)
            space.work[f * space.stride + i] =
                row_value(&task->rows, first + min_i32(i, count - 1), task->flat.features[f]);
    for (int32_t k = 0; k < trees->outputs; k++) {
        for (int64_t slot = 0; slot < shap_sum_slots(trees, features); slot++)
            for (int32_t i = 0; i < space.lanes; i++)
                space.sums[slot * space.stride + i] = 0;
        for (int32_t t = trees->first_tree[k]; t < trees->first_tree[k + 1]; t++)
            explain_tree(task, space, NULL, trees->trees[t]);
        write_output(task, space, k, first, count);
    }
}

#endif
