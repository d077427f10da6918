/* Runs a program's tests. */
#include <stdbool.h>
#include <stdlib.h>

#include "support/support.h"

/* See base/threads.h. A program without the library's layers in it has none. */
extern bool threads_may_exceed_cpus __attribute__((weak));

int main(int argc, char **argv) {
    (void)argc;
    if (&threads_may_exceed_cpus)
        threads_may_exceed_cpus = true;
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300);
    tcase_add_unchecked_fixture(tests, scratch_create_root, scratch_remove_all);
    tcase_add_checked_fixture(tests, scratch_enter, NULL);
    add_tests(tests);
    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
