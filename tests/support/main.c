/* Runs a program's tests. */
#include <stdlib.h>

#include "support/support.h"

int main(int argc, char **argv) {
    (void)argc;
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
