/* Switches fast paths, checks that they ran, and picks the instruction set under test. These reach
 * the layers that a test links, and not libgbt.so. */
#ifndef GBT_TESTS_PATHS_H
#define GBT_TESTS_PATHS_H

#include "base/fast_paths.h"
#include "support/support.h"

/* It also clears the path's record. */
void switch_path(fast_path path, bool on);

/* Each is about the time since the path's last switch, or since the test began. */
#define ASSERT_RAN(path) ck_assert_msg(path_ran(path), "%s didn't run", #path)
#define ASSERT_IDLE(path) ck_assert_msg(!path_ran(path), "%s ran", #path)
#define ASSERT_RAN_WITH(path, level)                                                               \
    ck_assert_msg(path_ran_with(path, level), "%s didn't run with just %s", #path,                 \
                  cpu_level_name(level))

bool path_ran(fast_path path);
bool path_ran_with(fast_path path, cpu_level level);

/* For add_tests, in a program that CMake adds with EACH_CPU_LEVEL. From here on, cpu_best_level and
 * cpu_level=auto mean the instruction set that GBT_TEST_CPU_LEVEL names. If the processor lacks it,
 * or GBT_TEST_CPU_LIMIT names a lower one, the program ends with the status for a skipped test. */
void enter_tested_cpu_level(void);

#endif
