/* Labels: numbers, two classes and many. */
#include "fixture.h"

static const struct {
    const char *text, *keys, *classes;
    float labels[3];
} readings[] = {
    {"y,a\n-1.5,1\n1e20,1\n0,1\n", "", "", {-1.5F, 1e20F, 0}},
    {"y,a\n1,1\n0,1\n0.25,1\n", BINARY, "", {1, 0, 0.25F}},
    {"y;a\n1;1\n0;1\n0,25;1\n", BINARY, "", {1, 0, 0.25F}},
    {"y,a\n1,1\n1,1\n1,1\n", BINARY, "", {1, 1, 1}},
    {"y,a\n+1,1\n-1,1\n1.0,1\n", BINARY, "-1|+1", {1, 0, 1}},
    {"y,a\n10,1\n2,1\n2,1\n", BINARY, "2|10", {1, 0, 0}},
    {"y;a\n1,5;1\n2;1\n2;1\n", BINARY, "1.5|2", {0, 1, 1}},
    {"y,a\nYes,1\nno,1\n\"Yes\",1\n", BINARY, "no|Yes", {1, 0, 1}},
    {"y,a\nbad,1\ngood,1\nbad,1\n", BINARY "positive_label=bad", "good|bad", {1, 0, 1}},
    {"y,a\nbad,1\ngood,1\nbad,1\n", BINARY "positive_label=good", "bad|good", {0, 1, 0}},
    {"y,a\n0,1\n1,1\n0,1\n", BINARY "positive_label=0", "1|0", {1, 0, 1}},
    {"y,a\n0,1\n1,1\n0,1\n", BINARY "positive_label=1", "", {0, 1, 0}},
    {"y,a\n4,1\n0,1\n2.0,1\n", MULTI "num_class=5", "", {4, 0, 2}},
    {"y,a\n10,1\n9,1\n-3,1\n", MULTI, "-3|9|10", {2, 1, 0}},
    {"y,a\n16777217,1\n16777216,1\n0,1\n", MULTI, "0|16777216|16777217", {2, 1, 0}},
    {"y,a\nNA,1\nasia,1\nEU,1\n", MULTI "num_class=3", "asia|EU|NA", {2, 0, 1}},
    {"y,a\n\xC3\xA9,1\ne\xCC\x81,1\nz,1\n", MULTI, "z|\xC3\xA9", {1, 1, 0}},
    {"-1 0:1\n+1 0:1\n-1 0:1\n", BINARY, "-1|+1", {0, 1, 0}},
    {"y,a\nYes,1\nno,1\nYes,1\n", OPEN, "no|Yes", {1, 0, 1}},
    {"y,a\n>50K,1\n<=50K,1\n>50K,1\n", OPEN, "<=50K|>50K", {1, 0, 1}},
    {"y,a\nbad,1\ngood,1\nbad,1\n", OPEN "positive_label=bad", "good|bad", {1, 0, 1}},
    {"y,a\nNA,1\nasia,1\nEU,1\n", OPEN, "asia|EU|NA", {2, 0, 1}},
    {"# pets\ncat 0:1\ndog:2 0:1\nant 0:1\n", OPEN "format=libsvm", "ant|cat|dog", {1, 2, 0}},
    {"y,a\n10,1\n2,1\n2,1\n", OPEN, "", {10, 2, 2}},
    {"10 0:1\n2 0:1\n2 0:1\n", OPEN, "", {10, 2, 2}},
};

START_TEST(labels_get_their_values) {
    const outcome *result = accepted(readings[_i].text, readings[_i].keys);
    assert_floats(result->data.labels, result->data.rows, readings[_i].labels, 3);
    assert_list(&result->data.schema.classes, readings[_i].classes);
}
END_TEST

static const struct {
    const char *row, *complaint;
} false_classes[] = {
    {"c@,1\n", "identifiers"},
    {"2024-01-1@,1\n2024-01-1@,2\n", "dates"},
    {"$@,1\n$@,2\n", "formatted numbers"},
    {"@,1\nnone,1\nnone,1\n", "numbers;"},
};

START_TEST(texts_that_are_no_classes_need_an_objective) {
    const char *text = repeat("y,a\n", false_classes[_i].row, 20, "");
    assert_refused(attempt(text, OPEN, NULL), "d:", false_classes[_i].complaint);
    ck_assert_int_ge(accepted(text, MULTI)->data.schema.classes.count, 20);
}
END_TEST

static const refusal refusals[] = {
    {"y,a\n1,1\n2,1\nn.a.,1\n", OPEN, "d:4: ", "isn't a number"},
    {"y,a\nyes,1\nyes,1\n", OPEN, "d: ", "every label is \"yes\""},
    {"y,a\na,1\nb,1\nc,1\n", OPEN "positive_label=a", "d:4: ", "takes two"},
    {"y,a\n1,1\n,1\n", "", "d:3: ", "blank"},
    {"y,a\n1,1\n,1\n", MULTI, "d:3: ", "blank"},
    {"y,a\n1,1\nNA,1\n", "", "d:3: ", "missing or not finite"},
    {"y,a\n1,1\n1e39,1\n", "", "d:3: ", "not finite"},
    {"y,a\n1,1\nnan,1\n", BINARY, "d:3: ", "not finite"},
    {"y,a\n1,1\n2,1\ninf,1\n?,1\n", MULTI, "d:4: ", "not finite"},
    {"y,a\nyes,1\nno,1\n", "", "d:2: ", "objective=binary:logistic"},
    {"y,a\n1,1\n2,1\n1,1\n3,1\n4,1\n", BINARY, "d:5: ", "\"3\""},
    {"y,a\n0,1\n1,1\n0.5,1\n7,1\n", BINARY, "d:5: ", "multi:softprob"},
    {"y,a\nno,1\nyes,1\nYes,1\n", BINARY, "d:4: ", "\"Yes\""},
    {"y,a\nyes,1\nyes,1\n", BINARY, "d: ", "every label is \"yes\""},
    {"y,a\n0,1\n0,1\n", MULTI, "d: ", "every label"},
    {"y,a\nno,1\nyes,1\n", BINARY "positive_label=ja", "d: ", "positive_label=ja"},
    {"y,a\n0,1\n1,1\n", "positive_label=1", "positive_label", "reg:squarederror"},
    {"y,a\n1,1\n2,1\n3,1\n", MULTI "num_class=3", "d:4: ", "from 0 to 2"},
    {"y,a\n1,1\n1.5,1\n", MULTI "num_class=3", "d:3: ", "whole number"},
    {"y,a\na,1\nb,1\nc,1\n", MULTI "num_class=2", "d:4: ", "num_class=2"},
    {"y,a\na,1\nb,1\n", MULTI "num_class=3", "d: ", "2 classes"},
};

START_TEST(faulty_labels_name_their_line) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

START_TEST(the_notes_name_the_classes) {
    const outcome *two = accepted("y,a\nno,1\nyes,1\n", BINARY);
    const outcome *ten = accepted(repeat("", "@,1\n", 10, ""), MULTI);
    ASSERT_CONTAINS(two->said, "2 classes: no, yes; the positive one is yes");
    ASSERT_CONTAINS(ten->said, "10 classes: 0, 1, 2, 3, 4, 5, 6, 7 and 2 more");
}
END_TEST

START_TEST(any_number_of_probabilities_is_kept) {
    const outcome *result = accepted(repeat("", "0.@5,1\n", 70000, ""), BINARY);
    assert_floats(result->data.labels + 69998, 2, FLOATS(0.699985F, 0.699995F));
    assert_refused(attempt(repeat("", "0.@5,1\n", 70000, "2,1\n"), BINARY, NULL),
                   "d:70001: ", "\"2\"");
}
END_TEST

START_TEST(classes_have_a_limit) {
    assert_refused(attempt(repeat("", "@,1\n", MAX_CLASSES + 50, ""), MULTI, NULL),
                   "d:65536: ", "more than 65535");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, labels_get_their_values, 0, COUNT_OF(readings));
    tcase_add_loop_test(tests, texts_that_are_no_classes_need_an_objective, 0,
                        COUNT_OF(false_classes));
    tcase_add_loop_test(tests, faulty_labels_name_their_line, 0, COUNT_OF(refusals));
    tcase_add_test(tests, the_notes_name_the_classes);
    tcase_add_test(tests, any_number_of_probabilities_is_kept);
    tcase_add_test(tests, classes_have_a_limit);
}
