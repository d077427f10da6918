/* Queries from ids and from side files, and their weights. */
#include "data/table.h"
#include "fixture.h"

#define THREE_ROWS "1 0:1\n0 0:2\n\n2 0:3\n"

static const char *const spellings[][2] = {
    {"1 qid:9 0:1\n# c\n0 qid:009 0:2\n2 qid:0 0:3\n", RANKING},
    {"y,q,a\n1,red shoes,1\n\n0,\"red shoes\",2\n2,7,3\n", RANKING "group_column=q"},
    {"1,1,b\n0,2,b\n2,3,a\n", "group_column=2"},
};

START_TEST(ids_group_the_rows) {
    const outcome *result = accepted(spellings[_i][0], spellings[_i][1]);
    ASSERT_LABELS(result, 1, 0, 2);
    ASSERT_VALUES(result, 1, 2, 3);
    ASSERT_QUERY_SIZES(result, 2, 1);
    ASSERT_CONTAINS(result->said, "2 queries");
}
END_TEST

START_TEST(queries_cross_the_borders_of_chunks) {
    const outcome *result =
        accepted(repeat("", "1 qid:@ 0:1\n0 qid:@ 0:2\n0 qid:@\n", 500, ""), RANKING);
    ck_assert_int_eq(result->data.queries, 500);
    for (int64_t query = 0; query <= 500; query++)
        ck_assert_int_eq(result->data.query_start[query], 3 * query);
}
END_TEST

static const char *const size_files[] = {"d.group", "d.query"};

START_TEST(a_side_file_gives_the_sizes) {
    const char *path = write_text(size_files[_i], "1\r\n\r\n 2\r\n");
    const outcome *result = accepted(THREE_ROWS, RANKING);
    ASSERT_QUERY_SIZES(result, 1, 2);
    ASSERT_CONTAINS(result->said, path);
    assert_refused(attempt("1 0:1\n", RANKING, NULL), path, "add up to 3 rows, but d has 1");
    assert_refused(attempt("1 qid:1 0:1\n", RANKING, NULL), path, "keep only one");
    write_text(path, "3\n0\n");
    assert_refused(attempt(THREE_ROWS, RANKING, NULL), path, ":2: \"0\" isn't the size");
}
END_TEST

START_TEST(two_files_of_sizes_are_refused) {
    write_text("d.group", "3\n");
    write_text("d.query", "3\n");
    assert_refused(attempt(THREE_ROWS, RANKING, NULL), "d.query: ", "keep only one");
}
END_TEST

START_TEST(weights_come_by_query_or_by_row) {
    write_text("d.group", "2\n1\n");
    write_text("d.weight", "5\n7\n");
    ASSERT_WEIGHTS(accepted(THREE_ROWS, RANKING), 5, 5, 7);
    write_text("d.weight", "5\n5\n7\n");
    ASSERT_WEIGHTS(accepted(THREE_ROWS, RANKING), 5, 5, 7);
    write_text("d.weight", "5\n");
    assert_refused(attempt(THREE_ROWS, RANKING, NULL), "d.weight: 1 weight for the 3 rows",
                   "has 2");
    write_text("d.weight", "5\n\n6\n7\n");
    assert_refused(attempt(THREE_ROWS, RANKING, NULL), "d.weight:3: ", "on line 1");
}
END_TEST

START_TEST(other_objectives_keep_uneven_weights_and_the_queries) {
    const outcome *result = accepted("1:2 qid:1 0:1\n0:3 qid:1 0:2\n", "");
    ASSERT_WEIGHTS(result, 2, 3);
    ASSERT_QUERY_SIZES(result, 2);
}
END_TEST

START_TEST(later_files_have_the_column_by_name_or_by_place) {
    const outcome *model = accepted("y,q,a\n1,u,1\n0,u,2\n", RANKING "group_column=q");
    ASSERT_QUERY_SIZES(accepted_like(model, "a,Q,y\n1,v,0\n2,w,1\n3,w,0\n", RANKING), 1, 2);
    ASSERT_QUERY_SIZES(accepted_like(model, "0,v,1\n1,v,2\n", RANKING), 2);
    assert_refused(attempt("y,a\n1,2\n", RANKING, &model->data.schema), "d: ", "group_column");
    write_text("d.group", "9\n");
    const outcome *result = accepted_like(model, "0,v,1\n1,w,2\n1,v,3\n", PREDICTING);
    ASSERT_VALUES(result, 1, 2, 3);
    ck_assert_int_eq(result->data.queries, 0);
}
END_TEST

START_TEST(a_selection_drops_the_queries_that_it_empties) {
    const outcome *all =
        accepted("y,z,q,w,m,a\n1,5,b,2,9,0\n2,6,b,2,8,0\n3,7,c,3,7,0\n4,8,d,4,6,0\n",
                 "label_column=y,z group_column=q weight_column=w base_margin_column=m");
    outcome part;
    ck_assert_int_eq(table_select(&all->data, (uint8_t[]){1, 1, 0, 1}, 1, &part.data), GBT_OK);
    ASSERT_QUERY_SIZES(&part, 2, 1);
    ASSERT_LABELS(&part, 1, 2, 4, 5, 6, 8);
    ASSERT_WEIGHTS(&part, 2, 2, 4);
    ASSERT_MARGINS(&part, 9, 8, 6);
    table_free(&part.data);
}
END_TEST

static const refusal refusals[] = {
    {"1 qid:1 0:1\n1 qid:2 0:1\n\n0 qid:01 0:1\n1 x\n", RANKING, "d:4: ", "began on line 1"},
    {"y,q,a\n1,u,1\n1,v,1\n1,v,1\n1,w,1\n1,v,1\n", "group_column=q", "d:6: ", "began on line 3"},
    {"1 qid:1 0:1\n1 0:1\n", RANKING, "d:2: ", "no query id, but the one on line 1"},
    {"1 0:1\n1 0:1\n1 qid:1 0:1\n", RANKING, "d:1: ", "no query id, but the one on line 3"},
    {"y,q,a\n1,u,1\n1,,1\n", "group_column=q", "d:3: ", "query id is blank"},
    {"1:2 qid:1 0:1\n\n0 qid:1 0:1\n", RANKING, "d:3: ", "differs from the one on line 1"},
    {"y,q,w,a\n1,u,1,1\n1,v,2,1\n0,v,3,1\n", RANKING "group_column=q weight_column=w",
     "d:4: ", "line 3"},
    {THREE_ROWS, RANKING, "d: ", "write qid:"},
    {THREE_ROWS, RANKING "group_column=1", "d: ", "group_column applies to CSV"},
    {"y,a,b\n1,2,3\n", RANKING "group_column=y", "d:1: ", "two roles"},
};

START_TEST(faults_name_their_place) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, ids_group_the_rows, 0, COUNT_OF(spellings));
    tcase_add_test(tests, queries_cross_the_borders_of_chunks);
    tcase_add_loop_test(tests, a_side_file_gives_the_sizes, 0, COUNT_OF(size_files));
    tcase_add_test(tests, two_files_of_sizes_are_refused);
    tcase_add_test(tests, weights_come_by_query_or_by_row);
    tcase_add_test(tests, other_objectives_keep_uneven_weights_and_the_queries);
    tcase_add_test(tests, later_files_have_the_column_by_name_or_by_place);
    tcase_add_test(tests, a_selection_drops_the_queries_that_it_empties);
    tcase_add_loop_test(tests, faults_name_their_place, 0, COUNT_OF(refusals));
}
