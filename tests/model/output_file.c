/* Files are replaced whole or not at all, and rows of floats read back exactly. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/output/output_file.h"
#include "support/support.h"

static gbt_status save(const char *path, const char *text, size_t size) {
    output_file file;
    gbt_status status = output_file_open(&file, path);
    if (status == GBT_OK) {
        (void)output_file_write(&file, text, size); /* the commit must notice a failure too */
        status = output_file_commit(&file);
    }
    output_file_close(&file);
    return status;
}

static void assert_holds(const char *path, const char *expected) {
    char *text = read_text(path, NULL);
    ck_assert_str_eq(text, expected);
    free(text);
    glob_t leftovers;
    ck_assert_int_eq(glob(".gbt-*", 0, NULL, &leftovers), GLOB_NOMATCH);
}

START_TEST(a_failed_write_keeps_the_old_file) {
    static const char large[2 << 20];
    write_text("out", "old");
    signal(SIGXFSZ, SIG_DFL);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    ck_assert_int_eq(save("out", large, sizeof large), GBT_ERROR_IO);
    assert_holds("out", "old");
}
END_TEST

static volatile sig_atomic_t handled;

static void note_signal(int number) {
    handled = number;
}

START_TEST(a_closed_pipe_is_an_error_that_only_a_handler_hears_of) {
    int ends[2];
    char path[32];
    ck_assert(pipe(ends) == 0 && close(ends[0]) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    signal(SIGPIPE, _i ? note_signal : SIG_DFL);
    ck_assert_int_eq(save(path, "one", 3), GBT_ERROR_IO);
    ck_assert_int_eq(handled, _i ? SIGPIPE : 0);
}
END_TEST

START_TEST(links_and_modes_stay) {
    ck_assert(mkdir("folder", 0777) == 0 && symlink("real", "folder/link") == 0);
    ck_assert_int_eq(save("folder/link", "one", 3), GBT_OK);
    ck_assert_int_eq(chmod("folder/real", 0640), 0);
    ck_assert_int_eq(save("folder/link", "two", 3), GBT_OK);
    assert_holds("folder/real", "two");
    struct stat status;
    ck_assert(lstat("folder/link", &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat("folder/real", &status) == 0 && (status.st_mode & 0777) == 0640);
}
END_TEST

START_TEST(standard_output_is_appended_to) {
    int log = open(write_text("log", "old "), O_WRONLY | O_APPEND);
    ck_assert_int_eq(dup2(log, STDOUT_FILENO), STDOUT_FILENO);
    ck_assert_int_eq(save("/dev/stdout", "new", 3), GBT_OK);
    assert_holds("log", "old new");
}
END_TEST

START_TEST(a_check_finds_faults_and_touches_nothing) {
    ck_assert_int_eq(output_file_check("absent/out"), GBT_ERROR_IO);
    ASSERT_CONTAINS(failure_message(), "absent/out");
    ck_assert_int_eq(output_file_check("."), GBT_ERROR_IO);
    ck_assert(mkfifo("pipe", 0600) == 0 && output_file_check("pipe") == GBT_OK);
    ck_assert(output_file_check("new") == GBT_OK && access("new", F_OK) != 0);
    ck_assert_int_eq(output_file_check(write_text("out", "old")), GBT_OK);
    assert_holds("out", "old");
}
END_TEST

START_TEST(rows_keep_their_order_across_blocks) {
    enum { ROWS = 20001, COLUMNS = 3 };
    static float values[ROWS * COLUMNS];
    uint64_t state = 1;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = draw_unit(&state) - 0.5F;
    output_file file;
    ck_assert(!output_file_open(&file, "out") && !write_rows(&file, values, ROWS, COLUMNS, 3));
    ck_assert_int_eq(output_file_commit(&file), GBT_OK);
    char *text = read_text("out", NULL), *at = text;
    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS && *at; i++)
        right += strtof(at, &at) == values[i] && *at++ == ((i + 1) % COLUMNS ? ',' : '\n');
    ck_assert(right == ROWS * COLUMNS && !*at);
    free(text);
}
END_TEST

static char synced[8];

/* Stands in for the C library's. It notes a folder as D, or as d while that lacks the file. */
int noting_fsync(int descriptor) __asm__("fsync");
int noting_fsync(int descriptor) {
    struct stat node;
    const size_t calls = strlen(synced);
    if (fstat(descriptor, &node) == 0 && calls + 1 < sizeof synced)
        synced[calls] = "fdD"[S_ISDIR(node.st_mode) + (faccessat(descriptor, "out", F_OK, 0) == 0)];
    return (int)syscall(SYS_fsync, descriptor);
}

START_TEST(the_file_is_synced_and_then_its_name) {
    ck_assert(mkdir("folder", 0777) == 0 && save("folder/out", "new", 3) == GBT_OK);
    ck_assert_str_eq(synced, "fD");
}
END_TEST

START_TEST(a_closed_log_stays_out_of_the_file) {
    output_file file;
    const int log = dup(STDERR_FILENO);
    close(STDERR_FILENO);
    const gbt_status opened = output_file_open(&file, "out");
    const ssize_t logged = write(STDERR_FILENO, "log", 3);
    ck_assert(opened == GBT_OK && logged < 0 && output_file_commit(&file) == GBT_OK);
    ck_assert_int_eq(dup2(log, STDERR_FILENO), STDERR_FILENO);
    assert_holds("out", "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_file_is_synced_and_then_its_name);
    tcase_add_test(tests, a_closed_log_stays_out_of_the_file);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
    tcase_add_loop_test(tests, a_closed_pipe_is_an_error_that_only_a_handler_hears_of, 0, 2);
    tcase_add_test(tests, links_and_modes_stay);
    tcase_add_test(tests, standard_output_is_appended_to);
    tcase_add_test(tests, a_check_finds_faults_and_touches_nothing);
    tcase_add_test(tests, rows_keep_their_order_across_blocks);
}
