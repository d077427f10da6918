/* eval, cv, importance, dump, export, bin and the outputs of predict. */
#include <stdio.h>
#include <unistd.h>

#include "cli/program.h"

START_TEST(eval_scores_the_rounds_that_predict_uses) {
    write_data();
    gbt(0, "train data=d.csv eta=0.5 lambda=0 num_round=2");
    gbt(0, "eval data=d.csv eval_metric=mae,rmse report=r.json");
    ck_assert_str_eq(out, "metric,value\nmae,0.5\nrmse,0.5\n");
    ck_assert_int_eq(count_in_file("r.json", "\"test\": { \"mae\": [ 0.5 ]"), 1);
    gbt(0, "eval data=d.csv iteration_end=1");
    ck_assert_str_eq(out, "metric,value\nrmse,1\n");
    gbt(2, "eval data=d.csv iteration_end=3");
    gbt(2, "eval");
    ASSERT_CONTAINS(err, "data=FILE");
}
END_TEST

START_TEST(cv_takes_the_config_of_a_training) {
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo", "demo"), 0);
    gbt(0, "cv demo/credit.conf nfold=3 eta=0.5 report=r.json checkpoint=saved");
    ck_assert(count(err, "cv saves no checkpoints") == 1 && !exists("saved"));
    ck_assert(count(err, "[0]\ttest-auc:0.") == 1 && count(err, "[99]") == 0);
    ck_assert(count(err, "on 3 folds\nbest_iteration ") == 1 && count(err, "+0.0") > 0);
    ASSERT_CONTAINS(err, "valid_fraction has no effect");
    ASSERT_CONTAINS(out, "set,metric,mean,deviation\ntest,auc,0.8");
    ck_assert_int_eq(count_in_file("r.json", "\"logloss\""), 2);
    ck_assert(count_in_file("r.json", "\"deviation\"") == 1 && access("model.json", F_OK) != 0);
    gbt(2, "cv demo/credit.conf model_in=m.json");
    write_data();
    gbt(1, "cv data=d.csv");
    ASSERT_CONTAINS(err, "nfold=5 needs as many rows");
}
END_TEST

START_TEST(importance_is_one_sorted_table) {
    write_text("d.csv", "y,\"a,b\",007,flat\n0,0,0,1\n2,0,1,1\n10,1,0,1\n12,1,1,1\n");
    gbt(0, "train data=d.csv header=1 lambda=0 num_round=1");
    gbt(0, "importance report=r.json");
    ck_assert_str_eq(out, "feature,weight,gain,cover,total_gain,total_cover\n"
                          "\"a,b\",1,100,4,100,4\n007,2,2,2,4,4\n");
    ck_assert_int_eq(count_in_file("r.json", "\"007\": { \"weight\": 2"), 1);
    gbt(0, "importance importance_type=weight");
    ASSERT_CONTAINS(out, "total_cover\n007,");
    gbt(2, "importance importance_type=gian");
    ASSERT_CONTAINS(err, "did you mean 'gain'? It takes weight, gain");
}
END_TEST

START_TEST(classes_are_printed_as_they_were_written) {
    write_text("d.csv", "y,a\n\"x,1\",1\n\"say \"\"y\"\"\",2\nz,3\n");
    gbt(0, _i ? "train data=d.csv objective=multi:softmax min_child_weight=0"
              : "train data=d.csv objective=multi:softprob min_child_weight=0");
    gbt(0, "predict data=d.csv output=class");
    ck_assert_str_eq(out, "\"x,1\"\n\"say \"\"y\"\"\"\nz\n");
}
END_TEST

START_TEST(an_objective_that_predicts_a_class_prints_its_label) {
    write_text("d.csv", _i ? "y,a\n-1,1\n+1,2\n+1,3\n" : "y,a\n3,1\n1,2\n10,3\n");
    gbt(0, _i ? "train d.csv objective=binary:hinge min_child_weight=0"
              : "train d.csv objective=multi:softmax min_child_weight=0");
    gbt(0, "predict d.csv");
    ck_assert_str_eq(out, _i ? "-1\n+1\n+1\n" : "3\n1\n10\n");
    gbt(0, "predict d.csv pred_margin=1");
    ck_assert_int_gt(count(out, "."), 0);
}
END_TEST

START_TEST(no_name_is_a_formula) {
    write_text("d.csv", "y,=1+2,\"@a,b\"\n=2+3,0,0\n-1,1,0\n-,0,1\n+A1,1,1\n");
    gbt(0, "train d.csv objective=multi:softprob min_child_weight=0 lambda=0");
    gbt(0, "predict d.csv output=class");
    ck_assert_str_eq(out, "'=2+3\n-1\n-\n'+A1\n");
    gbt(0, "predict d.csv output_header=1");
    ASSERT_CONTAINS(out, "'+A1,-,-1,'=2+3\n");
    gbt(0, "importance");
    ck_assert(count(out, "\n'=1+2,") == 1 && count(out, "\n\"'@a,b\",") == 1);
}
END_TEST

/* An escape, the same in UTF-8's second range and as a stray byte, and a change of direction and
 * back. */
#define CONTROLS "\033\xC2\x9B\x9B\xE2\x80\xAE\xE2\x80\xAC"
#define SPELT "\\x1b\\u009b\\x9b\\u202e\\u202c"

START_TEST(the_log_and_errors_spell_out_controls) {
    write_text("d" CONTROLS, "y,a\n0,0\n1,1\n");
    write_text("j.conf", "eta" CONTROLS "\n");
    static const struct {
        int status;
        const char *words;
    } calls[] = {
        {0, "train data=d" CONTROLS " eval[" CONTROLS "]=d" CONTROLS " model_out=m" CONTROLS},
        {0, "predict model_in=m" CONTROLS " data=d" CONTROLS " name_pred=p" CONTROLS},
        {1, "train data=none" CONTROLS},
        {2, "train j.conf"},
        {2, "x" CONTROLS}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        gbt(calls[i].status, calls[i].words);
        ASSERT_CONTAINS(err, SPELT);
        ck_assert_ptr_null(strpbrk(err, CONTROLS));
    }
}
END_TEST

START_TEST(an_advised_path_can_be_pasted) {
    static const char *const names[] = {"a b (1).json", "it's $5 \\*.json", "a\t'\\" CONTROLS "b"};
    write_data();
    gbt(0, "train d.csv");
    write_text("name", names[_i]);
    shell(0, "$GBT export \"$(cat name)\" 2>&1 | sed -n \"s|.*, say |$GBT export |p\" | bash");
    ck_assert(exists(names[_i]));
}
END_TEST

START_TEST(lists_of_columns_add_up) {
    write_text("d.csv", "y,a,b,c,d\n0,0,0,0,0\n1,1,1,1,1\n");
    write_text("j.conf", "data = d.csv\nignore_columns = a\ncategorical_columns = d\n");
    gbt(0, "train j.conf ignore_columns=b categorical_columns=c");
    ck_assert(count(err, " 2 features") == 1 && count(err, "columns: c, d\n") == 1);
    gbt(0, "train j.conf ignore_columns=b ignore_columns=c");
    ASSERT_CONTAINS(err, " 1 feature,");
    gbt(0, "train j.conf ignore_columns=NULL ignore_columns=c");
    ASSERT_CONTAINS(err, " 3 features");
}
END_TEST

START_TEST(a_limit_on_leaves_can_be_reached) {
    static const char *const same[][2] = {
        {"num_leaves=100", "max_leaves=100 max_depth=0 grow_policy=lossguide"},
        {"max_depth=-1 num_leaves=9", "max_leaves=9 max_depth=0 grow_policy=lossguide"},
        {"max_depth=3 num_leaves=100", "max_depth=3 grow_policy=lossguide max_leaves=100"},
        {"max_leaves=100", "max_leaves=100 max_depth=0"}};
    char line[128];
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo/credit.csv", "d.csv"), 0);
    for (int form = 0; form < 2; form++) {
        snprintf(line, sizeof line, "train d.csv label_column=Price num_round=1 model_out=%d %s",
                 form, same[_i][form]);
        gbt(0, line);
    }
    ck_assert(same_bytes("0", "1"));
    gbt(0, "dump model_in=0");
    ck_assert_int_eq(count(out, "leaf="), ((int[]){100, 9, 8, 100})[_i]);
}
END_TEST

START_TEST(an_init_file_has_base_margins) {
    write_text("d.csv", "y,a\n10,1\n20,1\n");
    write_text("d.csv.init", "10\n20\n");
    gbt(0, "train d.csv");
    gbt(0, "predict d.csv");
    ck_assert_str_eq(out, "10\n20\n");
    gbt(0, "predict data=d.csv*");
    ck_assert_str_eq(out, "10\n20\n");
    write_text("d.csv.base_margin", "0\n0\n");
    gbt(1, "train d.csv");
    ASSERT_CONTAINS(err, "keep only one");
}
END_TEST

START_TEST(every_output_has_a_line_for_each_row) {
    write_data();
    gbt(0, "train data=d.csv eta=0.5 lambda=0 num_round=2");
    gbt(0, "predict data=t.csv output=leaf");
    ck_assert_str_eq(out, "1,1\n");
    gbt(0, "predict data=t.csv output=shap");
    ck_assert_str_eq(out, "-1.5,2\n");
    gbt(0, "predict data=t.csv output=interactions iteration_end=1");
    ck_assert_str_eq(out, "-1,0,0,2\n");
    gbt(2, "predict data=t.csv output=class");
}
END_TEST

static const struct {
    const char *training, *output, *header;
} headers[] = {
    {"objective=binary:logistic label_column=two ignore_columns=y", "value", "prediction\n"},
    {"objective=multi:softprob ignore_columns=two", "value", "p,\"q,r\",s\n"},
    {"objective=multi:softmax ignore_columns=two", "margin", "p,\"q,r\",s\n"},
    {"objective=multi:softprob ignore_columns=two", "class", "class\n"},
    {"objective=multi:softprob ignore_columns=two", "leaf", "tree0,tree1,tree2\n"},
    {"objective=multi:softprob ignore_columns=two", "shap",
     "p:a,p:bias,\"q,r:a\",\"q,r:bias\",s:a,s:bias\n"},
    {"label_column=two ignore_columns=y", "interactions", "a*a,a*bias,bias*a,bias*bias\n"},
    {"label_column=two,a ignore_columns=", "value", "output0,output1\n"},
};

START_TEST(a_header_names_the_columns_and_changes_no_row) {
    write_text("d.csv", "y,two,a\np,0,1\n\"q,r\",1,2\ns,1,3\n");
    char line[256];
    snprintf(line, sizeof line,
             "$GBT train d.csv num_round=1 %s && $GBT predict d.csv output=%s > rows && "
             "$GBT predict d.csv output=%s output_header=1 > all && head -n 1 all && "
             "tail -n +2 all | cmp - rows",
             headers[_i].training, headers[_i].output, headers[_i].output);
    shell(0, line);
    ck_assert_str_eq(out, headers[_i].header);
}
END_TEST

START_TEST(wide_shap_values_are_pairs) {
    write_text("d.svm", "0 5:1 2000000:1\n4 5:1 2000000:2\n");
    gbt(0, "train data=d.svm eta=1 lambda=0 num_round=1");
    gbt(0, "predict data=d.svm output=shap");
    ck_assert_str_eq(out, "2000000:-2,2000001:2\n2000000:2,2000001:2\n");
    gbt(2, "predict data=d.svm output=shap output_header=1");
}
END_TEST

/* Nine rows of a million floats are more than one batch. */
START_TEST(a_large_output_keeps_its_rows_across_batches) {
    write_text("d.svm", "0 999998:1\n4 999998:2\n");
    write_text("t.svm", "0 999998:1\n0 999998:1\n0 999998:1\n0 999998:1\n0 999998:1\n"
                        "0 999998:1\n0 999998:1\n0 999998:1\n0 999998:2\n");
    gbt(0, "train data=d.svm eta=1 lambda=0 num_round=1");
    gbt(0, "predict data=t.svm output=shap");
    ck_assert(count(out, ",-2,2\n") == 8 && count(out, "\n") == 9);
    ck_assert_str_eq(strchr(out, '\0') - strlen(",2,2\n"), ",2,2\n");
}
END_TEST

START_TEST(dump_prints_to_standard_output) {
    write_data();
    gbt(0, "train data=d.csv eta=1 lambda=0 num_round=1");
    gbt(0, "dump");
    ck_assert_str_eq(out, "booster[0]:\n0:[a<3] yes=1,no=2,missing=2\n\t1:leaf=-2\n\t2:leaf=2\n");
    gbt(0, "dump dump_format=JSON dump_stats=yes name_dump=d.json");
    ck_assert(!out[0] && count_in_file("d.json", "\"gain\": 16,") == 1);
}
END_TEST

START_TEST(export_leaves_its_input_alone) {
    write_data();
    write_text("c.conf", "data = d.csv\nmodel_out = m.json\n");
    shell(0, "$GBT train c.conf && cp m.json before.json");
    gbt(0, "export c.conf");
    ck_assert(same_bytes("out.log", "m.json"));
    gbt(0, "export c.conf model_out=x.ubj model_out=m.ubj");
    gbt(0, "export c.conf model_in=m.ubj model_format=c");
    shell(0, "$GBT export c.conf model_out=m.c && $GBT export c.conf model_format=c | cmp - m.c");
    ck_assert(!same_bytes("m.ubj", "m.json") && count_in_file("m.c", "float") > 0);
    gbt(2, "export c.conf model_format=c model_out=./m.json");
    ASSERT_CONTAINS(err, "would overwrite m.json");
    gbt(0, "export model_in=m.ubj model_out=model.json");
    ck_assert(same_bytes("m.json", "before.json") && same_bytes("m.json", "model.json"));
    gbt(0, "export c.conf model_format=c model_out=stdout");
    write_text("e.conf", "model_in = m.json\nmodel_format = c\nmodel_out = e.txt\n");
    gbt(0, "export e.conf");
    ck_assert(same_bytes("e.txt", "m.c") && !exists("stdout"));
}
END_TEST

START_TEST(a_cache_trains_the_model_of_its_file) {
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo", "demo"), 0);
    gbt(0, "bin demo/credit.conf cache_out=c.bins report=r");
    ck_assert_int_eq(count_in_file("r", "\"rows\": 4454,"), 1);
    gbt(0, "train demo/credit.conf num_round=5");
    gbt(0, "train demo/credit.conf num_round=5 data=c.bins model_out=cached.json");
    ck_assert(same_bytes("model.json", "cached.json"));
    gbt(2, "bin demo/credit.conf");
    ASSERT_CONTAINS(err, "cache_out=FILE");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cache_trains_the_model_of_its_file);
    tcase_add_test(tests, dump_prints_to_standard_output);
    tcase_add_test(tests, export_leaves_its_input_alone);
    tcase_add_test(tests, eval_scores_the_rounds_that_predict_uses);
    tcase_add_test(tests, cv_takes_the_config_of_a_training);
    tcase_add_test(tests, importance_is_one_sorted_table);
    tcase_add_loop_test(tests, classes_are_printed_as_they_were_written, 0, 2);
    tcase_add_loop_test(tests, an_objective_that_predicts_a_class_prints_its_label, 0, 2);
    tcase_add_test(tests, no_name_is_a_formula);
    tcase_add_test(tests, the_log_and_errors_spell_out_controls);
    tcase_add_loop_test(tests, an_advised_path_can_be_pasted, 0, 3);
    tcase_add_test(tests, lists_of_columns_add_up);
    tcase_add_loop_test(tests, a_limit_on_leaves_can_be_reached, 0, 4);
    tcase_add_test(tests, an_init_file_has_base_margins);
    tcase_add_test(tests, every_output_has_a_line_for_each_row);
    tcase_add_loop_test(tests, a_header_names_the_columns_and_changes_no_row, 0,
                        sizeof headers / sizeof *headers);
    tcase_add_test(tests, wide_shap_values_are_pairs);
    tcase_add_test(tests, a_large_output_keeps_its_rows_across_batches);
}
