/* Slices of a model, importance, and forests of chosen trees. */
#include "cpu/backend.h"
#include "gpu/backend.h"
#include "predict/drawn.h"

enum { ROWS = 20, OUTPUTS = 2, ROUND_TREES = 4 };

static const model_shape shape = {OBJECTIVE_SOFTPROB, 5, OUTPUTS, 2, 6, 4, false};

static model drawn;
static drawn_rows rows;

static void draw_both(void) {
    drawn = draw_model(7, shape);
    rows = draw_rows(8, ROWS, shape);
}

static void free_both(void) {
    model_free(&drawn);
    arena_free(&rows.memory);
}

START_TEST(a_slice_predicts_as_its_range_does) {
    float *expected =
        predicted(&drawn, "iteration_begin=2 iteration_end=5", rows.dense, NULL, NULL);
    drawn.stopped_early = true;
    model slice;
    ASSERT_DONE(model_slice(&drawn, 2, 5, 1, &slice));
    model_free(&drawn);
    float *got = predicted(&slice, "", rows.dense, NULL, NULL);
    ck_assert_mem_eq(got, expected, sizeof(float[ROWS][OUTPUTS]));
    memory_free(expected);
    memory_free(got);
    model_free(&slice);
}
END_TEST

START_TEST(a_slice_takes_whole_rounds_in_steps) {
    model slice;
    ASSERT_DONE(model_slice(&drawn, 1, 0, 2, &slice));
    ck_assert_int_eq(slice.tree_count, 3 * ROUND_TREES);
    for (int32_t t = 0; t < slice.tree_count; t++) {
        const tree *source =
            &drawn.trees[(1 + t / ROUND_TREES * 2) * ROUND_TREES + t % ROUND_TREES];
        ck_assert_int_eq(slice.trees[t].node_count, source->node_count);
        for (int32_t n = 0; n < source->node_count; n++)
            ck_assert(slice.trees[t].nodes[n].value == source->nodes[n].value);
    }
    model_free(&slice);
    const int32_t bad[][3] = {{-1, 2, 1}, {2, 2, 1}, {6, 0, 1}, {0, 7, 1}, {0, 2, 0}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert(model_slice(&drawn, bad[i][0], bad[i][1], bad[i][2], &slice) ==
                  GBT_ERROR_ARGUMENT);
}
END_TEST

START_TEST(importance_sums_and_averages_over_splits) {
    tree_node first[5] = {{.left = 1, .feature = 2000000000, .gain = 8, .cover = 10},
                          {.left = 3, .feature = 3, .gain = 1, .cover = 6}};
    tree_node second[3] = {{.left = 1, .feature = 2000000000, .gain = 3, .cover = 9}};
    const model by_hand = {
        .trees = (tree[]){{.node_count = 5, .nodes = first}, {.node_count = 3, .nodes = second}},
        .tree_count = 2};
    gbt_importance *items;
    int32_t count;
    ASSERT_DONE(model_importance(&by_hand, &items, &count));
    ck_assert(count == 2 && items[0].feature == 3 && items[1].feature == 2000000000);
    ck_assert(items[0].weight == 1 && items[0].gain == 1 && items[0].total_cover == 6);
    ck_assert(items[1].weight == 2 && items[1].gain == 5.5 && items[1].cover == 9.5);
    ck_assert(items[1].total_gain == 11 && items[1].total_cover == 19);
    memory_free(items);
    ASSERT_DONE(model_importance(&(model){0}, &items, &count));
    ck_assert_int_eq(count, 0);
    memory_free(items);
}
END_TEST

START_TEST(chosen_trees_add_scaled_leaves_to_their_own_outputs) {
    const tree chosen[] = {drawn.trees[3], drawn.trees[6], drawn.trees[0], drawn.trees[11]};
    const float scales[] = {0.5F, -1, 3, 0.1F};
    forest built;
    ASSERT_DONE(forest_build(&built, chosen, COUNT_OF(chosen), scales));
    float margins[ROWS * OUTPUTS];
    const prediction_job job = {.place = {.threads = 1, .sharers = 1},
                                .forest = &built,
                                .outputs = OUTPUTS,
                                .output = OUTPUT_MARGIN,
                                .rows = rows.dense,
                                .start = {rows.base_margins, OUTPUTS},
                                .floats = OUTPUTS,
                                .result = margins};
    ASSERT_DONE((_i ? &gpu_backend : &cpu_backend)->prediction->predict(&job));
    for (int64_t row = 0; row < ROWS; row++)
        for (size_t t = 0; t < COUNT_OF(chosen); t++)
            rows.base_margins[row * OUTPUTS + chosen[t].output] +=
                chosen[t].nodes[plain_leaf(&chosen[t], &rows.dense, row)].value * scales[t];
    ck_assert_mem_eq(margins, rows.base_margins, sizeof margins);
    forest_free(&built);
}
END_TEST

START_TEST(walk_limits_hold_every_round) {
    const walk_limits limits = walk_limits_for(0, ROUND_TREES, 31, 6, shape.features);
    for (int64_t t = 0; t < drawn.tree_count; t += ROUND_TREES) {
        forest round;
        ASSERT_DONE(forest_build(&round, drawn.trees + t, ROUND_TREES, NULL));
        ck_assert(round.flat.tree_count <= limits.trees && round.flat.node_count <= limits.nodes);
        ck_assert(round.flat.word_count <= limits.words && round.used.count <= limits.features);
        forest_free(&round);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, draw_both, free_both);
    tcase_add_test(tests, a_slice_predicts_as_its_range_does);
    tcase_add_test(tests, a_slice_takes_whole_rounds_in_steps);
    tcase_add_test(tests, importance_sums_and_averages_over_splits);
    tcase_add_loop_test(tests, chosen_trees_add_scaled_leaves_to_their_own_outputs, 0, 2);
    tcase_add_test(tests, walk_limits_hold_every_round);
}
