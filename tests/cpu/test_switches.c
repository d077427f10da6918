/* Each fast path of training runs on some drawn cases, and switching it off changes no byte. */
#include "base/portable.h"
#include "support/cases.h"
#include "support/paths.h"

enum { SEEDS = 20 }; /* one for each objective */

/* Bundles and the search by column need data of their own, and have their own programs. */
static const struct switched {
    fast_path path;
    const char *name;
} paths[] = {
#define NAMED(path)                                                                                \
    { path, #path }
    NAMED(PATH_FEATURE_TABLE),       NAMED(PATH_TURNED_FOURS),         NAMED(PATH_CODE_TREES),
    NAMED(PATH_DIRECT_GRADIENTS),    NAMED(PATH_SHORT_QUERIES),        NAMED(PATH_SUBTRACTION),

    NAMED(PATH_PACKED_NODES),

    NAMED(PATH_UNPOOLED_CATEGORIES), NAMED(PATH_TABULATED_CATEGORIES), NAMED(PATH_THRESHOLD_BOUND),
    NAMED(PATH_PACKED_BOUND),        NAMED(PATH_CATEGORY_BOUND),
};

START_TEST(each_path_runs_and_changes_nothing) {
    const struct switched *own = &paths[_i];
    int runs = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        training_case drawn;
        outcome plain, fast;
        case_draw_any(&drawn, seed, 1000);
        switch_path(own->path, false);
        ASSERT_OK(case_run(&drawn, "nthread=1 output=margin", &plain));
        ck_assert_msg(!path_ran(own->path), "%s ran though it is off", own->name);
        switch_path(own->path, true);
        ASSERT_OK(case_run(&drawn, "nthread=1 output=margin", &fast));
        runs += path_ran(own->path);
        assert_same_outcome(&drawn, &plain, &fast, own->name);
        outcome_free(&plain);
        outcome_free(&fast);
        case_free(&drawn);
    }
    ck_assert_msg(runs > 0, "%s never ran", own->name);
}
END_TEST

static void switch_all(bool on) {
    for (fast_path path = 0; path < PATH_COUNT; path++)
        switch_path(path, on);
}

/* The last cases have enough rows for several blocks, and for flushes of the narrow sums. */
START_TEST(all_paths_together_equal_none_on_the_baseline) {
    training_case drawn;
    outcome plain, fast;
    if (_i < 4 * SEEDS)
        case_draw_any(&drawn, (uint64_t)_i, 1000);
    else
        case_draw(&drawn, (uint64_t)_i % SEEDS, 140000, 1);
    switch_all(false);
    ASSERT_OK(case_run(&drawn, "nthread=1", &plain));
    ASSERT_RAN_WITH(PATH_VECTOR_TRAINING, CPU_BASELINE);
    switch_all(true);
    ASSERT_OK(case_run(&drawn, "nthread=1", &fast));
    ASSERT_RAN_WITH(PATH_VECTOR_TRAINING, cpu_best_level());
    assert_same_outcome(&drawn, &plain, &fast, "all fast paths");
    outcome_free(&plain);
    outcome_free(&fast);
    case_free(&drawn);
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_loop_test(tests, each_path_runs_and_changes_nothing, 0, COUNT_OF(paths));
    tcase_add_loop_test(tests, all_paths_together_equal_none_on_the_baseline, 0, 4 * SEEDS + 3);
}
