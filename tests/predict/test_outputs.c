/* Margins, leaves and classes, ranges of rounds, and what is refused. */
#include "predict/drawn.h"

enum { ROWS = 70, OUTPUTS = 3, ROUND_TREES = 6 };

static const model_shape forests = {OBJECTIVE_SOFTMAX, 6, OUTPUTS, 2, 5, 5, false};

static model drawn;
static drawn_rows rows;

static void draw_forests(void) {
    drawn = draw_model(1, forests);
    rows = draw_rows(2, ROWS, forests);
}

static void free_forests(void) {
    model_free(&drawn);
    arena_free(&rows.memory);
}

static void assert_margins(const float *margins, const float *base, int32_t begin, int32_t end) {
    for (int64_t row = 0; row < ROWS; row++) {
        float expected[OUTPUTS];
        memcpy(expected, base ? base + row * OUTPUTS : drawn.base_scores, sizeof expected);
        for (int32_t t = begin * ROUND_TREES; t < end * ROUND_TREES; t++) {
            const tree *walked = &drawn.trees[t];
            expected[walked->output] += walked->nodes[plain_leaf(walked, &rows.dense, row)].value;
        }
        ck_assert_mem_eq(margins + row * OUTPUTS, expected, sizeof expected);
    }
}

static void assert_rounds(const char *keys, const float *base, int32_t begin, int32_t end) {
    float *margins = predicted(&drawn, keys, rows.dense, base, NULL);
    assert_margins(margins, base, begin, end);
    memory_free(margins);
}

START_TEST(margins_come_from_the_chosen_rounds) {
    assert_rounds("output=margin", NULL, 0, 5);
    assert_rounds("output=margin iteration_begin=2", rows.base_margins, 2, 5);
    assert_rounds("output=margin iteration_begin=1 iteration_end=2", NULL, 1, 2);
    drawn.stopped_early = true;
    drawn.best_iteration = 2;
    assert_rounds("output=margin", NULL, 0, 3);
    assert_rounds("output=margin iteration_end=5", NULL, 0, 5);

    float margins[ROWS * OUTPUTS];
    params settings = params_of("output=leaf iteration_end=1");
    ASSERT_DONE(
        predict_all_rounds_from(&drawn, &settings, rows.sparse, rows.base_margins, margins));
    assert_margins(margins, rows.base_margins, 0, 5);
}
END_TEST

START_TEST(a_model_without_trees_gives_its_base_margins) {
    model_truncate(&drawn, 0);
    assert_rounds("output=margin", NULL, 0, 0);
    int64_t floats;
    memory_free(predicted(&drawn, "output=leaf", rows.dense, NULL, &floats));
    ck_assert_int_eq(floats, 0);
    float *values = predicted(&drawn, _i ? "output=shap device=cuda" : "output=shap", rows.dense,
                              NULL, &floats);
    int32_t columns = forests.features + 1;
    for (int64_t at = 0; at < ROWS * floats; at++)
        ck_assert(
            values[at] ==
            (at % columns == forests.features ? drawn.base_scores[at / columns % OUTPUTS] : 0));
    memory_free(values);
}
END_TEST

START_TEST(leaves_are_node_indices) {
    int64_t trees;
    float *leaves = predicted(&drawn, "output=leaf iteration_begin=1 iteration_end=4", rows.sparse,
                              NULL, &trees);
    ck_assert_int_eq(trees, 3 * ROUND_TREES);
    for (int64_t at = 0; at < ROWS * trees; at++)
        ck_assert(leaves[at] ==
                  plain_leaf(&drawn.trees[ROUND_TREES + at % trees], &rows.dense, at / trees));
    memory_free(leaves);
}
END_TEST

START_TEST(the_class_has_the_highest_margin) {
    drawn.objective = &objectives[_i ? OBJECTIVE_SOFTPROB : OBJECTIVE_SOFTMAX];
    int64_t floats;
    float *margins = predicted(&drawn, "output=margin", rows.dense, NULL, NULL);
    float *classes = predicted(&drawn, _i ? "output=class" : "", rows.dense, NULL, &floats);
    ck_assert_int_eq(floats, 1);
    for (int64_t at = 0; at < ROWS * OUTPUTS; at++)
        ck_assert(margins[at] <= margins[at - at % OUTPUTS + (int)classes[at / OUTPUTS]]);
    memory_free(margins);
    memory_free(classes);
}
END_TEST

START_TEST(each_binary_target_has_a_class) {
    drawn.objective = &objectives[OBJECTIVE_LOGISTIC];
    float *chances = predicted(&drawn, "", rows.dense, NULL, NULL);
    float *classes = predicted(&drawn, "output=class", rows.dense, NULL, NULL);
    for (int64_t at = 0; at < ROWS * OUTPUTS; at++)
        ck_assert(classes[at] == (chances[at] > 0.5F));
    memory_free(chances);
    memory_free(classes);
}
END_TEST

static void assert_refused(const char *keys, const char *part) {
    params settings = params_of(keys);
    int64_t floats;
    ck_assert(prediction_width(&drawn, &settings, &floats) == GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(failure_message(), part);
    ck_assert(predict_rows(&drawn, &settings, rows.sparse, NULL, NULL) == GBT_ERROR_ARGUMENT);
}

START_TEST(what_a_model_lacks_is_refused) {
    assert_refused("iteration_end=6", "5 rounds");
    assert_refused("iteration_begin=5", "iteration_begin=5");
    assert_refused("iteration_begin=3 iteration_end=2", "iteration_begin=3");
    drawn.objective = &objectives[OBJECTIVE_SQUARED_ERROR];
    assert_refused("output=class", "reg:squarederror");
    drawn.schema.features = 10000;
    assert_refused("output=interactions", "limit");
    drawn.schema.features = INT32_MAX;
    assert_refused("output=interactions", "limit");
    assert_refused("output=shap", "compact");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, draw_forests, free_forests);
    tcase_add_test(tests, margins_come_from_the_chosen_rounds);
    tcase_add_loop_test(tests, a_model_without_trees_gives_its_base_margins, 0, 2);
    tcase_add_test(tests, leaves_are_node_indices);
    tcase_add_loop_test(tests, the_class_has_the_highest_margin, 0, 2);
    tcase_add_test(tests, each_binary_target_has_a_class);
    tcase_add_test(tests, what_a_model_lacks_is_refused);
}
