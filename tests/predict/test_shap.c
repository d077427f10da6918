/* SHAP values and interactions against their definitions. */
#include "predict/drawn.h"
#include "predict/shap/explainer.h"

enum { FEATURES = 7, COLUMNS = FEATURES + 1, SUBSETS = 1 << FEATURES, ROWS = 5 };

#define ASSERT_NEAR(got, expected) ck_assert_double_eq_tol(got, expected, 2e-5)

/* A tree's mean over the features outside `known`, weighted by cover. */
static double conditional_mean(const tree *source, int32_t n, const float *row, unsigned known) {
    const tree_node *node = &source->nodes[n];
    if (!node->left)
        return node->value;
    if (known >> node->feature & 1)
        return conditional_mean(source, plain_child(source, n, row[node->feature]), row, known);
    double share = node->cover > 0 ? (double)source->nodes[node->left].cover / node->cover : 0.5;
    return share * conditional_mean(source, node->left, row, known) +
           (1 - share) * conditional_mean(source, node->left + 1, row, known);
}

static void play_game(const model *self, int32_t output, const float *row, double *worth) {
    for (unsigned known = 0; known < SUBSETS; known++) {
        worth[known] = self->base_scores[output];
        for (int64_t t = 0; t < self->tree_count; t++)
            if (self->trees[t].output == output)
                worth[known] += conditional_mean(&self->trees[t], 0, row, known);
    }
}

/* The chance that exactly these players come before a given one, in a random order of all. */
static double chance_before(unsigned these, int players) {
    int size = __builtin_popcount(these);
    return tgamma(size + 1) * tgamma(players - size) / tgamma(players + 1);
}

static double shapley_value(const double *worth, int i) {
    double sum = 0;
    for (unsigned s = 0; s < SUBSETS; s++)
        if (!(s >> i & 1))
            sum += chance_before(s, FEATURES) * (worth[s | 1U << i] - worth[s]);
    return sum;
}

static double shapley_interaction(const double *worth, int i, int j) {
    unsigned a = 1U << i, b = 1U << j;
    double sum = 0;
    for (unsigned s = 0; s < SUBSETS; s++)
        if (!(s & (a | b)))
            sum += chance_before(s, FEATURES - 1) *
                   (worth[s | a | b] - worth[s | a] - worth[s | b] + worth[s]);
    return sum / 2;
}

static void assert_shapley(const double *worth, const float *values, const float *pairs) {
    for (int i = 0; i < FEATURES; i++) {
        double own = shapley_value(worth, i);
        ASSERT_NEAR(values[i], own);
        for (int j = 0; j < FEATURES; j++) {
            if (j == i)
                continue;
            double pair = shapley_interaction(worth, i, j);
            ASSERT_NEAR(pairs[i * COLUMNS + j], pair);
            own -= pair;
        }
        ASSERT_NEAR(pairs[i * COLUMNS + i], own);
        ck_assert(pairs[i * COLUMNS + FEATURES] == 0 && pairs[FEATURES * COLUMNS + i] == 0);
    }
    ASSERT_NEAR(values[FEATURES], worth[0]);
    ASSERT_NEAR(pairs[COLUMNS * COLUMNS - 1], worth[0]);
}

START_TEST(values_and_interactions_match_brute_force) {
    bool chain = _i % 4 == 3;
    const model_shape shape = {OBJECTIVE_SQUARED_ERROR, FEATURES, 1 + _i % 3, 1 + _i % 2, 2,
                               chain ? 40 : _i % 9,     chain};
    model drawn = draw_model((uint64_t)_i, shape);
    drawn_rows rows = draw_rows((uint64_t)_i + 100, ROWS, shape);
    float *values = predicted(&drawn, "output=shap", rows.dense, NULL, NULL);
    float *pairs = predicted(&drawn, "output=interactions", rows.sparse, NULL, NULL);
    for (int64_t at = 0; at < ROWS * shape.outputs; at++) {
        double worth[SUBSETS];
        play_game(&drawn, (int32_t)(at % shape.outputs),
                  rows.dense.values + at / shape.outputs * FEATURES, worth);
        assert_shapley(worth, values + at * COLUMNS, pairs + at * COLUMNS * COLUMNS);
    }
    memory_free(values);
    memory_free(pairs);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

static double sum_of(const float *values, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

START_TEST(values_add_up_to_the_margin_and_interactions_to_the_values) {
    const model_shape shapes[] = {{OBJECTIVE_SOFTPROB, 30, 3, 2, 4, 8, false},
                                  {OBJECTIVE_LOGISTIC, 150, 1, 1, 2, 150, true},
                                  {OBJECTIVE_POISSON, 4, 1, 1, 2, 700, true},
                                  {OBJECTIVE_LOGISTIC, 600, 1, 1, 3, 2, false}};
    const model_shape shape = shapes[_i];
    model drawn = draw_model(1, shape);
    drawn_rows rows = draw_rows(2, 6, shape);
    const float *base = _i % 2 ? NULL : rows.base_margins;
    float *margins = predicted(&drawn, "output=margin iteration_begin=1", rows.dense, base, NULL);
    float *values = predicted(&drawn, "output=shap iteration_begin=1", rows.dense, base, NULL);
    float *pairs =
        predicted(&drawn, "output=interactions iteration_begin=1", rows.dense, base, NULL);
    int64_t columns = shape.features + 1;
    for (int64_t at = 0; at < rows.dense.count * shape.outputs; at++)
        ASSERT_NEAR(sum_of(values + at * columns, columns), margins[at]);
    for (int64_t at = 0; at < rows.dense.count * shape.outputs * columns; at++)
        ASSERT_NEAR(sum_of(pairs + at * columns, columns), values[at]);
    memory_free(margins);
    memory_free(values);
    memory_free(pairs);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

/* A leaf of 1 behind fair tests of as many features: by symmetry, all have the same value. */
START_TEST(a_long_conjunction_is_shared_evenly) {
    enum { DEPTH = 300 };
    const model_shape shape = {OBJECTIVE_SQUARED_ERROR, DEPTH, 1, 1, 1, DEPTH, true};
    model drawn = draw_model(3, shape);
    tree_node *nodes = drawn.trees[0].nodes;
    float row[DEPTH];
    for (int32_t d = 0; d < DEPTH; d++) {
        nodes[2 * d] = (tree_node){.left = 2 * d + 1, .feature = d, .cover = 1};
        nodes[2 * d + 1] = (tree_node){.cover = 1};
        row[d] = 1;
    }
    nodes[2 * DEPTH] = (tree_node){.value = 1, .cover = 1};
    float *values =
        predicted(&drawn, "output=shap", (feature_rows){1, DEPTH, row, NULL, NULL}, NULL, NULL);
    for (int32_t d = 0; d < DEPTH; d++)
        ck_assert_double_eq_tol((double)values[d] * DEPTH, 1, 1e-4);
    memory_free(values);
    model_free(&drawn);
}
END_TEST

static int32_t spread_out(int32_t feature) {
    return feature * 100000000 + 5;
}

START_TEST(compact_values_are_those_of_the_used_features) {
    const model_shape shape = {OBJECTIVE_SOFTPROB, 20, 2, 1, 3, 2, false};
    model drawn = draw_model(4, shape);
    drawn_rows rows = draw_rows(5, 9, shape);
    float *full = predicted(&drawn, "output=shap iteration_end=2", rows.dense, NULL, NULL);
    drawn.schema.features = INT32_MAX;
    for (int64_t t = 0; t < drawn.tree_count; t++)
        for (int32_t n = 0; n < drawn.trees[t].node_count; n++)
            drawn.trees[t].nodes[n].feature = spread_out(drawn.trees[t].nodes[n].feature);
    for (int64_t e = 0; e < rows.sparse.row_start[rows.sparse.count]; e++)
        ((int32_t *)rows.sparse.index)[e] = spread_out(rows.sparse.index[e]);
    feature_index used;
    ASSERT_DONE(trees_used_features(drawn.trees, drawn.tree_count, &used));
    ck_assert(used.count > 2 && used.count < shape.features);
    params settings = params_of(_i ? "iteration_end=2 device=cuda:all" : "iteration_end=2");
    int64_t lines = rows.sparse.count * shape.outputs;
    float *compact = ALLOCATE(float, lines *(used.count + 1));
    ASSERT_DONE(predict(&(predict_request){.model = &drawn,
                                           .settings = &settings,
                                           .compact = &used,
                                           .rows = rows.sparse,
                                           .result = compact}));
    for (int64_t line = 0; line < lines; line++)
        for (int32_t c = 0; c <= used.count; c++) {
            int32_t column = c < used.count ? used.ids[c] / 100000000 : shape.features;
            ck_assert(compact[line * (used.count + 1) + c] ==
                      full[line * (shape.features + 1) + column]);
        }
    memory_free(full);
    memory_free(compact);
    feature_index_free(&used);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

START_TEST(quadrature_integrates_every_power_that_it_should) {
    enum { MOST = 200 };
    const int32_t counts[] = {1, 2, 3, 4, 7, 32, MOST};
    quadrature_point points[MOST];
    quadrature_rule(counts[_i], points);
    for (int32_t power = 0; power < 2 * counts[_i]; power++) {
        double sum = 0;
        for (int32_t q = 0; q < counts[_i]; q++)
            sum += points[q].weight * pow(points[q].t, power);
        ck_assert_double_eq_tol(sum * (power + 1), 1, 1e-7 * (power + 1));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, values_and_interactions_match_brute_force, 0, 36);
    tcase_add_loop_test(tests, values_add_up_to_the_margin_and_interactions_to_the_values, 0, 4);
    tcase_add_test(tests, a_long_conjunction_is_shared_evenly);
    tcase_add_loop_test(tests, compact_values_are_those_of_the_used_features, 0, 2);
    tcase_add_loop_test(tests, quadrature_integrates_every_power_that_it_should, 0, 7);
}
