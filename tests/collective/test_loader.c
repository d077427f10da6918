/* The search for NCCL, with the simulator's stand-in as the thing to find. */
#include <stdlib.h>
#include <sys/stat.h>

#include "collective/collective.h"
#include "collective/nccl/loader.h"
#include "sim/control.h"
#include "support/support.h"

static char text[MESSAGE_SIZE];

START_TEST(the_usual_search_finds_the_stand_in) {
    ck_assert_int_eq(nccl_describe(_i ? "" : NULL, text, sizeof text), GBT_OK);
    ASSERT_CONTAINS(text, "2.28.9 (");
    ASSERT_CONTAINS(text, "sim/nccl/libnccl.so.2)");
}
END_TEST

START_TEST(a_path_may_name_the_file_or_its_folder) {
    nccl_library library;
    ck_assert_int_eq(nccl_load(NULL, &library), GBT_OK);
    char *path = strdup(library.file);
    ck_assert_int_eq(nccl_load(path, &library), GBT_OK);
    *strrchr(path, '/') = 0;
    ck_assert_int_eq(nccl_load(path, &library), GBT_OK);
    free(path);
}
END_TEST

START_TEST(a_wrong_path_has_no_fall_back) {
    const char *paths[] = {"./absent.so", write_text("./text.so", "text"), ".", "libm.so.6"};
    ck_assert_int_eq(nccl_describe(paths[_i], text, sizeof text), GBT_ERROR_DEVICE);
    ASSERT_CONTAINS(failure_message(), paths[_i]);
    ASSERT_CONTAINS(failure_message(), "set nccl_path=");
}
END_TEST

START_TEST(an_old_version_is_refused) {
    nccl_library library;
    sim.nccl_version = 22304;
    ck_assert_int_eq(nccl_load(NULL, &library), GBT_OK);
    sim.nccl_version = 22303;
    ck_assert_int_eq(nccl_load(library.file, &library), GBT_ERROR_DEVICE);
    ASSERT_CONTAINS(failure_message(), "need NCCL 2.23.4 or later");
    ASSERT_CONTAINS(failure_message(), "is version 2.23.3");
}
END_TEST

START_TEST(the_search_goes_on_to_pip) {
    char path[] = "lib/python3.12/site-packages/nvidia/nccl/lib/libnccl.so.2";
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        ck_assert_int_eq(mkdir(path, 0700), 0);
    }
    write_text(path, "not a library");
    ck_assert_int_eq(setenv("VIRTUAL_ENV", ".", 1), 0);
    sim.nccl_version = 21000;
    /* A later place may hold a real NCCL. */
    nccl_library library;
    if (nccl_load(NULL, &library) == GBT_OK)
        ck_assert_int_ge(library.version, NCCL_OLDEST_VERSION);
    else
        ASSERT_CONTAINS(failure_message(), path);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_usual_search_finds_the_stand_in, 0, 2);
    tcase_add_test(tests, a_path_may_name_the_file_or_its_folder);
    tcase_add_loop_test(tests, a_wrong_path_has_no_fall_back, 0, 4);
    tcase_add_test(tests, an_old_version_is_refused);
    tcase_add_test(tests, the_search_goes_on_to_pip);
}
