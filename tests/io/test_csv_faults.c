/* Faulty CSV files, and the line that each is refused at. */
#include "fixture.h"

#define CLEAN "y,a,b\n1,2,3\n0,4,5\n1,6,7\n"

static const refusal refusals[] = {
    {CLEAN "1,2\n", "", "d:5: ", "2 cells where the others have 3"},
    {CLEAN "1,1,250.5,2\n", "", "d:5: ", "4 cells"},
    {CLEAN "1,1,250,\n", "", "d:5: ", "4 cells"},
    {CLEAN CLEAN, "", "d:5: ", "the header comes again"},
    {CLEAN "\uFEFF" CLEAN, BINARY, "d:5: ", "the header comes again"},
    {"\"y\",a\r\nu,x\r\n\"y\",a\r\n", "header=1 " MULTI, "d:3: ", "the header comes again"},
    {"1,2\n" CLEAN, "", "d:1: ", "above the header"},
    {"Title\n1,2,3\n4,5,6\n", "", "d:1: ", "1 cell where"},
    {"y,a\n1,2,3\n4,5,6\n", "", "d:1: ", "2 cells"},
    {CLEAN "1,12 kg,2\n", "", "d:5: ", "\"12 kg\" among numbers"},
    {CLEAN "1,\"1,25,0\",2\n", "", "d:5: ", "categorical_columns=a"},
    {CLEAN "1,2,#DIV/0!\n", "", "d:5: ", "column b"},
    {CLEAN "1,None,2\n", "", "d:5: ", "\"None\""},
    {CLEAN "1,-,2\n", "", "d:5: ", "\"-\""},
    {CLEAN "1,nan(7),2\n", "", "d:5: ", "\"nan(7)\""},
    {CLEAN "1,\"2,3\n1,2,3\n", "", "d:5: ", "never closed"},
    {"\"y,a\n1,2\n", "", "d:1: ", "never closed"},
    {"\"y\"x,a\n1,2\n", "", "d:1: ", "end of its cell"},
    {CLEAN "1,\"2,3\n1,\"2\",3\n", "", "d:5: ", "end of its cell"},
    {"y,a,b\n1,\"x\ny\",3\n1,\"x\r\ny\",\"3\n", "", "d:5: ", "never closed"},
    {"y,a\r\r\n1,2\r1,3\n\n1,x\r\n", "", "d:6: ", "\"x\""},
    {CLEAN "1,caf\xE9,2\n", "", "d:5: ", "0xE9 isn't UTF-8"},
    {"y,caf\xE9\n1,2\n", "", "d:1: ", "UTF-8"},
    {CLEAN "1,2,\xED\xA0\x80\n", "ignore_columns=b", "d:5: ", "UTF-8"},
    {"y;a\n1;2,5\n1;3\n1;2.5\n", "", "d:4: ", "one decimal mark"},
    {"y;a\n1;2\n1;3\n1;12.34,5\n", "", "d:4: ", "\"12.34,5\""},
    {"y;a\n1;800\n1;1.234\n1;1.250\n", "", "d:4: ", "thousands"},
    {"y;a\n800;1\n1,250;1\n", "", "d:3: ", "thousands"},
    {CLEAN "1,-2,3\n", "weight_column=a", "d:5: ", "negative"},
    {CLEAN "1,,3\n", "weight_column=a", "d:5: ", "not a finite number"},
    {CLEAN "1,inf,3\n", "weight_column=a", "d:5: ", "not a finite number"},
    {"y,a,b\n1,0,3\n", "weight_column=a", "d: ", "every weight is zero"},
    {"", "", "d: ", "no rows"},
    {"\n,,\n", "", "d: ", "no rows"},
    {"y,a,b\n", "", "d: ", "no rows"},
    {"y a b\n1 2 3\n4 5 6\n", "", "d:1: ", "only one column"},
    {CLEAN, "ignore_columns=a,b", "d:1: ", "no column is left"},
    {CLEAN, "label_column=z", "d:1: ", "one of y, a, b"},
    {CLEAN, "ignore_columns=3", "d:1: ", "from 0 to 2"},
    {"1,2\n3,4\n", "weight_column=w", "d:1: ", "no header"},
    {CLEAN, "ignore_columns=y", "d:1: ", "two roles"},
    {"y,a,a\n1,2,3\n", "", "d:1: ", "shares its name"},
    {"y,a,a\n1,2,3\n", "label_column=a", "d:1: ", "several columns"},
    {",y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"ID,y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"# id,y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"#,y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"index,y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"Unnamed: 0,y,a\n0,1,2\n", "", "d:1: ", "label_column="},
    {"a,Target\n1,2\n", "", "d:1: ", "label_column=Target"},
    {",y,a\n0,1,2\n", "label_column=y", "d:1: ", "ignore_columns=0"},
    /* The first faulty line wins, however late its fault comes to light. */
    {CLEAN "1,x,3\n1,2\n,2,3\n", "", "d:5: ", "among numbers"},
    {CLEAN "1,2\n1,x,3\n1,\xFF,3\n", "", "d:5: ", "2 cells"},
    {CLEAN "2,1,3\n1,x,3\n1,\"\n", BINARY, "d:5: ", "two classes"},
};

START_TEST(faults_name_their_line) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

START_TEST(faults_far_down_name_their_line) {
    const char *lasts[] = {"1,2,3,4\n", "1,x,\n", "1,\"2,\n", "1,\x80,\n", "1,2,3\n", ",2,\n"};
    const char *text = repeat("y,a,\n", "1,@,\r\n", 20000, lasts[_i]);
    assert_refused(attempt(text, "", NULL), "d:20002: ", "; ");
}
END_TEST

START_TEST(a_row_of_many_cells_is_counted) {
    assert_refused(attempt(repeat(CLEAN, ",", 1000, "1\n"), "", NULL), "d:5: ", "1001 cells");
    assert_refused(attempt(repeat("1", ",", MAX_COLUMNS, "\n"), "", NULL), "d:1: ", "as libsvm");
}
END_TEST

START_TEST(three_decimals_alone_are_not_thousands) {
    ASSERT_VALUES(accepted("y;a;b\n1;800.000;800\n1;1.250;1.25\n", ""), 800, 800, 1.25F, 1.25F);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, faults_name_their_line, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, faults_far_down_name_their_line, 0, 6);
    tcase_add_test(tests, a_row_of_many_cells_is_counted);
    tcase_add_test(tests, three_decimals_alone_are_not_thousands);
}
