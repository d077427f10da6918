/* Folders and patterns of files. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "fixture.h"
#include "io/source/paths.h"
#include "packing.h"

/* Writes p/0, p/1 and so on, from texts with '|' between them. */
static void write_shards(const char *texts) {
    (void)mkdir("p", 0700);
    for (int i = 0;; i++) {
        size_t size = strcspn(texts, "|");
        write_bytes((char[]){'p', '/', (char)('0' + i), '\0'}, texts, size);
        if (!texts[size])
            return;
        texts += size + 1;
    }
}

START_TEST(a_folder_or_pattern_is_read_in_order) {
    const char *paths[] = {"p", "p/", "p/*", "[p]", "p/part-*?format=csv"};
    ck_assert_int_eq(mkdir("p", 0700), 0);
    write_text("p/part-b", "y,a\r\n3,x\r\n");
    write_packed("p/part-a.gz", GZIP, "\xEF\xBB\xBFy,a\n1,z\n2,y");
    write_packed("p/part-c.zst", ZSTD, "\n\"y\", a\n4,w\n");
    write_text("p/_SUCCESS", "done");
    write_text("p/.part-b.crc", "crc");
    const outcome *result = read_file(paths[_i], "", NULL);
    ASSERT_LABELS(result, 1, 2, 3, 4);
    ASSERT_VALUES(result, 3, 2, 1, 0);
    ASSERT_CONTAINS(result->said, "3 files, from p/part-a.gz to p/part-c.zst");
}
END_TEST

static const char *const same_rows[] = {
    "|y,a\n|y,a\n1,5\n|\n|y,a|y,a\n2,6\n|",
    "\uFEFF|1,5|\n\n|\uFEFF2,6",
    "Title\ny,a\n1,5\n|Other title\n\ny,a\n2,6",
    "y,a,\n1,5,\n|y,a\n2,6,\n",
    "# none\n|1 0:5\n||2 0:6\n",
};

START_TEST(shards_may_be_empty_or_only_a_header) {
    write_shards(same_rows[_i]);
    const outcome *result = read_file("p", "", NULL);
    ASSERT_LABELS(result, 1, 2);
    ASSERT_VALUES(result, 5, 6);
}
END_TEST

static const refusal refusals[] = {
    {"y,a\n1,2\n|y,a\n1,2\n\n1\n|y,a\n1\n", "", "p/1:4: ", "1 cell"},
    {"y,a\n1,2\n|y,a\n1,2\n1,x\n", "", "p/1:3: ", "among numbers"},
    {"y,a,b\n1,2,3\n|\ny,b,a\n1,2,3\n", "", "p/1:2: ", "the header of p/0 (y, a, b)"},
    {"y,a\n1,2\n|1,2\n", "", "p/1:1: ", "the header of p/0"},
    {"1,2\n|y,a\n1,2\n", "", "p/0:1: ", "the header of p/1"},
    {"y,a\n1,2\n|y;a\n1;2\n", "", "p/1:1: ", "the header of p/0"},
    {"1,2\n3,4\n|y,a\n1,2\n", "", "p/1:1: ", "has a header, but p/0 has none"},
    {"1,2\n3,4\n|1 0:1\n", "", "p/1:1: ", "is libsvm, but p/0 is CSV"},
    {"1 0:1\n1 0:1\n|1,2\n", "", "p/1:1: ", "is CSV, but p/0 is libsvm"},
    {"y,a\n1,\"x\n|y,a\n1,x\"\n", "", "p/0:2: ", "never closed"},
    {"1,2\n3,4\n|PK\x03\x04", "", "p/1:1: ", "zip"},
    {"1;2,5\n1;2\n|1;2.5\n", "", "p/1:1: ", "a comma on line 1 of p/0"},
    {"1 qid:1\n1 qid:2\n|1 qid:1\n", RANKING, "p/1:1: ", "began on line 1 of p/0"},
    {"y,a\n|y,a\n|", "", "p: ", "no rows"},
};

START_TEST(faults_name_the_shard_and_its_own_line) {
    write_shards(refusals[_i].text);
    assert_refused(read_file("p", refusals[_i].keys, NULL), refusals[_i].place, refusals[_i].part);
}
END_TEST

START_TEST(a_folder_without_data_files_is_refused) {
    ck_assert_int_eq(mkdir("p", 0700), 0);
    write_text("p/_SUCCESS", "");
    assert_refused(read_file("p", "", NULL), "p: ", "no data file is in this folder");
    assert_refused(read_file("p/*.csv", "", NULL), "p/*.csv: ", "no data file matches");
    ck_assert_int_eq(mkdir("p/day=1", 0700), 0);
    write_text("p/day=1/0", "1,2\n");
    assert_refused(read_file("p", "", NULL), "p: holds the folder day=1", "'p/*'");
    ASSERT_VALUES(read_file("p/*", "", NULL), 2);
}
END_TEST

START_TEST(a_question_mark_may_stand_before_a_partition) {
    ck_assert(mkdir("p1", 0700) == 0 && mkdir("p1/day=1", 0700) == 0);
    write_text("p1/day=1/0", "1,2\n");
    ASSERT_VALUES(read_file(_i ? "p?/day=*?format=csv" : "p?/day=*", "", NULL), 2);
}
END_TEST

static const char *const copies[][2] = {{"p/a", "p/a.gz"},   {"p/a", "p/a.zst"},
                                        {"p/a", "p/a~"},     {"p/a.gz", "p/a.gz.bak"},
                                        {"p/a", "p/a.orig"}, {"p/a.gz", "p/a.zst"}};

START_TEST(a_copy_of_a_shard_is_refused) {
    write_shards("1,2\n");
    write_text("p/a-2", "1,4\n");
    write_text(copies[_i][1], "1,3\n");
    ASSERT_VALUES(read_file("p", "", NULL), 2, 4, 3);
    write_text(copies[_i][0], "1,3\n");
    assert_refused(read_file("p", "", NULL), copies[_i][1], "is a copy of p/a");
}
END_TEST

START_TEST(each_shard_has_its_own_side_files) {
    write_shards("1 0:1\n0 0:2\n1 0:3\n||0 0:4\n1 0:5\n");
    write_text("p/0.group", "2\n1\n");
    assert_refused(read_file("p", RANKING, NULL), "p/2: ", "there is no p/2.group");
    write_text("p/2.group", "3\n");
    assert_refused(read_file("p", RANKING, NULL), "p/2.group: ", "3 rows, but p/2 has 2");
    write_text("p/2.group", "2\n");
    write_text("p/0.weight", "5\n6\n");
    write_text("p/2.weight", "7\n7\n");
    write_text("p/0.base_margin", "1\n2\n3\n");
    write_text("p/1.base_margin", "");
    write_text("p/2.base_margin", "4\n5\n");
    const outcome *result = read_file("p", RANKING, NULL);
    ASSERT_QUERY_SIZES(result, 2, 1, 2);
    ASSERT_WEIGHTS(result, 5, 5, 6, 7, 7);
    ASSERT_MARGINS(result, 1, 2, 3, 4, 5);
    ASSERT_MARGINS(read_file("p", PREDICTING, &result->data.schema), 1, 2, 3, 4, 5);
    write_text("p/2.weight", "7\n8\n");
    assert_refused(read_file("p", RANKING, NULL), "p/2.weight:2: ", "differs");
    write_text("p/2.base_margin", "4 4\n5 5\n");
    assert_refused(read_file("p", RANKING, NULL), "p/2.base_margin: ", "before it have 1");
}
END_TEST

START_TEST(a_query_may_go_on_in_later_shards) {
    ck_assert_int_eq(mkdir("p", 0700), 0);
    write_packed("p/0", GZIP, "y,q,m,a\n1,u,1,x\n0,v,2,y\n");
    write_packed("p/1", ZSTD, "y,q,m,a\n1,v,3,z\n");
    write_packed("p/2", GZIP, "y,q,m,a\n0,v,4,x\n1,w,5,y\n");
    write_text("p/0.weight", "1\n2\n");
    write_text("p/1.weight", "2\n");
    write_text("p/2.weight", "2\n3\n");
    const outcome *result = read_file("p", RANKING "group_column=q base_margin_column=m", NULL);
    ASSERT_QUERY_SIZES(result, 1, 3, 1);
    ASSERT_WEIGHTS(result, 1, 2, 2, 2, 3);
    ASSERT_VALUES(result, 0, 1, 2, 0, 1);
}
END_TEST

START_TEST(blank_rows_that_end_a_shard_are_predicted) {
    const outcome *model = accepted("y,a,b\n1,2,3\n", "");
    write_shards("a,b\n1,2\n,\n3,4\n,\n\n|a,b\n,\n5,6\n,\n");
    ASSERT_VALUES(read_file("p", PREDICTING, &model->data.schema), 1, 2, NAN, NAN, 3, 4, NAN, NAN,
                  NAN, NAN, 5, 6, NAN, NAN);
}
END_TEST

START_TEST(a_thousand_shards_need_few_descriptors) {
    enum { SHARDS = 1000 };
    ck_assert_int_eq(mkdir("p", 0700), 0);
    for (int i = 0; i < SHARDS; i++) {
        char path[16], text[32];
        (void)snprintf(path, sizeof path, "p/%04d", i);
        append_packed(path, i % 2 ? ZSTD : PLAIN, text,
                      (size_t)snprintf(text, sizeof text, "y,a\n1,%d\n", i), 1);
    }
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128}), 0);
    const outcome *result = read_file("p", "", NULL);
    ck_assert_int_eq(result->data.rows, SHARDS);
    assert_floats(result->data.values + SHARDS - 2, 2, FLOATS(SHARDS - 2, SHARDS - 1));
}
END_TEST

START_TEST(the_inputs_of_a_value_are_listed) {
    write_shards("|");
    write_text("p/1.weight", "");
    string_list inputs = {0};
    ck_assert_int_eq(path_list_inputs("p?format=csv#cache", &inputs), GBT_OK);
    ck_assert_int_eq(path_list_inputs("-", &inputs), GBT_OK);
    ck_assert_int_eq(path_list_inputs("q*", &inputs), GBT_ERROR_IO);
    assert_list(&inputs, "p/0|p/1|p/1.weight");
    string_list_free(&inputs);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_folder_or_pattern_is_read_in_order, 0, 5);
    tcase_add_loop_test(tests, shards_may_be_empty_or_only_a_header, 0, COUNT_OF(same_rows));
    tcase_add_loop_test(tests, faults_name_the_shard_and_its_own_line, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_folder_without_data_files_is_refused);
    tcase_add_loop_test(tests, a_question_mark_may_stand_before_a_partition, 0, 2);
    tcase_add_loop_test(tests, a_copy_of_a_shard_is_refused, 0, COUNT_OF(copies));
    tcase_add_test(tests, each_shard_has_its_own_side_files);
    tcase_add_test(tests, a_query_may_go_on_in_later_shards);
    tcase_add_test(tests, blank_rows_that_end_a_shard_are_predicted);
    tcase_add_test(tests, a_thousand_shards_need_few_descriptors);
    tcase_add_test(tests, the_inputs_of_a_value_are_listed);
}
