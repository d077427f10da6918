/* The switches and records of fast paths, and the choice of the instruction set under test. */
#include <stdlib.h>

#include "base/base.h"
#include "support/paths.h"

static void take_own_path(void *context, int64_t task, int thread) {
    (void)context, (void)thread;
    (void)takes_path((fast_path)(task % PATH_COUNT));
}

START_TEST(threads_take_just_the_paths_that_are_on) {
    for (fast_path path = 0; path < PATH_COUNT; path++)
        switch_path(path, (int)path % 2 == _i);
    parallel_for(4, 1000, take_own_path, NULL);
    for (fast_path path = 0; path < PATH_COUNT; path++) {
        ck_assert_int_eq(path_ran(path), (int)path % 2 == _i);
        switch_path(path, true);
        ASSERT_IDLE(path);
    }
}
END_TEST

START_TEST(loops_get_the_tested_instruction_set_or_a_lower_one) {
    const cpu_level best = cpu_best_level();
    const char *named = getenv("GBT_TEST_CPU_LEVEL");
    ck_assert(!named || strcmp(named, cpu_level_name(best)) == 0);
    ck_assert_int_eq(path_cpu_level(PATH_BITMASK, CPU_AUTO), best);
    ck_assert_int_eq(path_cpu_level(PATH_BITMASK, CPU_AVX512), best);
    ck_assert_int_eq(path_cpu_level(PATH_BITMASK, CPU_BASELINE), CPU_BASELINE);
    switch_path(PATH_BITMASK, false);
    ck_assert_int_eq(path_cpu_level(PATH_BITMASK, best), CPU_BASELINE);
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_loop_test(tests, threads_take_just_the_paths_that_are_on, 0, 2);
    tcase_add_test(tests, loops_get_the_tested_instruction_set_or_a_lower_one);
}
