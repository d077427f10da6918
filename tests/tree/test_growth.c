/* Limits on leaves and rows, sampling and constraints, as they show in trained models. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { ROWS = 2000, COLUMNS = 10, MOST_NODES = 2 * ROWS };

static float x[ROWS * COLUMNS], y[ROWS], binary[ROWS];
static const char *const names[COLUMNS] = {"age", "debt", "c", "d", "e", "f", "g", "h", "a,b", "0"};

/* Every column matters, none monotonically, and the second has missing values. */
static gbt_arrays wavy_rows(void) {
    uint64_t state = 1;
    for (int row = 0; row < ROWS; row++) {
        float *own = x + row * COLUMNS;
        y[row] = draw_unit(&state);
        for (int c = 0; c < COLUMNS; c++) {
            own[c] = draw_unit(&state);
            y[row] += sinf(7 * own[c] + 3 * own[0]) * (c < 2 ? 2.0F : 1.0F);
        }
        own[1] = row % 9 ? own[1] : NAN;
        binary[row] = y[row] > 0;
    }
    gbt_arrays arrays = dense(x, y, ROWS, COLUMNS);
    arrays.names = names;
    return arrays;
}

typedef struct tree_arrays {
    int count;
    double left[MOST_NODES], feature[MOST_NODES], gain[MOST_NODES], cover[MOST_NODES];
} tree_arrays;

static int read_array(const char **text, const char *name, double *values) {
    char *at = strstr(*text, name);
    ck_assert_ptr_nonnull(at);
    int count = 0;
    for (at = strchr(at, '['); *at != ']';)
        values[count++] = strtod(at + 1, &at);
    *text = at;
    return count;
}

/* The next tree in a model's file. */
static const tree_arrays *next_tree(const char **text) {
    static tree_arrays found;
    found.count = read_array(text, "\"left_children\"", found.left);
    read_array(text, "\"loss_changes\"", found.gain);
    read_array(text, "\"split_indices\"", found.feature);
    read_array(text, "\"sum_hessian\"", found.cover);
    return &found;
}

static const tree_arrays *first_tree(gbt_arrays arrays, const char *keys) {
    char *json = take_json(fit(arrays, keys));
    const char *text = json;
    const tree_arrays *found = next_tree(&text);
    free(json);
    return found;
}

/* A limited tree is what splitting the best leaf again and again takes from the unlimited one. */
START_TEST(leaves_are_split_in_order) {
    static const int limits[] = {1, 2, 3, 17, 60, 120};
    static tree_arrays whole;
    int leaves = limits[_i / 3], by_gain = _i % 3 > 0, depth = _i % 3 == 2 ? 7 : 0;
    char keys[KEYS_SIZE];
    int length = snprintf(keys, sizeof keys, "num_round=1 max_depth=%d grow_policy=%s", depth,
                          by_gain ? "lossguide" : "depthwise");
    whole = *first_tree(wavy_rows(), keys);
    (void)snprintf(keys + length, sizeof keys - (size_t)length, " max_leaves=%d", leaves);
    const tree_arrays *limited = first_tree(wavy_rows(), keys);

    int sources[MOST_NODES] = {0}, was_split[MOST_NODES] = {0}, count = 1;
    for (; count < 2 * leaves - 1; count += 2) {
        int best = -1;
        for (int n = 0; n < count; n++)
            if (!was_split[n] && whole.left[sources[n]] > 0 &&
                (best < 0 || (by_gain && whole.gain[sources[n]] > whole.gain[sources[best]])))
                best = n;
        if (best < 0)
            break;
        was_split[best] = 1;
        sources[count] = (int)whole.left[sources[best]];
        sources[count + 1] = sources[count] + 1;
        ck_assert(limited->left[best] == count && limited->gain[best] == whole.gain[sources[best]]);
    }
    ck_assert_int_eq(limited->count, count);
}
END_TEST

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The second round has uneven hessians, from which the counts can't be told. */
START_TEST(every_leaf_has_its_rows) {
    static float leaves[ROWS];
    gbt_arrays arrays = wavy_rows();
    arrays.labels = binary;
    gbt_model *model = fit(arrays, "objective=binary:logistic num_round=2 eta=1 max_depth=0 "
                                   "min_child_weight=0 min_data_in_leaf=25");
    gbt_params *params = params_from("output=leaf iteration_begin=1", NULL);
    ASSERT_OK(gbt_predict(model, params, &arrays.features, leaves, ROWS));
    qsort(leaves, ROWS, sizeof *leaves, compare_floats);
    int fewest = ROWS;
    for (int row = 1, start = 0; row <= ROWS; row++) {
        if (row < ROWS && leaves[row] == leaves[start])
            continue;
        fewest = row - start < fewest ? row - start : fewest;
        start = row;
    }
    ck_assert_int_eq(fewest, 25);
    gbt_params_free(params);
    gbt_model_free(model);
}
END_TEST

START_TEST(rows_are_sampled_by_their_share) {
    double uniform = first_tree(wavy_rows(), "num_round=1 subsample=0.25")->cover[0];
    ck_assert_double_eq_tol(uniform, ROWS * 0.25, 60);
    ck_assert(uniform != first_tree(wavy_rows(), "num_round=1 subsample=0.25 seed=1")->cover[0]);
    /* Scaled up to stand for all rows; and with a leaf for each, the leaves count the sample. */
    const tree_arrays *weighed =
        first_tree(wavy_rows(), EXACT " max_depth=0 subsample=0.25 sampling_method=gradient_based");
    ck_assert_double_eq_tol(weighed->cover[0], ROWS, 300);
    ck_assert_double_eq_tol((weighed->count + 1) * 0.5, ROWS * 0.25, 60);
}
END_TEST

/* A bit for each feature that the tree splits on at `depth`, or at any depth if that is -1. */
static unsigned features_used(const tree_arrays *tree, int node, int depth) {
    int left = (int)tree->left[node];
    if (left < 0)
        return 0;
    unsigned own = 1U << (int)tree->feature[node];
    if (depth == 0)
        return own;
    return (depth < 0 ? own : 0) | features_used(tree, left, depth - 1) |
           features_used(tree, left + 1, depth - 1);
}

START_TEST(features_are_sampled_by_tree_level_and_node) {
    static const struct {
        const char *keys;
        int in_tree, in_level;
    } samples[] = {{"num_round=20 max_depth=8 colsample_bytree=0.39", 3, 3},
                   {"num_round=20 max_depth=8 colsample_bytree=0.6 colsample_bylevel=0.5", 6, 3},
                   {"num_round=20 max_depth=8 colsample_bytree=0.5 colsample_bynode=0.01", 5, 5}};
    char *json = take_json(fit(wavy_rows(), samples[_i].keys));
    const char *text = json;
    int in_tree = 0, in_level = 0;
    unsigned ever = 0, at_root = 0;
    for (int t = 0; t < 20; t++) {
        const tree_arrays *tree = next_tree(&text);
        ever |= features_used(tree, 0, -1);
        at_root |= features_used(tree, 0, 0);
        in_tree = (int)fmax(in_tree, __builtin_popcount(features_used(tree, 0, -1)));
        in_level = (int)fmax(in_level, __builtin_popcount(features_used(tree, 0, 6)));
    }
    ck_assert_int_eq(in_tree, samples[_i].in_tree);
    ck_assert_int_eq(in_level, samples[_i].in_level);
    ck_assert_uint_eq(ever, (1U << COLUMNS) - 1);
    ck_assert_int_ge(__builtin_popcount(at_root), 5);
    free(json);
}
END_TEST

START_TEST(predictions_are_monotone_on_a_grid) {
    enum { STEPS = 50 };
    static const char *const keys[] = {"num_round=30 monotone_constraints=(1,-1)",
                                       "num_round=30 monotone_constraints={'age':1,DEBT:-1,} "
                                       "grow_policy=lossguide max_leaves=40 max_depth=0",
                                       "num_round=30 monotone_constraints=debt:-1,age:+1 alpha=2 "
                                       "max_delta_step=0.5 subsample=0.5"};
    gbt_model *model = fit(wavy_rows(), keys[_i]);
    int changes = 0;
    for (int row = 0; row < 200; row++) {
        int column = row % 2;
        float grid[STEPS][COLUMNS], predicted[STEPS];
        for (int step = 0; step < STEPS; step++) {
            memcpy(grid[step], x + row * COLUMNS, sizeof grid[step]);
            grid[step][column] = (float)(column ? STEPS - step : step) / STEPS;
        }
        gbt_arrays probes = dense(grid[0], NULL, STEPS, COLUMNS);
        ASSERT_OK(gbt_predict(model, NULL, &probes.features, predicted, STEPS));
        for (int step = 1; step < STEPS; step++) {
            ck_assert(predicted[step] >= predicted[step - 1]);
            changes += predicted[step] > predicted[step - 1];
        }
    }
    ck_assert_int_gt(changes, 200);
    gbt_model_free(model);
}
END_TEST

/* Checks each path's set of features, and returns a bit for each group that some path used whole.
 */
static unsigned check_paths(const tree_arrays *tree, int node, unsigned path) {
    static const unsigned groups[] = {1U << 0 | 1U << 1, 1U << 1 | 1U << 8 | 1U << 9};
    int left = (int)tree->left[node];
    if (left >= 0) {
        path |= 1U << (int)tree->feature[node];
        return check_paths(tree, left, path) | check_paths(tree, left + 1, path);
    }
    ck_assert(__builtin_popcount(path) <= 1 || !(path & ~groups[0]) || !(path & ~groups[1]));
    return (path == groups[0]) | (unsigned)(path == groups[1]) << 1;
}

START_TEST(features_meet_only_within_a_group) {
    char *json = take_json(
        fit(wavy_rows(), "num_round=40 interaction_constraints=[[age,1],(debt,\"a,b\",'0')]"));
    const char *text = json;
    unsigned used = 0;
    for (int t = 0; t < 40; t++)
        used |= check_paths(next_tree(&text), 0, 0);
    ck_assert_uint_eq(used, 3);
    free(json);
}
END_TEST

START_TEST(faulty_constraints_are_refused) {
    static const char *const faults[][2] = {
        {"monotone_constraints=(1,2)", "1, 0 or -1 at character 4"},
        {"monotone_constraints=(1,0", "closing bracket"},
        {"monotone_constraints=(1)1", "the end"},
        {"monotone_constraints=0,0,0,0,0,0,0,0,0,0,1", "more signs than the 10 features"},
        {"monotone_constraints=debt:1,1:-1", "both 1 and -1"},
        {"monotone_constraints=dept:1", "no feature is named 'dept'"},
        {"monotone_constraints=age:1,debt", "a colon"},
        {"interaction_constraints=[1,2]", "a group in brackets"},
        {"interaction_constraints=[[1,10]]", "there is no feature 10"},
        {"interaction_constraints=[[0,1]]", "could be an index, or the name of feature 9"},
        {"interaction_constraints=[['age]]", "a closing quote"},
        {"interaction_constraints=[[1,2]", "closing bracket"},
    };
    for (int64_t i = 0; i < LENGTH(faults); i++)
        assert_refused(wavy_rows(), faults[i][0], GBT_ERROR_ARGUMENT, faults[i][1]);
    gbt_arrays coded = dense((float[]){0, 1}, y, 2, 1);
    coded.categorical = (int32_t[]){0};
    coded.categorical_count = 1;
    assert_refused(coded, "monotone_constraints=(1)", GBT_ERROR_ARGUMENT, "categorical");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, leaves_are_split_in_order, 0, 18);
    tcase_add_test(tests, every_leaf_has_its_rows);
    tcase_add_test(tests, rows_are_sampled_by_their_share);
    tcase_add_loop_test(tests, features_are_sampled_by_tree_level_and_node, 0, 3);
    tcase_add_loop_test(tests, predictions_are_monotone_on_a_grid, 0, 3);
    tcase_add_test(tests, features_meet_only_within_a_group);
    tcase_add_test(tests, faulty_constraints_are_refused);
}
