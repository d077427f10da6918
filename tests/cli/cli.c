/* The gbt program, driven as a user would. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/program.h"

START_TEST(the_demo_stops_early_and_serves_its_model) {
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo", "demo"), 0);
    gbt(0, "train demo/credit.conf");
    ck_assert(count(err, "[0]\tvalid-auc:0.") == 1 && count(err, "[499]") == 0 && !out[0]);
    ASSERT_CONTAINS(err, " rounds of binary:logistic on 3563 rows (891 held out)\nbest_iteration ");
    ck_assert(count(err, ", valid-logloss 0.4") == 1 && count(err, "ran out") == 0);
    ASSERT_CONTAINS(err, "\nsaved to model.json\n");
    gbt(0, "predict demo/credit.conf");
    ck_assert_int_eq(count(out, "\n"), 4454);
}
END_TEST

START_TEST(the_summary_says_when_more_rounds_may_help_and_when_none_did) {
    write_data();
    gbt(0, "train d.csv eval[t]=t.csv eta=0.5 lambda=0 num_round=2 early_stopping_rounds=1");
    ASSERT_CONTAINS(err, "best_iteration 1: t-rmse 0.5; the rounds ran out");
    gbt(0, "train d.csv eval[t]=t.csv eta=0 model_in=model.json early_stopping_rounds=1");
    ASSERT_CONTAINS(err, "best_iteration 1: 0.5, which no new round beat\n");
}
END_TEST

/* Each makes the rows of d.csv, and names them. */
static const char *const bare_rows[] = {
    "$GBT train d.csv",
    "cp d.csv rows.txt && $GBT train rows.txt",
    "sed 's/$/,b=1/' d.csv > rows && $GBT train rows ignore_columns=2",
    "sed '1d; s/,/ 0:/; s/$/ # id = 1/' d.csv > rows && $GBT train rows",
    "gzip < d.csv > rows && $GBT train rows",
    "$GBT bin d.csv cache_out=rows && $GBT train rows",
    "mkdir rows && cp d.csv rows && $GBT train rows",
    "$GBT train 'd.c*'",
    "$GBT train - < d.csv",
    "printf '# a, b\\ndata = t.csv\\nmonotone_constraints = 0:1' > job && $GBT train d.csv job",
};

START_TEST(a_bare_file_is_the_data_or_the_model) {
    write_data();
    shell(0, bare_rows[_i]);
    ASSERT_CONTAINS(err, "on 4 rows");
    shell(0, "$GBT export model_format=ubj > m && $GBT predict data=d.csv > p && rm model.json");
    gbt(0, "predict d.csv m");
    ck_assert(same_bytes("out.log", "p") && count(out, "\n") == 4);
}
END_TEST

START_TEST(the_config_grammar_is_xgboosts) {
    write_data();
    write_text("c.conf", "\xef\xbb\xbf# a comment\r\n"
                         "  data = 'd.csv?format=csv'  # why\r"
                         "model_out=\"a #\\b.json\"\n\n"
                         "num_round = 9\nnum_round\t= 2\n"
                         "eval[x] = absent.csv\neval[x] = NULL\neval[y] = t.csv\n"
                         "silent = 0\nsilent = 1\n"
                         "\xc2\xa0"
                         "eta\xc2\xa0=\xc2\xa0 1 \xc2\xa0# no-break spaces\n"
                         "eval_metric = mae\neval_metric = rmse");
    gbt(0, "train c.conf");
    ck_assert_int_eq(access("a #\\b.json", F_OK), 0);
    ck_assert(count(err, "]\ty-mae:") == 2 && count(err, "\ty-rmse:") == 2);
    ck_assert_int_eq(count(err, "silent"), 1);
    gbt(0, "train eval_metric=rmse c.conf");
    ck_assert(count(err, "mae") == 0 && count(err, "]\ty-rmse:") == 2);
}
END_TEST

START_TEST(arguments_override_aliases_in_the_file) {
    write_data();
    write_text("c.conf", "data = d.csv\nlearning_rate = 0.1\nlambda = 5\nsubsample = 0.5\n");
    gbt(0, "train c.conf --eta 1 --reg_lambda=0 num_round=1 subsample=1 verbosity=0");
    ck_assert_str_eq(err, "");
    gbt(0, "predict data=d.csv");
    ck_assert_str_eq(out, "0\n0\n4\n4\n");
}
END_TEST

START_TEST(one_config_serves_both_commands) {
    write_data();
    write_text("c.conf", "data = d.csv\ntest:data = t.csv\nmodel_out = m.json\n");
    gbt(0, "train c.conf");
    gbt(0, "predict c.conf");
    ck_assert_int_eq(count(out, "\n"), 1);
    gbt(0, "predict c.conf data=d.csv name_pred=p.txt");
    ck_assert(count_in_file("p.txt", "\n") == 4 && !out[0]);
    gbt(0, "train c.conf model_in=m.json num_round=1");
    ASSERT_CONTAINS(err, "[10]");
    ck_assert_int_eq(count_in_file("m.json", "\"num_trees\":\"11\""), 1);
}
END_TEST

START_TEST(the_report_has_a_best_round_only_with_early_stopping) {
    write_data();
    gbt(0, "train data=d.csv eval[a\"b]=t.csv eta=1 lambda=0 early_stopping_rounds=1 report=r");
    ck_assert_int_eq(count_in_file("r", "{ \"rows\": 4, \"features\": 1, \"device\": \"cpu\", "
                                        "\"ranks\": 1, \"rounds\": 2, \"best_iteration\": 0, "
                                        "\"best_score\": 0.0, \"history\": { \"a\\\"b\": { "
                                        "\"rmse\": [ 0.0, 0.0 ] } }, \"seconds\": { \"read\": "),
                     1);
    gbt(0, "train data=d.csv workers=2 report=r");
    ck_assert(count_in_file("r", "best_") == 0 && count_in_file("r", "\"ranks\": 2") == 1);
}
END_TEST

static const struct {
    int status;
    const char *config, *words, *message;
} refusals[] = {
    {2, "", "", "gbt help"},
    {2, "", "trian", "did you mean 'train'? The commands are train, predict"},
    {2, "", "absent.conf", "neither a command nor a config file; the commands are"},
    {2, "", "data=d.csv", "gbt train data=d.csv"},
    {2, "", "train task=pred", "contradicts"},
    {2, "task = perd", "c.conf", "c.conf:1: task can't be 'perd'; did you mean 'pred'"},
    {2, "data = d.csv", "c.conf task=pred", "test:data=FILE"},
    {2, "save_period = -1", "c.conf", "c.conf:1: save_period"},
    {2, "updater = refresh", "c.conf", "c.conf:1: updater"},
    {2,
     "\xff\xfe"
     "d",
     "c.conf", "UTF-16"},
    {2, "", "export model_format=ubjson", "takes json, ubj, treelite"},
    {2, "", "dump model_out=NONE", "add model_in=FILE"},
    {2, "", "train data=- eval[v]=-?format=csv", "data and eval[v] both read standard input"},
    {1, "", "train data=absent.csv save_period=1 model_out=m model_dir=no", "can't write no/"},
    {2, "", "train", "data=FILE"},
    {2, "", "predict", "data=FILE"},
    {2, "", "train absent.conf", "absent.conf"},
    {2, "", "d.csv", "gbt train d.csv"},
    {2, "eta 0.1", "train c.conf", "c.conf:1: 'eta 0.1' is not key = value"},
    {2, "", "train d.csv t.csv", "the data file is d.csv already; give shards as"},
    {2, "", "train d.csv data=t.csv", "the data file is t.csv already"},
    {2, "", "train c.conf c.conf", "the config file is c.conf already"},
    {2, "", "train d.csv model.json", "it seems to be a model"},
    {2, "", "dump d.csv", "it seems to be a data file"},
    {2, "", "export m.c", "model_out=m.c"},
    {2, "", "train d.csv n_estimators=5", "did you mean 'num_round'"},
    {2, "", "train d.csv objective=lambdarank", "did you mean 'rank:ndcg'"},
    {2, "", "train d.csv eval_metric=multi_error", "did you mean 'merror'"},
    {1, "", "train absent.csv", "absent.csv"},
    {2, "", "train c.conf more", "stray word 'more'"},
    {2, "", "train eta 0.1", "eta=VALUE"},
    {2, "", "train data=d.csv --eta", "eta=VALUE"},
    {2, "", "train data=", "data is empty"},
    {2, "", "train eval[]=t.csv", "eval[NAME]"},
    {2, "", "help max_dept", "max_depth"},
    {2, "\r\nmodel_ot = m", "train c.conf",
     "c.conf:2: unknown key 'model_ot'; did you mean 'model_out'"},
    {2, "eta = 1\neta = fast", "train c.conf", "c.conf:2: eta can't be 'fast'"},
    {2, "eval_metric = rsme\neval_metric = mae", "train c.conf", "c.conf:1: eval_metric"},
    {2, "verbosity = 9", "train c.conf", "c.conf:1: verbosity"},
    {2, "data = \"d.csv", "train c.conf", "c.conf:1: the quote"},
    {2, "data = 'd' .csv", "train c.conf", "c.conf:1: stray"},
    {2,
     "data = \xe2\x80\x9c"
     "d.csv\xe2\x80\x9d",
     "train c.conf", "c.conf:1: the value has curly"},
    {2, "top_k = 5", "train c.conf data=d.csv", "doesn't implement"},
    {2, "model_in = m", "train c.conf data=d.csv", "c.conf:1: train continues"},
    {2, "", "train data=d.csv?format=csv model_out=./d.csv", "would overwrite"},
    {2, "", "train data=t.csv eval[v]=d.csv report=d.csv", "would overwrite"},
    {2, "", "train c.conf data=d.csv model_out=c.conf", "the config file"},
    {2, "", "train data=d.csv report=./model.json", "would overwrite"},
    {2, "", "predict data=d.csv name_pred=d.csv", "would overwrite"},
    {1, "", "train data=absent.csv model_out=absent/m.json", "can't write absent/m.json"},
    {1, "", "train data=absent.csv", "absent.csv"},
    {1, "", "predict data=d.csv", "model.json"},
    {1, "", "predict data=d.csv model_in=t.csv", "t.csv"},
};

START_TEST(a_refusal_explains_and_loses_nothing) {
    write_data();
    write_text("c.conf", refusals[_i].config);
    gbt(refusals[_i].status, refusals[_i].words);
    ASSERT_CONTAINS(err, refusals[_i].message);
    ck_assert(!out[0] && access("model.json", F_OK) != 0 && count_in_file("d.csv", "4,4\n") == 1);
}
END_TEST

START_TEST(a_config_has_limits) {
    shell(0, "yes 'seed = 1' | head -n 9999 > c.conf");
    gbt(2, "train c.conf");
    ASSERT_CONTAINS(err, "add data=FILE");
    gbt(2, "train c.conf seed=2 seed=3");
    ASSERT_CONTAINS(err, "at most 10000 keys");
    shell(2, "head -c 16777216 /dev/zero | tr '\\0' '#' | $GBT train /dev/stdin");
    ASSERT_CONTAINS(err, "add data=FILE");
    shell(2, "yes '#' | $GBT train /dev/stdin");
    ASSERT_CONTAINS(err, "at most 16 MiB");
}
END_TEST

START_TEST(a_missing_gpu_is_found_before_any_data_is_read) {
    gbt(1, "train data=absent.csv device=cuda:999");
    ck_assert(count(err, "gbt: ") == 1 && count(err, "absent.csv") == 0);
}
END_TEST

START_TEST(help_explains_commands_and_keys) {
    gbt(0, "--version");
    ck_assert_int_eq(strncmp(out, "gbt ", 4), 0);
    gbt(0, "--help");
    ASSERT_CONTAINS(out, "doctor");
    gbt(0, "train --help");
    ASSERT_CONTAINS(out, "early_stopping_rounds");
    gbt(0, "help learning_rate");
    ASSERT_CONTAINS(out, "default: 0.3");
    gbt(0, "help objective");
    ASSERT_CONTAINS(out, "probability of each");
    gbt(0, "help ndcg@5");
    ASSERT_CONTAINS(out, "eval_metric=ndcg: ");
    gbt(0, "help shap");
    ck_assert_int_eq(strncmp(out, "output: ", 8), 0);
    shell(0, "for topic in '' train predict tune objective eval_metric data tree_method; do "
             "$GBT help $topic; done | { ! grep '.\\{81\\}'; }");
}
END_TEST

START_TEST(the_reference_page_is_current) {
    gbt(0, "help parameters");
    char *page = read_text(SOURCE_FOLDER "/docs/reference/parameters.md", NULL);
    ck_assert_msg(strcmp(out, page) == 0, "run `make docs`");
    free(page);
}
END_TEST

START_TEST(the_doctor_passes_a_machine_without_gpus) {
    ck_assert_int_eq(setenv("CUDA_VISIBLE_DEVICES", "", 1), 0);
    gbt(0, "doctor");
    ck_assert(count(out, "cpu_level=avx2: ") == 1 && count(out, "no usable GPU") >= 1);
    ck_assert_int_eq(count(out, "FAILED"), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_demo_stops_early_and_serves_its_model);
    tcase_add_test(tests, the_summary_says_when_more_rounds_may_help_and_when_none_did);
    tcase_add_loop_test(tests, a_bare_file_is_the_data_or_the_model, 0,
                        sizeof bare_rows / sizeof *bare_rows);
    tcase_add_test(tests, the_config_grammar_is_xgboosts);
    tcase_add_test(tests, arguments_override_aliases_in_the_file);
    tcase_add_test(tests, one_config_serves_both_commands);
    tcase_add_test(tests, the_report_has_a_best_round_only_with_early_stopping);
    tcase_add_loop_test(tests, a_refusal_explains_and_loses_nothing, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_config_has_limits);
    tcase_add_test(tests, a_missing_gpu_is_found_before_any_data_is_read);
    tcase_add_test(tests, help_explains_commands_and_keys);
    tcase_add_test(tests, the_reference_page_is_current);
    tcase_add_test(tests, the_doctor_passes_a_machine_without_gpus);
}
