/* Files that are read through the schema of a training set or a model. */
#include "fixture.h"

#define KEYS BINARY "label_column=y weight_column=w ignore_columns=id "

static const outcome *training(void) {
    return accepted("id,a,y,w,colour\n1,5,no,1,red\n2,6,yes,1,blue\n3,7,no,1,caf\xC3\xA9\n", KEYS);
}

static const char *const labelled[] = {
    "id,a,y,w,colour\n9,1,yes,2,red\n9,2,yes,3,cafe\xCC\x81\n",
    "COLOUR;extra;W;A;Y\nred;x;2;1;yes\ncaf\xC3\xA9;y;3;2;yes\n",
    "9,1,yes,2,red\n9,2,yes,3,caf\xC3\xA9\n",
    "9,1,yes,2,red,\n9,2,yes,3,caf\xC3\xA9,\n",
};

START_TEST(columns_match_by_name_or_by_layout) {
    const char *keys[] = {BINARY, KEYS, BINARY "label_column=2 weight_column=3"};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        const outcome *result = accepted_like(training(), labelled[_i], keys[k]);
        ASSERT_VALUES(result, 1, 2, 2, 1);
        ASSERT_LABELS(result, 1, 1);
        ASSERT_WEIGHTS(result, 2, 3);
        assert_list(&result->data.schema.kinds[1].categories, "blue|caf\xC3\xA9|red");
    }
}
END_TEST

START_TEST(prediction_needs_the_features_alone) {
    const char *texts[] = {"colour,a\nred,1\n", "1,red\n", "1,red,\n", "9,1,,,red\n",
                           "y,a,colour,w\nmaybe,1,red,-1\n"};
    const outcome *result = accepted_like(training(), texts[_i], KEYS PREDICTING);
    ASSERT_VALUES(result, 1, 2);
    ck_assert(!result->data.labels && !result->data.weights);
}
END_TEST

START_TEST(an_empty_last_column_counts_if_the_file_then_fits) {
    ASSERT_VALUES(accepted_like(training(), "1,\n2,\n", PREDICTING), 1, NAN, 2, NAN);
}
END_TEST

START_TEST(a_validation_set_may_lack_weights) {
    const outcome *result = accepted_like(training(), "a,colour,y\n1,red,no\n", KEYS);
    ck_assert_ptr_null(result->data.weights);
    ASSERT_CONTAINS(result->said, "no weight column");
}
END_TEST

START_TEST(unseen_categories_are_missing_and_counted) {
    const outcome *result =
        accepted_like(training(), "a,colour\n1,pink\n2,Red\n3,\n4,blue\n", PREDICTING);
    ASSERT_VALUES(result, 1, NAN, 2, NAN, 3, NAN, 4, 0);
    ASSERT_CONTAINS(result->said, "2 cells with a category unseen in training");
    ASSERT_CONTAINS(result->said, "\"pink\" in colour");
}
END_TEST

START_TEST(whole_numbers_match_with_or_without_a_point) {
    const outcome *model = accepted("y,a,b\n1,1,1.0\n1,2,2.0\n", "categorical_columns=a,b");
    ASSERT_VALUES(accepted_like(model, "a,b\n2.0,2\n1.5,1.0\n", PREDICTING), 1, 1, NAN, 0);
}
END_TEST

START_TEST(empty_rows_are_predicted) {
    const outcome *result =
        accepted_like(training(), "a,colour\n1,red\n,\n\n2,red\n,\n,\n", PREDICTING);
    ASSERT_VALUES(result, 1, 2, NAN, NAN, 2, 2, NAN, NAN, NAN, NAN);
    ASSERT_CONTAINS(result->said, "6 missing cells");
    ASSERT_VALUES(accepted_like(training(), "a;colour\n;\n;", PREDICTING), NAN, NAN, NAN, NAN);
    assert_refused(attempt("a,colour\n1,red\n,,,\n", PREDICTING, &training()->data.schema),
                   "d:3: ", "4 cells");
    const outcome *narrow = accepted("y,a\n1,2\n", "");
    ASSERT_VALUES(accepted_like(narrow, "a\n\n1\n\"\"\n2\n\n", PREDICTING), NAN, 1, NAN, 2, NAN);
    ASSERT_VALUES(accepted_like(narrow, "\n1\n\n2\n", PREDICTING), NAN, 1, NAN, 2);
    ASSERT_VALUES(accepted_like(narrow, "y,a\n1,1\n,\n1,2\n", ""), 1, 2);
}
END_TEST

START_TEST(the_names_tell_a_header_from_a_row_of_texts) {
    const outcome *model = accepted("y,a,b\n1,red,big\n0,tan,wee\n", "");
    ASSERT_VALUES(accepted_like(model, "tan,big\n", PREDICTING), 1, 0);
    ASSERT_VALUES(accepted_like(model, "b,a\nbig,tan\n", PREDICTING), 1, 0);
}
END_TEST

static const refusal refusals[] = {
    {"y,a\nno,1\n", BINARY, "d:1: ", "\"colour\" isn't in this header"},
    {"a,a,colour\n1,1,red\n", PREDICTING, "d:1: ", "several columns"},
    {"a,colour\n1,red\n", BINARY, "d:1: ", "label column y is missing"},
    {"1,red\n", BINARY, "d:1: ", "label column y is missing"},
    {"1,2,red\n", PREDICTING, "d:1: ", "3 columns, but the training data had 5"},
    {"a,colour\nx,red\ny,red\n", PREDICTING, "d:2: ", "numeric in the training data"},
    {"y,a,colour\nno,1,red\nmaybe,1,red\n", BINARY, "d:3: ", "(no, yes)"},
};

START_TEST(misfits_are_refused) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, &training()->data.schema), fault->place,
                   fault->part);
}
END_TEST

START_TEST(classes_come_from_training) {
    ASSERT_LABELS(accepted_like(accepted("1,5\n2,6\n", BINARY), "1.0,5\n+1,5\n", BINARY), 0, 0);
    ASSERT_LABELS(accepted_like(accepted("3,5\n5,6\n9,7\n", MULTI), "9,5\n5,5\n", MULTI), 2, 1);
    const schema plain = {.features = 1};
    assert_refused(attempt("1,5\n-1,5\n", BINARY, &plain), "d:2: ", "from 0 to 1");
    assert_refused(attempt("1,5\n3,5\n", MULTI "num_class=3", &plain), "d:2: ", "from 0 to 2");
}
END_TEST

START_TEST(a_schema_without_layout_takes_a_label_or_none) {
    const schema bare = {.features = 2};
    ASSERT_VALUES(attempt("y,a,b\n1,2,3\n", PREDICTING, &bare), 2, 3);
    ASSERT_VALUES(attempt("2,3\n", PREDICTING, &bare), 2, 3);
    const outcome *result =
        attempt("a,id,b,y\n2,x,3,1\n", "label_column=y ignore_columns=id", &bare);
    ASSERT_VALUES(result, 2, 3);
    ASSERT_LABELS(result, 1);
    assert_refused(attempt("1,2,3,4\n", PREDICTING, &bare), "d:1: ", "4 columns");
}
END_TEST

START_TEST(a_foreign_schema_has_padded_categories_or_codes) {
    char *names[] = {"size", "shop"}, *categories[] = {" small", "big "};
    feature_kind kinds[] = {{DERIVED_CODE, .categories = {categories, 2, 2}},
                            {.how = DERIVED_CODE}};
    const schema foreign = {.features = 2, .names = {names, 2, 2}, .kinds = kinds};
    const outcome *result = attempt("y,shop,size\n4,7,big\n5,NA,small\n", "", &foreign);
    ASSERT_VALUES(result, 1, 7, 0, NAN);
    ASSERT_LABELS(result, 4, 5);
    assert_refused(attempt("shop,size\n7,big\n", "", &foreign), "d:1: ", "label column");
    assert_refused(attempt("id,y,shop,size\n1,1,7,big\n", "", &foreign), "d:1: ", "label_column=");
    assert_refused(attempt("shop,size\n7,big\n1.5,big\n", PREDICTING, &foreign), "d:3: ", "codes");
    assert_refused(attempt("shop,size\nnorth,big\n", PREDICTING, &foreign), "d:2: ", "codes");
}
END_TEST

START_TEST(a_quoted_empty_cell_is_predicted_even_at_the_end) {
    const outcome *model = accepted("y,a\n1,2\n", "");
    write_text("later", "a\n\"\"\n2\n\"\"\n\n");
    ASSERT_VALUES(read_file("later", PREDICTING, &model->data.schema), NAN, 2, NAN, NAN);
}
END_TEST

START_TEST(categories_that_differ_only_in_spaces_or_form_stay_apart) {
    char *names[] = {"a ", "a", " a", " ", "e\xCC\x81", "\xC3\xA9", "b "};
    feature_kind kinds[2] = {{.how = DERIVED_CODE, .categories = {names, COUNT_OF(names), 0}}};
    write_text("later",
               "a,1\na ,1\n\"a \",1\n \" a\" ,1\na  ,1\n ,1\n\xC3\xA9,1\ne\xCC\x81,1\nb,1\n");
    ASSERT_VALUES(
        read_file("later", PREDICTING " header=0", &(schema){.features = 2, .kinds = kinds}), 1, 1,
        0, 1, 0, 1, 2, 1, 1, 1, 3, 1, 5, 1, 4, 1, 6, 1);
}
END_TEST

START_TEST(true_and_false_match_in_any_case) {
    const outcome *model = accepted("y,a,b\n1,True,x\n2,False,true\n3,True,TRUE\n", "");
    ASSERT_VALUES(accepted_like(model, "a,b\nTRUE,TRUE\nfalse,true\nTrue,X\n", PREDICTING), 1, 0, 0,
                  1, 1, NAN);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, true_and_false_match_in_any_case);
    tcase_add_test(tests, categories_that_differ_only_in_spaces_or_form_stay_apart);
    tcase_add_test(tests, a_quoted_empty_cell_is_predicted_even_at_the_end);
    tcase_add_loop_test(tests, columns_match_by_name_or_by_layout, 0, COUNT_OF(labelled));
    tcase_add_loop_test(tests, prediction_needs_the_features_alone, 0, 5);
    tcase_add_test(tests, an_empty_last_column_counts_if_the_file_then_fits);
    tcase_add_test(tests, a_validation_set_may_lack_weights);
    tcase_add_test(tests, unseen_categories_are_missing_and_counted);
    tcase_add_test(tests, whole_numbers_match_with_or_without_a_point);
    tcase_add_test(tests, empty_rows_are_predicted);
    tcase_add_test(tests, the_names_tell_a_header_from_a_row_of_texts);
    tcase_add_loop_test(tests, misfits_are_refused, 0, COUNT_OF(refusals));
    tcase_add_test(tests, classes_come_from_training);
    tcase_add_test(tests, a_schema_without_layout_takes_a_label_or_none);
    tcase_add_test(tests, a_foreign_schema_has_padded_categories_or_codes);
}
