/* Compressed and encoded files, and standard input. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixture.h"
#include "packing.h"

#define TEXT "y,a\n1,red\n0,blue\n"

START_TEST(members_and_frames_make_one_text) {
    const char *text = repeat("\xEF\xBB\xBFy,a\n", "1,@.5\n", 40000, "");
    const outcome *result = read_file(write_packed("d", _i, text), "", NULL);
    ck_assert_int_eq(result->data.rows, 40000);
    assert_floats(result->data.values + 39998, 2, FLOATS(39998.5F, 39999.5F));
    assert_refused(read_file(append_packed("d", _i, "1,2,3", 5, 1), "", NULL),
                   "d:40002: ", "3 cells");
}
END_TEST

START_TEST(an_archive_cut_short_anywhere_is_refused) {
    size_t size;
    char *bytes = read_text(append_packed("whole", _i, TEXT, strlen(TEXT), 1), &size);
    for (size_t kept = 4; kept < size; kept++)
        assert_refused(read_file(write_bytes("d", bytes, kept), "", NULL), "d: ", "cut short");
    const char *named = write_text(_i == GZIP ? "d.gz" : "d.zst", "");
    assert_refused(read_file(named, "", NULL), named, "cut short");
    free(bytes);
}
END_TEST

START_TEST(damage_and_trailing_junk_are_refused) {
    append_packed(write_packed("d", _i, TEXT), PLAIN, "1,green\n", 8, 1);
    assert_refused(read_file("d", "", NULL), "d: ", "something else follows it");
    size_t size;
    char *bytes = read_text(write_packed("d", _i, TEXT), &size);
    bytes[_i == GZIP ? size - 6 : 4] ^= 8; /* the checksum, or a reserved bit */
    assert_refused(read_file(write_bytes("d", bytes, size), "", NULL), "d: ", "is damaged");
    free(bytes);
}
END_TEST

START_TEST(a_skippable_frame_may_come_first) {
    write_bytes("d", "\x50\x2A\x4D\x18\x01\0\0\0x", 9);
    ASSERT_VALUES(read_file(append_packed("d", ZSTD, TEXT, strlen(TEXT), 1), "", NULL), 1, 0);
}
END_TEST

static const char *const side_pairs[][2] = {
    {"d.csv.gz", "d.csv.gz.weight"},    {"d.csv.gz", "d.csv.weight"},
    {"d.csv.gz", "d.csv.weight.gz"},    {"d.csv.gz", "d.csv.weight.zst"},
    {"d.csv.gz", "d.csv.gz.weight.gz"}, {"d.csv", "d.csv.weight.gz"},
    {"d.csv", "d.csv.weight.zst"}};

static const char *write_as_named(const char *path, const char *text) {
    const char *ending = strrchr(path, '.');
    const bool gzip = strcmp(ending, ".gz") == 0, zstd = strcmp(ending, ".zst") == 0;
    return write_packed(path, gzip ? GZIP : zstd ? ZSTD : PLAIN, text);
}

START_TEST(side_files_are_found_however_either_is_compressed) {
    write_as_named(side_pairs[_i][1], "2\n3\n");
    ASSERT_WEIGHTS(read_file(write_as_named(side_pairs[_i][0], TEXT), "", NULL), 2, 3);
}
END_TEST

START_TEST(standard_input_is_read) {
    ck_assert_int_eq(dup2(open(write_packed("d", _i, TEXT), O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    const outcome *result = read_once("-", "", NULL);
    ASSERT_VALUES(result, 1, 0);
    ASSERT_CONTAINS(result->said, "stdin: 2 rows");
    assert_refused(read_once("-", "", NULL), "stdin: ", "no rows");
}
END_TEST

START_TEST(a_scratch_folder_that_is_missing_is_named) {
    ck_assert_int_eq(setenv("TMPDIR", "absent", 1), 0);
    assert_refused(read_once(write_packed("d", GZIP, TEXT), "", NULL), "can't keep", "TMPDIR");
}
END_TEST

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    const char *bytes;
    size_t size;
    const char *keys;
} encoded[] = {
    {BYTES("y,a\n1,\x80\n"), "encoding=windows-1252"},
    {BYTES("y,a\n1,\xA4\n"), "encoding=ISO-8859-15"},
    {BYTES("\xFF\xFEy\0,\0a\0\n\0001\0,\0\xAC\x20"), "encoding=utf-16"},
    {BYTES("\xFF\xFEy\0,\0a\0\n\0001\0,\0\xAC\x20"), "encoding=utf-16le"},
    {BYTES("\xFE\xFF\0y\0,\0a\0\n\0001\0,\x20\xAC"), "encoding=utf-16"},
    {BYTES("y,a\n1,\xE2\x82\xAC\n"), "encoding=UTF-8"},
};

START_TEST(an_encoding_gives_the_same_text) {
    append_packed("d", _i % PACKINGS, encoded[_i].bytes, encoded[_i].size, 1);
    const outcome *result = read_file("d", encoded[_i].keys, NULL);
    assert_list(&result->data.schema.names, "a");
    assert_list(&result->data.schema.kinds[0].categories, "\xE2\x82\xAC");
}
END_TEST

START_TEST(characters_may_straddle_buffers) {
    const char *text = repeat("y,a\n", "1,\x93\xFA\x96\x7B\n", 60000, "");
    const outcome *result = read_once(write_text("d", text), "encoding=shift_jis", NULL);
    ck_assert_int_eq(result->data.rows, 60000);
    assert_list(&result->data.schema.kinds[0].categories, "\xE6\x97\xA5\xE6\x9C\xAC");
}
END_TEST

static const refusal refusals[] = {
    {TEXT "1,\xE9\n", "", "d:4: ", "encoding=windows-1252"},
    {TEXT "1,\x81\n0,x\n", "encoding=windows-1252", "d:4: ", "isn't valid windows-1252"},
    {TEXT "1,\x93", "encoding=shift_jis", "d:4: ", "isn't valid shift_jis"},
    {"\xEF\xBB\xBF" TEXT, "encoding=latin1", "d:1: ", "leave encoding= out"},
    {"\xD0\xCF\x11\xE0", "", "d:1: ", "is a workbook"},
    {"\x93NUMPY", "", "d:1: ", "is a NumPy array"},
    {"\x01\xAB\xFF\xFF", "", "d:1: ", "is a binary DMatrix"},
    {"\x89gbtbin\n", "", "d:1: ", "is a binned cache"},
    {TEXT, "encoding=klingon", "encoding=klingon is unknown", "iconv -l"},
    {TEXT, "encoding=ascii//IGNORE", "encoding=", "unknown"},
};

START_TEST(a_wrong_encoding_is_refused) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, members_and_frames_make_one_text, GZIP, PACKINGS);
    tcase_add_loop_test(tests, an_archive_cut_short_anywhere_is_refused, GZIP, PACKINGS);
    tcase_add_loop_test(tests, damage_and_trailing_junk_are_refused, GZIP, PACKINGS);
    tcase_add_test(tests, a_skippable_frame_may_come_first);
    tcase_add_loop_test(tests, side_files_are_found_however_either_is_compressed, 0,
                        COUNT_OF(side_pairs));
    tcase_add_loop_test(tests, standard_input_is_read, 0, PACKINGS);
    tcase_add_test(tests, a_scratch_folder_that_is_missing_is_named);
    tcase_add_loop_test(tests, an_encoding_gives_the_same_text, 0, COUNT_OF(encoded));
    tcase_add_test(tests, characters_may_straddle_buffers);
    tcase_add_loop_test(tests, a_wrong_encoding_is_refused, 0, COUNT_OF(refusals));
}
