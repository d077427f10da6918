/* Outputs that are mounted or belong to others, which only root can set up. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/program.h"

/* Without its capabilities, root is a user like any other. */
#define AS_USER "setpriv --bounding-set=-all --inh-caps=-all "

enum { SKIPPED = 77, OTHER = 1234 };

static void set_up(void) {
    write_data();
    shell(0, "$GBT train d.csv model_out=plain.json && cat plain.json plain.json > longer");
}

static void assert_replaced(const char *path) {
    struct stat file;
    ck_assert(stat(path, &file) == 0 && file.st_uid == OTHER && file.st_gid == OTHER);
    ck_assert((file.st_mode & 0777) == 0666 && same_bytes(path, "plain.json"));
    shell(0, "find . -name '.gbt-*'");
    ck_assert_str_eq(out, "");
}

static const char *const replacements[] = {
    "$GBT train d.csv model_out=o/m",
    AS_USER "$GBT train d.csv model_out=o/m",
    "chown 1235 o && chmod 1777 o && " AS_USER "$GBT train d.csv model_out=o/m",
    "chown 1235 o && chmod 755 o && " AS_USER "$GBT export plain.json model_out=o/m",
    "touch n && unshare -m sh -c 'mount --bind o/m n && $GBT train d.csv model_out=n'",
    "mkdir r && touch r/n && unshare -m sh -c "
    "'mount --bind -o ro r r && mount --bind o/m r/n && $GBT train d.csv model_out=r/n'"};

START_TEST(a_writable_file_is_written_and_keeps_its_owner) {
    shell(0, "mkdir o && mv longer o/m && chmod 666 o/m && chown 1234:1234 o/m");
    shell(0, replacements[_i]);
    assert_replaced("o/m");
}
END_TEST

START_TEST(a_file_that_is_not_writable_is_refused) {
    shell(1,
          "chown 1234 longer && chmod 644 longer && " AS_USER "$GBT train d.csv model_out=longer");
    ck_assert(count(err, "Permission denied") == 1 && count(err, "4 rows") == 0);
}
END_TEST

START_TEST(a_full_disk_keeps_the_mounted_file_and_the_new_model) {
    shell(1, "mkdir small && touch m && unshare -m sh -c 'mount -t tmpfs -o size=64k none small && "
             "echo old > small/m && mount --bind small/m m && "
             "{ $GBT train d.csv num_round=1000 model_out=m; status=$?; cat m; exit $status; }'");
    ck_assert_str_eq(out, "old\n");
    ASSERT_CONTAINS(err, "No space left on device; the model is in m.rescued instead");
}
END_TEST

void add_tests(TCase *tests) {
    /* NOLINTNEXTLINE(cert-env33-c): a fixed line, which asks the tools that the tests use */
    if (geteuid() != 0 || system("unshare -m " AS_USER "true") != 0) {
        puts("skipped: these tests need a root that may mount");
        exit(SKIPPED);
    }
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_writable_file_is_written_and_keeps_its_owner, 0,
                        sizeof replacements / sizeof *replacements);
    tcase_add_test(tests, a_file_that_is_not_writable_is_refused);
    tcase_add_test(tests, a_full_disk_keeps_the_mounted_file_and_the_new_model);
}
