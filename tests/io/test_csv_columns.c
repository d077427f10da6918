/* The roles and kinds of a training file's columns. */
#include <float.h>

#include <stdio.h>

#include "fixture.h"

START_TEST(roles_go_by_name_or_index) {
    const char *keys[] = {
        "label_column=Y weight_column=w ignore_columns=id,note categorical_columns=zip",
        "label_column=3 weight_column=1 ignore_columns=0,5 categorical_columns=4"};
    const outcome *result =
        accepted("id,w,a,y,zip,note\n1,0.5,7,3,20,x\n2,0,8,4,100,12 kg\n3,2,9,5,NA,1\n", keys[_i]);
    const schema *found = &result->data.schema;
    ASSERT_LABELS(result, 3, 4, 5);
    ASSERT_WEIGHTS(result, 0.5F, 0, 2);
    ASSERT_VALUES(result, 7, 1, 8, 0, 9, NAN);
    assert_list(&found->names, "a|zip");
    assert_list(&found->kinds[1].categories, "100|20");
    assert_list(&found->layout.names, "id|w|a|y|zip|note");
    ck_assert(found->layout.roles[ROLE_LABEL].items[0] == 3 &&
              found->layout.roles[ROLE_WEIGHT].items[0] == 1);
    ck_assert(found->layout.feature_columns[0] == 2 && found->layout.feature_columns[1] == 4);
    ck_assert_str_eq(result->said, "d: 3 rows, 2 features, 1 missing cell (CSV with a header)\n"
                                   "d: label column y, weight column w\n"
                                   "d: 1 categorical column: zip");
}
END_TEST

START_TEST(a_refused_default_label_can_be_insisted_on) {
    ASSERT_LABELS(accepted("id,a\n5,1\n", "label_column=0"), 5);
    ASSERT_LABELS(accepted(",y,a\n0,5,1\n", "label_column=y ignore_columns=0"), 5);
}
END_TEST

START_TEST(names_that_differ_in_case_are_distinct) {
    ASSERT_LABELS(accepted("x,X,b\n1,2,3\n", "label_column=X"), 2);
}
END_TEST

START_TEST(markers_are_missing_among_numbers) {
    const outcome *result =
        accepted("y,a\n1,NA\n1,n/a\n1,#N/A\n1,nan\n1,NULL\n1,?\n1,\"\"\n1, \n1,-0\n", "");
    ASSERT_VALUES(result, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, -0.0F);
    ASSERT_CONTAINS(result->said, "8 missing cells");
}
END_TEST

START_TEST(markers_are_categories_among_texts) {
    const outcome *result = accepted("y,a\n1,None\n1,NA\n1,\n1,EU\n1,7\n", "");
    assert_list(&result->data.schema.kinds[0].categories, "7|EU|NA|None");
    ASSERT_VALUES(result, 3, 2, NAN, 1, 0);
}
END_TEST

START_TEST(infinities_are_clamped) {
    ASSERT_VALUES(accepted("y,a\n1,inf\n1,-Infinity\n1,1e99\n1,1e-99\n", ""), FLT_MAX, -FLT_MAX,
                  FLT_MAX, 0);
}
END_TEST

START_TEST(categories_are_composed_and_in_byte_order) {
    const outcome *result =
        accepted("y,a\n1,\xC3\xA9\n1,zebra crossing\n1,Z\n1,e\xCC\x81\n1, Z \n1,z\n", "");
    assert_list(&result->data.schema.kinds[0].categories, "Z|z|zebra crossing|\xC3\xA9");
    ASSERT_VALUES(result, 3, 2, 0, 3, 0, 1);
}
END_TEST

START_TEST(a_column_may_turn_to_text_late) {
    const outcome *result = accepted(repeat("y,a,b\n", "1,,@\n", 400, "1,7,0\n1,x,0\n1,y,0\n"), "");
    assert_list(&result->data.schema.kinds[0].categories, "7|x|y");
    assert_floats(result->data.values + 798, 8, FLOATS(NAN, 399, 0, 0, 1, 0, 2, 0));
}
END_TEST

START_TEST(a_column_may_turn_to_numbers_late) {
    assert_refused(attempt(repeat("y,a\n1,few\n", "1,\n", 400, "1,2\n1,3\n"), "", NULL),
                   "d:2: ", "\"few\" among numbers");
}
END_TEST

static const struct {
    const char *rows, *complaint;
    int most; /* categories that are still taken as categories */
} false_categories[] = {
    {"1,user@\n", "identifiers", 100},
    {"1,@-01-31\n1,@-01-31\n", "dates", 100},
    {"1,31.1.@\n1,31.1.@\n", "dates", 100},
    {"1,Jan 5 @\n1,Jan 5 @\n", "dates", 100},
    {"1,\"$@,250\"\n1,\"$@,250\"\n", "formatted numbers", 10},
    {"1,\xE2\x82\xAC @\n1,\xE2\x82\xAC @\n", "formatted numbers", 10},
    {"1,USD @\n1,USD @\n", "formatted numbers", 10},
    {"1,@.5%\n1,@.5%\n", "formatted numbers", 10},
    {"1,@ kg\n1,@ kg\n", "formatted numbers", 10},
    {"1,@.5-\n1,@.5-\n", "formatted numbers", 10},
};

START_TEST(many_false_categories_are_refused) {
    const char *text = repeat("y,c\n", false_categories[_i].rows, 101, "");
    const outcome *result = attempt(text, "", NULL);
    assert_refused(result, "d:2: ", false_categories[_i].complaint);
    ASSERT_CONTAINS(result->said, "ignore_columns=c");
    result = accepted(text, "categorical_columns=c");
    ck_assert_int_eq(result->data.schema.kinds[0].categories.count, 101);
    const int most = false_categories[_i].most;
    assert_refused(attempt(repeat("y,c\n", false_categories[_i].rows, most + 1, ""), "", NULL),
                   "d:2: ", false_categories[_i].complaint);
    result = accepted(repeat("y,c\n", false_categories[_i].rows, most, ""), "");
    ck_assert_int_eq(result->data.schema.kinds[0].categories.count, most);
}
END_TEST

START_TEST(bands_and_codes_that_begin_with_digits_are_categories) {
    ck_assert_int_eq(
        accepted(repeat("y,c\n", "1,@-9@\n", 20, ""), "")->data.schema.kinds[0].categories.count,
        20);
    const char *seats = repeat("y,c\n", "1,@A\n1,@B\n1,@C\n", 30, "");
    ck_assert_int_eq(accepted(seats, "")->data.schema.kinds[0].categories.count, 90);
}
END_TEST

START_TEST(doubtful_categories_are_pointed_out) {
    const char *text = "y,a,b,c,d\n1,red,no,5 kg,x\n1,Red,no.,6 kg,\xEF\xBD\x98\n";
    const outcome *result = accepted(text, "");
    ASSERT_VALUES(result, 1, 0, 0, 0, 0, 1, 1, 1);
    ASSERT_CONTAINS(result->said, "column a has \"Red\" and \"red\" as two categories");
    ASSERT_CONTAINS(result->said, "column b has \"no\" and \"no.\"");
    ASSERT_CONTAINS(result->said, "formatted numbers such as \"5 kg\"");
    ASSERT_CONTAINS(result->said, "column d has \"x\" and");
    result = accepted(text, "categorical_columns=a,b,c,d");
    ck_assert_ptr_null(strstr(result->said, "\""));
}
END_TEST

START_TEST(a_hundred_thousand_categories_are_coded_and_found_again) {
    write_text("d", repeat("y,c\n", "1,k@\n1,k@\n", 100000, ""));
    const outcome *result = read_once("d", "", NULL);
    ck_assert_int_eq(result->data.schema.kinds[0].categories.count, 100000);
    const outcome *later =
        read_once(write_text("d", "c\nk99999\nk10\n"), PREDICTING, &result->data.schema);
    ASSERT_VALUES(later, 99999, 2);
}
END_TEST

START_TEST(the_index_of_pandas_is_no_feature) {
    const outcome *result = accepted("y,a,__index_level_0__,Unnamed: 0.1\n1,2,3,4\n", "");
    ASSERT_VALUES(result, 2);
    ASSERT_CONTAINS(result->said, "left out pandas' index");
    ASSERT_VALUES(accepted_like(result, "1,5,6,7\n", PREDICTING), 5);
    ASSERT_VALUES(accepted("Unnamed: 0,y,a\n0,1,2\n", "label_column=y"), 2);
    assert_refused(attempt("__index_level_0__,y,a\n0,1,2\n", "", NULL), "d:1: ", "label_column=");
}
END_TEST

START_TEST(advice_can_be_pasted) {
    static const char *const names[][2] = {
        {"net kg (EU)", "='net kg (EU)' or"},
        {"$a", "='$a' or"},
        {"\"a,b\"", "=1 or"},
        {"it's", "=1 or"},
        {"NULL", "=1 or"},
        {"a\033b", "=1 or"},
        {"größe", "=größe or"},
        {"a name that goes on for so long that no message shows the whole of it", "=1 or"}};
    char text[256];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        (void)snprintf(text, sizeof text, "y,%s\n1,1\n1,2\n1,x\n", names[i][0]);
        assert_refused(attempt(text, "header=1", NULL), "d:4: ", names[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_index_of_pandas_is_no_feature);
    tcase_add_test(tests, advice_can_be_pasted);
    tcase_add_loop_test(tests, roles_go_by_name_or_index, 0, 2);
    tcase_add_test(tests, a_refused_default_label_can_be_insisted_on);
    tcase_add_test(tests, names_that_differ_in_case_are_distinct);
    tcase_add_test(tests, markers_are_missing_among_numbers);
    tcase_add_test(tests, markers_are_categories_among_texts);
    tcase_add_test(tests, infinities_are_clamped);
    tcase_add_test(tests, categories_are_composed_and_in_byte_order);
    tcase_add_test(tests, a_column_may_turn_to_text_late);
    tcase_add_test(tests, a_column_may_turn_to_numbers_late);
    tcase_add_loop_test(tests, many_false_categories_are_refused, 0, COUNT_OF(false_categories));
    tcase_add_test(tests, bands_and_codes_that_begin_with_digits_are_categories);
    tcase_add_test(tests, doubtful_categories_are_pointed_out);
    tcase_add_test(tests, a_hundred_thousand_categories_are_coded_and_found_again);
}
