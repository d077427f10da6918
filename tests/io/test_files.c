/* Paths, pipes, side files, and files that aren't plain text. */
#include <fcntl.h>
#include <fenv.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/base.h"
#include "fixture.h"
#include "io/source/input.h"

START_TEST(a_suffix_gives_format_and_label) {
    write_text("d", "1,2\n3,4\n");
    ASSERT_LABELS(read_file("d?format=csv&label_column=1", "format=libsvm", NULL), 2, 4);
    assert_refused(read_file("d?format=arff", "", NULL), "d?format=arff: ", "format=libsvm");
    write_text("d", "1\n3\n");
    ck_assert_ptr_nonnull(read_file("d?format=libsvm", "", NULL)->data.row_start);
    ASSERT_LABELS(read_file(write_text("d?x=1", "5,6\n"), "", NULL), 5);
}
END_TEST

START_TEST(a_cache_suffix_is_dropped_unless_it_is_part_of_a_name) {
    write_text("d", "1,2\n");
    write_text("d#old", "3,4\n");
    ASSERT_LABELS(read_file("d#dtrain.cache", "", NULL), 1);
    ASSERT_LABELS(read_file("d?label_column=1#/tmp/cache", "", NULL), 2);
    ASSERT_LABELS(read_file("d#old", "", NULL), 3);
    ASSERT_LABELS(read_file("d#old?label_column=1", "", NULL), 4);
    ASSERT_LABELS(read_file("d#o*", "", NULL), 3);
}
END_TEST

START_TEST(a_pipe_is_read) {
    const char text[] = "y,a\n1,red\n0,blue\n";
    char path[32];
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], text, sizeof text - 1), sizeof text - 1);
    ck_assert_int_eq(close(ends[1]), 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    ASSERT_VALUES(read_once(path, "", NULL), 1, 0);
}
END_TEST

START_TEST(an_absent_file_is_named) {
    const outcome *result = read_file("absent#cache", "", NULL);
    assert_refused(result, "absent#cache: ", "can't be read");
    ck_assert_int_eq(result->status, GBT_ERROR_IO);
}
END_TEST

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    const char *bytes;
    size_t size;
    const char *place, *part;
} foreign[] = {
    {BYTES("\xFD\x37\x7A\x58\x5A\0"), "d:1: ", "xz -d"},
    {BYTES("{\"y\": 1, \"a\": 2}\n{\"y\": 0, \"a\": 3}\n"), "d:1: ", "is JSON"},
    {BYTES("[{\"y\": 1, \"a\": 2}]"), "d:1: ", "is JSON"},
    {(const char[512]){'d', [257] = 'u', 's', 't', 'a', 'r'}, 512, "d:1: ", "tar -xf"},
    {BYTES("PAR1\x15\x04"), "d:1: ", "Parquet"},
    {BYTES("\xFF\xFEy\0,\0a\0"), "d:1: ", "add encoding=utf-16"},
    {BYTES("y\0,\0a\0\n\0"), "d:1: ", "UTF-16"},
    {BYTES("y,a\n1,x\n1,x\0\n"), "d:3: ", "NUL"},
    {BYTES("1 0:1\n\0\0\0\0"), "d:2: ", "NUL"},
};

START_TEST(other_bytes_than_text_are_refused) {
    write_bytes("d", foreign[_i].bytes, foreign[_i].size);
    assert_refused(read_file("d", "", NULL), foreign[_i].place, foreign[_i].part);
}
END_TEST

START_TEST(weights_come_from_a_side_file) {
    write_text("d.weight", "0.5\r\n\r\n 2");
    const outcome *result = accepted("1 0:1\n0 0:2\n", "");
    ASSERT_WEIGHTS(result, 0.5F, 2);
    ASSERT_CONTAINS(result->said, "weights from d.weight");
    ASSERT_WEIGHTS(accepted("1,1\n0,2\n", ""), 0.5F, 2);
    ck_assert_ptr_null(accepted_like(result, "1 0:1\n", PREDICTING)->data.weights);
    assert_refused(attempt("1 0:1\n", "", NULL), "d.weight: ", "2 weights for the 1 row");
    assert_refused(attempt("1:2 0:1\n0 0:2\n", "", NULL), "d.weight: ", "weights of its own");
    write_text("d.weight", "1\n-1\n");
    assert_refused(attempt("1 0:1\n0 0:2\n", "", NULL), "d.weight:2: ", "negative");
}
END_TEST

START_TEST(a_file_that_changes_is_an_error) {
    shard_set *files;
    byte_buffer buffer = {0};
    ck_assert_int_eq(shards_list(write_text("d", "1,2\n3,4\n"), &files), GBT_OK);
    ck_assert_int_eq(shards_open(files, 0, 1, NULL, 1, &(meter){0}), GBT_OK);
    ck_assert_int_eq(shards_read(files, 0, 0, 8, &buffer), GBT_OK);
    const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    ck_assert_int_eq(_i < 2 ? truncate("d", _i ? 40 : 4) : utimensat(AT_FDCWD, "d", long_ago, 0),
                     0);
    ck_assert_int_eq(shards_read(files, 0, 0, 8, &buffer), GBT_ERROR_IO);
    ASSERT_CONTAINS(failure_message(), "d: the file changed while it was read");
    shards_free(files);
    memory_free(buffer.bytes);
}
END_TEST

START_TEST(a_change_shows_even_if_size_and_time_are_restored) {
    shard_set *files;
    byte_buffer buffer = {0};
    struct stat before, after;
    ck_assert_int_eq(stat(write_text("d", "1,2\n3,4\n"), &before), 0);
    ck_assert_int_eq(shards_list("d", &files), GBT_OK);
    ck_assert_int_eq(shards_open(files, 0, 1, NULL, 1, &(meter){0}), GBT_OK);
    const struct timespec times[2] = {before.st_atim, before.st_mtim};
    do /* until the file system's clock has moved */
        ck_assert(!utimensat(AT_FDCWD, write_text(_i ? "e" : "d", "5,6\n7,8\n"), times, 0) &&
                  !stat(_i ? "e" : "d", &after));
    while (memcmp(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim) == 0);
    ck_assert(!_i || rename("e", "d") == 0); /* which leaves the open file as it is */
    ck_assert_int_eq(shards_read(files, 0, 0, 8, &buffer), _i ? GBT_OK : GBT_ERROR_IO);
    ck_assert(!_i || buffer.bytes[0] == '1');
    shards_free(files);
    memory_free(buffer.bytes);
}
END_TEST

START_TEST(the_hosts_rounding_mode_changes_nothing) {
    ck_assert_int_eq(fesetround(FE_DOWNWARD), 0);
    ASSERT_VALUES(accepted("1,0.1,0.123456789\n", ""), 0.1F, 0.123456789F);
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_suffix_gives_format_and_label);
    tcase_add_test(tests, a_cache_suffix_is_dropped_unless_it_is_part_of_a_name);
    tcase_add_test(tests, a_pipe_is_read);
    tcase_add_test(tests, an_absent_file_is_named);
    tcase_add_loop_test(tests, other_bytes_than_text_are_refused, 0, COUNT_OF(foreign));
    tcase_add_test(tests, weights_come_from_a_side_file);
    tcase_add_loop_test(tests, a_file_that_changes_is_an_error, 0, 3);
    tcase_add_loop_test(tests, a_change_shows_even_if_size_and_time_are_restored, 0, 2);
    tcase_add_test(tests, the_hosts_rounding_mode_changes_nothing);
}
