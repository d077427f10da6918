/* Decimal marks and thousands separators, as they are written round the world. */
#include "fixture.h"

/* Each has the labels 4696.5 and 12, and the features 2348.25, 1250, -1234567 and 800. */
static const char *const spellings[] = {
    "y;a;b\n4.696,50;2.348,25;1.250\n12;-1.234.567;800\n",
    "4.696,50;2.348,25;1.250\n12,00;-1.234.567,00;800\n",
    "y\ta\tb\n4.696,5\t2.348,25\t1.250\n12\t-1.234.567\t800\n",
    "y\ta\tb\n4696,5\t2348,25\t1250\n12\t-1234567\t800\n",
    "y;a;b\n4696,5;2348,25;1.250\n12;-1234567;800\n",
    "y;a;b\n4 696,5;2\u00A0348,25;1\u202F250\n12;-1 234 567;800\n",
    "y;a;b\n4'696.5;2\u2019348.25;1'250\n12;-1'234'567;800\n",
    "y;a;b\n4,696.5;2,348.25;1,250\n12;-1,234,567;800\n",
    "y,a,b\n\"4,696.5\",\"2,348.25\",\"1,250\"\n12,\"-12,34,567\",800\n",
    "y,a,b\n\"4696,5\",\"2348,25\",1250\n12,-1234567,800\n",
    "y,a,b\n\"4.696,5\",\"2.348,25\",1.250\n12,-1.234.567,800\n",
    "y;a;b\n4696,5;2348,25;1250\n12;\u22121\u00A0234\u00A0567;800\n",
    "y,a,b\n4696.5,2348.25,1250\n12,\u20131234567.0,800\n",
    "Sales, 2025\ny;a;b\n4.696,50;2.348,25;1.250\n12,00;-1.234.567,00;800\n",
};

START_TEST(every_spelling_gives_the_same_numbers) {
    const outcome *result = accepted(spellings[_i], "");
    ASSERT_LABELS(result, 4696.5F, 12);
    ASSERT_VALUES(result, 2348.25F, 1250, -1234567, 800);
    ASSERT_VALUES(accepted_like(accepted("y,a,b\n1,2,3\n", ""), spellings[_i], PREDICTING),
                  2348.25F, 1250, -1234567, 800);
}
END_TEST

START_TEST(commas_within_cells_separate_none) {
    ASSERT_LABELS(accepted("1,5;p;q;2,5\n3,5;r;s;4,5\n", ""), 1.5F, 3.5F);
    const outcome *result = attempt(repeat("y;a\n", "1.000,50 EUR;@,5 EUR\n", 20, ""), "", NULL);
    assert_refused(result, "d:2: ", "\"1.000,50 EUR\" isn't a number");
}
END_TEST

START_TEST(groups_may_first_come_far_down) {
    const outcome *result = accepted(repeat("y;a\n", "1;@,5\n", 300, "1;2.348,25\n"), "");
    ck_assert(result->data.values[300] == 2348.25F);
    assert_refused(attempt(repeat("y;a\n", "1;@,5\n", 300, "1;1.250\n"), "", NULL),
                   "d:302: ", "decimal_mark=comma");
    assert_refused(attempt(repeat("y;a\n", "1;@.5\n", 300, "1;1.234.567\n"), "", NULL),
                   "d:302: ", "one decimal mark");
}
END_TEST

START_TEST(a_key_settles_what_the_file_cannot) {
    const char *text = _i ? "y\ta\n1\t1,251\n2\t12,402\n" : "y;a\n1;1.251\n2;12.402\n";
    assert_refused(attempt(text, "", NULL), "d:2: ", "decimal_mark=comma or decimal_mark=point");
    ASSERT_VALUES(accepted(text, _i ? "decimal_mark=point" : "decimal_mark=comma"), 1251, 12402);
    ASSERT_VALUES(accepted(text, _i ? "decimal_mark=comma" : "decimal_mark=point"), 1.251F,
                  12.402F);
}
END_TEST

START_TEST(dates_and_addresses_stay_texts) {
    const outcome *result =
        accepted("y;a;b;c\n1.000,5;1.2.2024;10.0.0.1;1.2.3\n2;31.12.2024;192.168.1.1;1.10.0\n", "");
    ASSERT_CONTAINS(result->said, "3 categorical columns");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_spelling_gives_the_same_numbers, 0, COUNT_OF(spellings));
    tcase_add_test(tests, commas_within_cells_separate_none);
    tcase_add_test(tests, groups_may_first_come_far_down);
    tcase_add_loop_test(tests, a_key_settles_what_the_file_cannot, 0, 2);
    tcase_add_test(tests, dates_and_addresses_stay_texts);
}
