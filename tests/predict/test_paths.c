/* The bitmask predictor and the other fast paths of prediction find what a plain walk finds. */
#include "predict/bitmask/bitmask.h"
#include "predict/drawn.h"
#include "predict/forest.h"
#include "support/paths.h"

static const model_shape shapes[] = {
    {OBJECTIVE_LOGISTIC, 9, 1, 1, 40, 5, false},
    {OBJECTIVE_SOFTPROB, 2, 3, 1, 6, 8, false},    /* more thresholds than a column holds */
    {OBJECTIVE_LOGISTIC, 1, 1, 1, 8, 11, false},   /* more leaves than exits */
    {OBJECTIVE_LOGISTIC, 300, 1, 1, 30, 6, false}, /* its sparse rows are nearly empty */
    {OBJECTIVE_LOGISTIC, 45, 1, 1, 6, 3, false},   /* some features are unused */
    {OBJECTIVE_LOGISTIC, 2, 1, 1, 4, 300, true}};

static float draw_number(uint64_t *state) {
    static const float extremes[] = {-FLT_MAX, FLT_MAX, INFINITY, -INFINITY, 0, -0.0F};
    return draw_below(state, 30) ? (float)draw_below(state, 900) - 450
                                 : extremes[draw_below(state, COUNT_OF(extremes))];
}

/* Feature 1's categories come to lie all over a byte, and now and then at its end or beyond. */
static int32_t spread_category(int32_t category, bool high) {
    return category == 5 ? 253 + high : category * 50;
}

static model draw_trees(uint64_t state, model_shape shape) {
    model drawn = draw_model(state, shape);
    for (tree *own = drawn.trees; own < drawn.trees + drawn.tree_count; own++)
        for (tree_node *node = own->nodes; node < own->nodes + own->node_count; node++) {
            int32_t *listed = own->categories + node->first_category;
            for (int32_t i = 0; node->left && node->feature == 1 && i < node->category_count; i++)
                listed[i] = spread_category(listed[i], own == drawn.trees);
            if (node->left && !node->categorical)
                node->value = draw_number(&state);
        }
    return drawn;
}

static drawn_rows draw_values(uint64_t state, int32_t count, model_shape shape) {
    drawn_rows rows = draw_rows(state, count, shape);
    float *values = (float *)rows.dense.values, *present = (float *)rows.sparse.values;
    for (int64_t cell = 0, entries = 0; cell < (int64_t)count * shape.features; cell++) {
        const int32_t feature = (int32_t)(cell % shape.features);
        const int32_t category = (int32_t)draw_below(&state, 8) - 1;
        if (shape.features > 100 && draw_below(&state, feature < 3 ? 2 : 30))
            values[cell] = NAN;
        else if (feature == 1 && isfinite(values[cell]))
            values[cell] = (float)spread_category(category, draw_below(&state, 2));
        else if (feature != 2 && isfinite(values[cell]))
            values[cell] = draw_number(&state);
        ((int32_t *)rows.sparse.index)[entries] = feature;
        present[entries] = values[cell];
        entries += !isnan(values[cell]);
        ((int64_t *)rows.sparse.row_start)[cell / shape.features + 1] = entries;
    }
    return rows;
}

static bool lies_on_path(const tree *source, int32_t node, const feature_rows *rows, int64_t row) {
    int32_t at = 0;
    while (at < node && source->nodes[at].left)
        at = plain_child(source, at, clamp_finite(row_value(rows, row, source->nodes[at].feature)));
    return at == node;
}

static void assert_exits(const model *drawn, bitmask_block block, const bitmask_tree *masked,
                         feature_rows rows) {
    char *memory = ALLOCATE_ZEROED(char, bitmask_block_place(&block, &rows, NULL));
    bitmask_block_place(&block, &rows, memory);
    bitmask_block_fill(&block, rows);
    for (int64_t t = 0; t < drawn->tree_count; t++) {
        alignas(64) uint8_t exits[BITMASK_ROWS];
        block.loops->find_exits(&block, &masked[t], (int32_t)rows.count, exits);
        bool right = true;
        for (int64_t row = 0; row < rows.count; row++) {
            const int32_t node = masked[t].exits[exits[row]] - block.forest->flat.trees[t].root;
            right &= lies_on_path(&drawn->trees[t], node, &rows, row) &&
                     (masked[t].rest > 0 || !drawn->trees[t].nodes[node].left);
        }
        ck_assert_msg(right, "tree %d", (int)t);
    }
    memory_free(memory);
}

/* Dense rows as sparse ones that list every feature; but row 70 names one that no tree has. */
static feature_rows list_all(drawn_rows *rows) {
    feature_rows full = rows->dense;
    int64_t *starts = ARENA_ARRAY(&rows->memory, int64_t, full.count + 1);
    int32_t *index = ARENA_ARRAY(&rows->memory, int32_t, full.count * full.width);
    for (int64_t row = 0; row <= full.count; row++)
        starts[row] = row * full.width;
    for (int64_t e = 0; e < full.count * full.width; e++)
        index[e] = (int32_t)(e % full.width);
    index[starts[71] - 1]++;
    return (feature_rows){full.count, full.width + 1, full.values, starts, index};
}

START_TEST(each_row_exits_on_its_path) {
    model drawn = draw_trees((uint64_t)_i, shapes[_i]);
    drawn_rows rows = draw_values(7, BITMASK_ROWS - 3, shapes[_i]);
    forest trees;
    const bitmask_tree *masked;
    ASSERT_DONE(forest_build(&trees, drawn.trees, drawn.tree_count, NULL));
    bitmask_block block = {.forest = &trees, .plan = forest_bitmask(&trees, &masked)};
    ck_assert_int_gt(block.plan->column_count, 0);
    ck_assert_int_eq(!bitmask_makes_dense(&trees, &rows.sparse), shapes[_i].features > 100);
    block.loops = cpu_bitmask_loops_for(CPU_AUTO);
    assert_exits(&drawn, block, masked, rows.dense);
    assert_exits(&drawn, block, masked, rows.sparse);
    for (int on = 0; on < 2; on++) {
        switch_path(PATH_UNIFORM_ROWS, on);
        assert_exits(&drawn, block, masked, list_all(&rows));
        ck_assert_int_eq(path_ran(PATH_UNIFORM_ROWS), on);
    }
    ASSERT_RAN_WITH(PATH_BITMASK, cpu_best_level());
    forest_free(&trees);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

START_TEST(the_shapes_have_every_kind_of_column) {
    unsigned kinds = 0;
    for (size_t at = 0; at < COUNT_OF(shapes); at++) {
        model drawn = draw_trees(at, shapes[at]);
        forest trees;
        const bitmask_tree *masked;
        ASSERT_DONE(forest_build(&trees, drawn.trees, drawn.tree_count, NULL));
        const bitmask_plan *plan = forest_bitmask(&trees, &masked);
        for (int32_t c = 0; c < plan->column_count; c++)
            kinds |= 1U << plan->columns[c].kind;
        forest_free(&trees);
        model_free(&drawn);
    }
    ck_assert_uint_eq(kinds, (2U << COLUMN_LISTED) - 1);
}
END_TEST

/* Predicts dense rows without the path, and both forms with it. Its record is of the latter. */
static void assert_as_without(fast_path path, int shape, int32_t count, const char *keys) {
    model drawn = draw_trees((uint64_t)shape, shapes[shape]);
    drawn_rows rows = draw_values(8, count, shapes[shape]);
    const float *margins = shape % 2 ? rows.base_margins : NULL;
    int64_t floats;
    switch_path(path, false);
    float *plain = predicted(&drawn, keys, rows.dense, margins, &floats);
    ASSERT_IDLE(path);
    switch_path(path, true);
    for (int sparse = 0; sparse < 2; sparse++) {
        float *found = predicted(&drawn, keys, sparse ? rows.sparse : rows.dense, margins, NULL);
        ck_assert_mem_eq(plain, found, (size_t)(count * floats) * sizeof(float));
        memory_free(found);
    }
    memory_free(plain);
    arena_free(&rows.memory);
    model_free(&drawn);
}

static const char *const asked[] = {"nthread=2", "output=leaf", "output=class",
                                    "iteration_begin=1 iteration_end=4"};

START_TEST(bitmasks_predict_as_walks_do) {
    for (int shape = 0; shape < (int)COUNT_OF(shapes); shape++) {
        assert_as_without(PATH_BITMASK, shape, 2 * BITMASK_ROWS + 37, asked[_i]);
        if (shape == 0) /* for some of the others, walking is rightly found cheaper */
            ASSERT_RAN_WITH(PATH_BITMASK, cpu_best_level());
    }
}
END_TEST

START_TEST(the_walks_shortcuts_run_and_change_nothing) {
    static const struct {
        fast_path path;
        int32_t rows;
    } walks[] = {{PATH_LONE_ROWS, 3},
                 {PATH_GATHERED_INPUTS, 3},
                 {PATH_GATHERED_INPUTS, 21},
                 {PATH_CODED_WALK, 3}};
    int runs = 0;
    for (size_t at = 0; at < COUNT_OF(shapes) * COUNT_OF(asked); at++) {
        assert_as_without(walks[_i].path, (int)(at / COUNT_OF(asked)), walks[_i].rows,
                          asked[at % COUNT_OF(asked)]);
        runs += path_ran(walks[_i].path);
    }
    ck_assert_int_gt(runs, 0);
}
END_TEST

START_TEST(rows_side_by_side_are_explained_as_lone_ones) {
    assert_as_without(PATH_SHAP_LANES, _i / 2, 37, _i % 2 ? "output=shap" : "output=interactions");
    ASSERT_RAN_WITH(PATH_SHAP_LANES, cpu_best_level());
}
END_TEST

/* Each walk is forced: over the rows in place and over gathered inputs, in blocks and singly. */
START_TEST(every_walk_ends_on_the_plain_leaf) {
    enum { ROWS = 43, MOST_TREES = 40 };
    model drawn = draw_trees((uint64_t)_i / 4, shapes[_i / 4]);
    drawn_rows both = draw_values(9, ROWS, shapes[_i / 4]);
    const feature_rows *rows = _i % 2 ? &both.sparse : &both.dense;
    forest trees;
    ASSERT_DONE(forest_build(&trees, drawn.trees, drawn.tree_count, NULL));
    const int64_t stride = 2 * (int64_t)trees.flat.feature_count;
    float *inputs = _i & 2 ? ARENA_ARRAY(&both.memory, float, ROWS *stride) : NULL;
    float together[ROWS][MOST_TREES], alone[MOST_TREES];
    clear_inputs(inputs, inputs ? ROWS * stride / 2 : 0);
    for (int64_t row = 0; inputs && row < ROWS; row++)
        gather_row(&trees, rows, row, inputs + row * stride);
    walk_block(&trees.flat, (input_source){rows, 0, inputs, stride}, ROWS,
               (leaf_sink){together[0], MOST_TREES, true});
    for (int64_t row = 0; row < ROWS; row++) {
        walk_row(&trees.flat, (input_source){rows, row, inputs ? inputs + row * stride : NULL, 0},
                 (leaf_sink){alone, 0, true});
        bool right = true;
        for (int64_t t = 0; t < drawn.tree_count; t++)
            right &= alone[t] == together[row][t] &&
                     !drawn.trees[t].nodes[(int32_t)alone[t]].left &&
                     lies_on_path(&drawn.trees[t], (int32_t)alone[t], rows, row);
        ck_assert_msg(right, "row %d", (int)row);
    }
    forest_free(&trees);
    arena_free(&both.memory);
    model_free(&drawn);
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_loop_test(tests, every_walk_ends_on_the_plain_leaf, 0, 4 * COUNT_OF(shapes));
    tcase_add_loop_test(tests, the_walks_shortcuts_run_and_change_nothing, 0, 4);
    tcase_add_loop_test(tests, rows_side_by_side_are_explained_as_lone_ones, 0, 4);
    if (cpu_best_level() == CPU_BASELINE) /* which has no bitmask predictor */
        return;
    tcase_add_test(tests, the_shapes_have_every_kind_of_column);
    tcase_add_loop_test(tests, each_row_exits_on_its_path, 0, COUNT_OF(shapes));
    tcase_add_loop_test(tests, bitmasks_predict_as_walks_do, 0, COUNT_OF(asked));
}
