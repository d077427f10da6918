/* Documents in the manner of each release of XGBoost predict what that release does. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

/* With ' for ". Tree t is one leaf, of 2^t. */
typedef struct release_case {
    const char *version, *objective, *base_score;
    const char *outputs; /* a digit for each tree */
    const char *attributes, *beside_model, *in_model;
    float due[2];
    int64_t parallel_trees; /* 0 for 1 */
    const char *refusal;
} release_case;

static gbt_status load(const release_case *self, gbt_model **model) {
    const int trees = (int)strlen(self->outputs);
    const int outputs = strchr(self->outputs, '1') ? 2 : 1;
    const bool classes = strstr(self->objective, "multi:");
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out,
            "{'version':[%s],'learner':{'attributes':{%s},'feature_types':['c'],'objective':{'name'"
            ":%s},"
            "'learner_model_param':{'base_score':'%s','num_feature':'1','num_class':'%d','num_"
            "target':'%d'},"
            "'gradient_booster':{'name':'gbtree',%s'model':{%s'gbtree_model_param':{'num_trees':'%"
            "d'},'tree_info':[",
            self->version, self->attributes ? self->attributes : "", self->objective,
            self->base_score, classes ? outputs : 0, classes ? 1 : outputs,
            self->beside_model ? self->beside_model : "", self->in_model ? self->in_model : "",
            trees);
    for (int t = 0; t < trees; t++)
        fprintf(out, "%c,", self->outputs[t]);
    fputs("],'trees':[", out);
    for (int t = 0; t < trees; t++)
        fprintf(
            out,
            "{'base_weights':[0],'default_left':[false],'left_children':[-1],'right_children':[-1],"
            "'loss_changes':[0],'split_indices':[0],'split_conditions':[%d],'sum_hessian':[1],"
            "'tree_param':{'num_nodes':'1'}},",
            1 << t);
    fputs("]}}}}", out);
    fclose(out);
    const gbt_status status = gbt_model_from_json(text, (int64_t)size, model);
    free(text);
    return status;
}

#define SQUARED "'reg:squarederror'"
#define LOGISTIC "'binary:logistic'"
#define QUANTILES "'reg:quantileerror','quantile_loss_param':{'quantile_alpha':'[0.4,0.6]'}"
#define BEST(round) "'best_score':'1','best_iteration':'" #round "',"
#define LAST(round, trees) "'best_iteration':'" #round "','best_ntree_limit':'" #trees "'"
#define NAMES(offsets, bytes) "'cats':{'enc':[{'offsets':[" offsets "],'values':[" bytes "]}]},"

static const release_case cases[] = {
    /* Forests, which say so only in their attributes or in the order of their trees. */
    {"1,5,2", SQUARED, "0", "000000", LAST(1, 6), .due = {63}, 3},
    {"1,5,2", SQUARED, "0", "000000", BEST(0) "'best_ntree_limit':'2'", .due = {3}, 2},
    {"2,1,4", SQUARED, "0", "000000", BEST(0) "'best_ntree_limit':'2'", .due = {3}, 2},
    {"1,4,2", SQUARED, "0", "000000", BEST(1) "'best_ntreelimit':'4'", .due = {15}, 2},
    {"1,2,1", SQUARED, "0", "000000", BEST(1) "'scikit_learn':'{\"best_ntree_limit\": 2}'",
     .due = {3}},
    {"1,0,2", "'multi:softprob'", "0", "00110011", BEST(0), .due = {1.2339458e-4F, 0.9998766F}, 2},
    {"2,0,3", "'multi:softprob'", "0", "001101", .refusal = "one num_parallel_tree"},
    /* Best rounds that can't be placed, that can, and that are stale. */
    {"1,2,1", SQUARED, "0", "000000", BEST(1), .due = {63}},
    {"1,2,1", SQUARED, "0", "000000", BEST(3), .due = {15}},
    {"1,3,3", SQUARED, "0", "00", BEST(5), .due = {3}},
    {"3,4,1", SQUARED, "0", "00000", LAST(1, 2), .due = {31}},
    {"3,4,1", SQUARED, "0", "000000", BEST(1), .due = {3}},
    /* Base scores. */
    {"1,2,1", "'binary:logitraw'", "0.5", "0", .due = {1}},
    {"1,3,3", "'binary:logitraw'", "0.5", "0", .due = {1.5F}},
    {"3,4,1", LOGISTIC, "[0E0,1E0]", "01", .due = {2.7182e-6F, 1}},
    {"3,0,5", "'count:poisson'", "0E0", "0", .due = {0}},
    {"1,0,2", LOGISTIC, "0.000000", "0", .refusal = "base_score"},
    {"2,1,4", LOGISTIC, "1E-8", "0", .refusal = "base_score"},
    /* Dropout's weights, and quantiles that cross. */
    {"3,3,0", SQUARED, "0", "00", .beside_model = "'weight_drop':[1,0.25],", .due = {1.5F}},
    {"3,3,0", QUANTILES, "[5,0]", "01", .due = {6, 2}},
    {"3,4,0", QUANTILES, "[5,0]", "01", .due = {2, 6}},
    /* The garbled names of é and 1 could be taken for codes. */
    {"3,1,3", SQUARED, "0", "0", .in_model = NAMES("0,1,2", "49,-61"), .refusal = "garble"},
};

START_TEST(the_writers_predictions_survive_loading_and_saving) {
    const release_case *own = &cases[_i];
    gbt_model *model;
    const gbt_status status = load(own, &model);
    ck_assert_msg(status == (own->refusal ? GBT_ERROR_MODEL : GBT_OK), "%s", gbt_last_error());
    if (own->refusal)
        ASSERT_CONTAINS(gbt_last_error(), own->refusal);
    for (int pass = 0; !own->refusal && pass < 2; pass++) {
        gbt_model_facts facts;
        float found[2];
        const gbt_arrays arrays = dense(&(float){0}, NULL, 1, 1);
        ASSERT_OK(gbt_model_describe(model, &facts));
        ck_assert_int_eq(facts.parallel_trees, own->parallel_trees ? own->parallel_trees : 1);
        ASSERT_OK(gbt_predict(model, NULL, &arrays.features, found, 2));
        for (int k = 0; k < (strchr(own->outputs, '1') ? 2 : 1); k++)
            ck_assert_float_eq_tol(found[k], own->due[k], 1e-3F * own->due[k] + 1e-30F);
        char *saved = take_json(model);
        ASSERT_OK(gbt_model_from_json(saved, (int64_t)strlen(saved), &model));
        free(saved);
    }
    gbt_model_free(model);
}
END_TEST

/* Of "öl" and "b": as 3.1 cuts them; as 3.4 does; and pieces that 3.4 saved again. */
START_TEST(garbled_names_leave_only_the_codes) {
    static const char *const documents[][2] = {{"3,1,3", NAMES("0,2,3", "-61,-74,108")},
                                               {"3,4,1", NAMES("0,3,4", "-61,-74,108,98")},
                                               {"3,4,1", NAMES("0,1,3", "-61,-74,108")}};
    gbt_model *model;
    gbt_dataset *rows;
    ASSERT_OK(
        load(&(release_case){documents[_i][0], SQUARED, "0", "0", .in_model = documents[_i][1]},
             &model));
    gbt_params *settings = params_from("header=0", NULL);
    write_text("names.csv", "b\n");
    ck_assert_int_eq(gbt_dataset_read_for("names.csv", settings, model, false, &rows),
                     _i == 1 ? GBT_OK : GBT_ERROR_DATA);
    if (_i != 1)
        ASSERT_CONTAINS(gbt_last_error(), "only by their codes");
    gbt_dataset_free(rows);
    gbt_params_free(settings);
    gbt_model_free(model);
}
END_TEST

START_TEST(a_type_that_1_5_ignored_makes_no_category) {
    gbt_model *model;
    ASSERT_OK(load(&(release_case){_i ? "1,6,0" : "1,5,2", SQUARED, "0", "0", .due = {1}}, &model));
    char *saved = take_json(model);
    ck_assert_int_eq(strstr(saved, "[\"c\"]") != NULL, _i);
    free(saved);
}
END_TEST

/* Before 3.1 a list of base scores reads as 0.5, and a count with words in it is an error. */
START_TEST(older_releases_read_the_base_score_or_refuse) {
    static const struct {
        const char *objective, *given, *written;
        bool refused;
    } saves[] = {{SQUARED, "[1,2]", "\"[1.0,2.0]\"", true},
                 {SQUARED, "[2,2]", "\"2.0\"", false},
                 {QUANTILES, "[2,2]", "\"2.0\"", true},
                 {LOGISTIC, "[1E-9,1E-9]", "\"1e-06\"", false}};
    gbt_model *model;
    ASSERT_OK(load(&(release_case){"3,4,1", saves[_i].objective, saves[_i].given, "01", .due = {0}},
                   &model));
    char *saved = take_json(model);
    ASSERT_CONTAINS(saved, saves[_i].written);
    ck_assert_int_eq(strstr(saved, "\"num_deleted\":\"0 (") != NULL, saves[_i].refused);
    free(saved);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_writers_predictions_survive_loading_and_saving, 0,
                        LENGTH(cases));
    tcase_add_loop_test(tests, garbled_names_leave_only_the_codes, 0, 3);
    tcase_add_loop_test(tests, a_type_that_1_5_ignored_makes_no_category, 0, 2);
    tcase_add_loop_test(tests, older_releases_read_the_base_score_or_refuse, 0, 4);
}
