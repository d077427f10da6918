/* Input past a limit is refused within a cap on memory, scratch space and processor time. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"
#include "io/source/text.h"
#include "packing.h"

enum { MEBIBYTE = 1 << 20 };

/* Check runs each test in a child. The sanitizer reserves more memory than any cap. */
static void cap_resources(void) {
#ifndef __SANITIZE_ADDRESS__
    ck_assert_int_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){512 << 20, 512 << 20}), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){10, 10}), 0);
#endif
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100 << 20, 100 << 20}), 0);
}

/* Appends mebibytes of `unit`, whose length divides one. */
static void append_filling(packing how, const char *unit, int mebibytes) {
    const char *text = repeat("", unit, MEBIBYTE / (int)strlen(unit), "");
    append_packed("d", how, text, MEBIBYTE, mebibytes);
}

/* Adds a terabyte of NULs that takes no room. */
static void make_huge(void) {
    ck_assert_int_eq(truncate("d", INT64_C(1) << 40), 0);
}

START_TEST(a_bomb_of_one_endless_line_is_refused) {
    const char *start = _i == GZIP ? "" : repeat("", "1 0:@\n", 100000, "1");
    write_packed("d", _i, start);
    append_filling(_i, " 1:1", 4096);
    cap_resources();
    assert_refused(read_once("d", "", NULL), _i == GZIP ? "d:1: " : "d:100001: ", "than 64 MiB");
}
END_TEST

START_TEST(an_endless_line_ends_the_reading_of_a_huge_file) {
    write_text("d", repeat("y,a\n", "1,@\n", 100000, "1,"));
    make_huge();
    cap_resources();
    assert_refused(read_once("d", "", NULL), "d:100002: ", "longer than 64 MiB");
}
END_TEST

START_TEST(an_open_quote_ends_the_reading_of_a_huge_file) {
    write_text("d", "y,a\n1,x\n0,\"y\n");
    append_filling(PLAIN, "1,abcdefghijklm\n", 66);
    make_huge();
    cap_resources();
    assert_refused(read_once("d", "", NULL), "d:3: ", "close or remove the quote");
}
END_TEST

START_TEST(a_line_of_the_greatest_length_is_read) {
    write_text("d", "1 0:1\n");
    append_filling(PLAIN, " ", MAX_RECORD / MEBIBYTE);
    append_packed("d", PLAIN, "\r\n2 0:2\n", 8, 1);
    ASSERT_LABELS(read_once("d", "", NULL), 1, 2);
    ck_assert_int_eq(truncate("d", 6 + MAX_RECORD), 0);
    append_packed("d", PLAIN, "2\n", 2, 1);
    assert_refused(read_once("d", "", NULL), "d:2: ", "longer than 64 MiB");
}
END_TEST

START_TEST(columns_have_a_limit) {
    append_filling(ZSTD, "1,", 60);
    cap_resources();
    assert_refused(read_once("d", "", NULL), "d:1: ", "more than 4194304 columns");
}
END_TEST

START_TEST(categories_and_classes_have_limits) {
    write_text("d", repeat("y,c\n", "@,@\n", 2 * MAX_CATEGORIES, ""));
    cap_resources();
    assert_refused(read_once("d", "categorical_columns=c", NULL),
                   "d:1048578: ", "more than 1048576 distinct texts");
    assert_refused(read_once("d", MULTI, NULL), "d:65537: ", "more than 65535 distinct labels");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_bomb_of_one_endless_line_is_refused, GZIP, PACKINGS);
    tcase_add_test(tests, an_endless_line_ends_the_reading_of_a_huge_file);
    tcase_add_test(tests, an_open_quote_ends_the_reading_of_a_huge_file);
    tcase_add_test(tests, a_line_of_the_greatest_length_is_read);
    tcase_add_test(tests, columns_have_a_limit);
    tcase_add_test(tests, categories_and_classes_have_limits);
}
