/* Models that earlier versions wrote must open and predict the same. Never rewrite these files: a
 * change of format adds new ones, under the next number. */
#include <stdio.h>

#include "support/fit.h"

static const char *const encodings[] = {"json", "ubj"};

/* Predicts from a file without a header, in the training file's layout. */
static gbt_model *check_stored(const char *name, int encoding, const float *due, int64_t count) {
    char path[4096];
    snprintf(path, sizeof path, STORED "%s.%s", name, encodings[encoding]);
    write_text("rows.csv", "3,Oslo,10\n7,Z\xc3\xbcrich,20\n,\"a \"\"b\"\"\",5\n8,Paris,\n");
    gbt_model *model;
    gbt_dataset *rows;
    float found[12];
    ASSERT_OK(gbt_model_load(path, &model));
    ASSERT_OK(gbt_dataset_read_for("rows.csv", NULL, model, false, &rows));
    ASSERT_OK(gbt_predict_dataset(model, NULL, rows, found, count));
    for (int64_t i = 0; i < count; i++)
        ck_assert_float_eq(found[i], due[i]);
    gbt_dataset_free(rows);
    return model;
}

START_TEST(format_1_with_text_labels_and_categories) {
    const float due[] = {0.40011653F,  0.53359246F, 0.06629108F, 0.27830297F,
                         0.396922F,    0.32477507F, 0.6876817F,  0.25439966F,
                         0.057918668F, 0.24228929F, 0.7003707F,  0.057339877F};
    gbt_model *model = check_stored("1-classes", _i, due, LENGTH(due));
    gbt_model_facts facts;
    ASSERT_OK(gbt_model_describe(model, &facts));
    ck_assert_str_eq(facts.class_names[2], "h\xc3\xa9ron");
    ck_assert_str_eq(facts.feature_names[1], "town");
    gbt_model_free(model);
}
END_TEST

START_TEST(format_1_with_a_forest_and_a_best_round) {
    const float due[] = {6.756751F, 8.511786F, 5.7234898F, 8.511786F};
    gbt_model *model = check_stored("1-forest", _i, due, LENGTH(due));
    gbt_model_facts facts;
    ASSERT_OK(gbt_model_describe(model, &facts));
    ck_assert(facts.has_best && facts.best_iteration == 1 && facts.parallel_trees == 2);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, format_1_with_text_labels_and_categories, 0, LENGTH(encodings));
    tcase_add_loop_test(tests, format_1_with_a_forest_and_a_best_round, 0, LENGTH(encodings));
}
