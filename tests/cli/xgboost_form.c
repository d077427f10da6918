/* `gbt CONFIG`, and the keys of XGBoost's former command line. */
#include <stdio.h>
#include <sys/stat.h>

#include "cli/program.h"

/* Each round halves the error, which starts at 2. */
static void write_job(void) {
    write_data();
    write_text("old.conf", "booster = gbtree\nobjective = \"reg:linear\"\nbst:eta = 0.5\n"
                           "lambda = 0\nnum_round = 2\nsave_period = 0\nuse_buffer = 1\n"
                           "data = \"d.csv#train.cache\"\neval[train] = \"d.csv?format=csv\"\n"
                           "test:data = \"t.csv\"\n");
}

static void assert_predicts(const char *words, const char *expected) {
    char line[256];
    snprintf(line, sizeof line, "old.conf task=pred name_pred=stdout %s", words);
    gbt(0, line);
    ck_assert_str_eq(out, expected);
}

START_TEST(the_three_tasks_keep_their_names_and_log) {
    write_job();
    gbt(0, "old.conf verbosity=0");
    int length = 0;
    (void)sscanf(err, "[%*2[0-9]:%*2[0-9]:%*2[0-9]] %n", &length);
    ck_assert(length == 11 && count(err, "\n") == 2 && !exists("model.json"));
    ASSERT_CONTAINS(err, "] [1]\ttrain-rmse:0.50000000000000000\n");
    gbt(0, "old.conf task=pred model_in=0002.model data=d.csv");
    ck_assert(!out[0] && same_bytes("pred.txt", write_text("expected", "0.5\n")));
    write_text("map.txt", "0 size int\n");
    gbt(0, "old.conf task=dump model_in=0002.model name_fmap=map.txt");
    ck_assert(!out[0] && count_in_file("dump.txt", "booster[1]:\n0:[size<3] yes=1") == 1);
}
END_TEST

START_TEST(a_continued_model_counts_its_rounds_afresh) {
    write_job();
    gbt(0, "old.conf");
    shell(0, "echo 'model_in = 0002.model' >> old.conf && $GBT old.conf num_round=1");
    ASSERT_CONTAINS(err, "] [0]\ttrain-rmse:0.25");
    assert_predicts("model_in=0001.model", "0.25\n");
}
END_TEST

START_TEST(metrics_of_file_and_arguments_add_up) {
    write_job();
    shell(0, "echo 'eval_metric = mae' >> old.conf && $GBT old.conf eval_metric=rmse");
    ck_assert(count(err, "]\ttrain-mae:") == 2 && count(err, "\ttrain-rmse:") == 2);
}
END_TEST

START_TEST(save_period_saves_what_fewer_rounds_would) {
    write_job();
    ck_assert_int_eq(mkdir("m", 0777), 0);
    gbt(0, "old.conf rate_drop=0.5 num_round=5 save_period=2 model_dir=m");
    gbt(0, "old.conf rate_drop=0.5 num_round=4");
    shell(0, "ls m && cmp 0004.model m/0004.model");
    ck_assert_str_eq(out, "0002.model\n0004.model\n0005.model\n");
    gbt(0, "old.conf save_period=1 model_out=NONE");
    ck_assert(exists("0001.model") && exists("0002.model") && !exists("NONE"));
    gbt(0, "train old.conf model_in=m/0005.model save_period=2 model_dir=m/");
    ck_assert(same_bytes("m/0007.model", "m/model.json"));
    gbt(0, "predict old.conf model_dir=m");
}
END_TEST

START_TEST(predictions_take_margins_and_ranges) {
    write_job();
    gbt(0, "old.conf num_parallel_tree=2");
    assert_predicts("ntree_limit=3", "1\n");
    assert_predicts("ntree_limit=99", "0.5\n");
    assert_predicts("iteration_begin=1 iteration_end=2", "1.5\n");
    assert_predicts("ntree_limit=2 iteration_end=2", "0.5\n");
    ASSERT_CONTAINS(err, "ntree_limit=2 has no effect");
    gbt(2, "old.conf task=pred ntree_limit=1");
    write_text("d.csv", "y,a\n0,1\n1,2\n2,3\n");
    shell(0, "echo objective=multi:softprob >> old.conf && $GBT old.conf base_score=0 eta=0");
    assert_predicts("pred_margin=0", "0.33333334\n0.33333334\n0.33333334\n");
    assert_predicts("pred_margin=1", "0\n0\n0\n");
    gbt(0, "predict old.conf model_in=0002.model pred_margin=1");
    ck_assert_str_eq(out, "0,0,0\n");
}
END_TEST

static const char *const idle_spellings[] = {"tree_method=exact", "tree_method=approx",
                                             "updater=grow_colmaker,prune", "gpu_id=0",
                                             "device=cpu tree_method=gpu_hist"};

START_TEST(other_methods_train_the_same_model_and_say_so) {
    write_job();
    gbt(0, "old.conf model_out=plain");
    char line[256];
    snprintf(line, sizeof line, "old.conf %s", idle_spellings[_i]);
    gbt(0, line);
    ck_assert(same_bytes("plain", "0002.model") && count(err, " has no effect: ") == 2);
}
END_TEST

START_TEST(gpu_hist_never_falls_back) {
    write_job();
    shell(1, "CUDA_VISIBLE_DEVICES= $GBT old.conf tree_method=gpu_hist");
    ck_assert(count(err, "gbt: ") == 1 && !exists("0002.model"));
}
END_TEST

START_TEST(gpu_hist_takes_the_gpus_that_are_named) {
    write_job();
    shell(0, GBT_SIMULATED " old.conf tree_method=gpu_hist gpu_id=2 n_gpus=2 report=r");
    ck_assert_int_eq(count_in_file("r", "\"device\": \"cuda\", \"ranks\": 2"), 1);
    shell(0, GBT_SIMULATED " old.conf updater=grow_gpu_hist n_gpus=-1 report=r");
    ck_assert_int_eq(count_in_file("r", "\"device\": \"cuda\", \"ranks\": 4"), 1);
    shell(1, GBT_SIMULATED " old.conf tree_method=gpu_hist gpu_id=3 n_gpus=2");
    ASSERT_CONTAINS(err, "cuda:4");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_three_tasks_keep_their_names_and_log);
    tcase_add_test(tests, a_continued_model_counts_its_rounds_afresh);
    tcase_add_test(tests, metrics_of_file_and_arguments_add_up);
    tcase_add_test(tests, save_period_saves_what_fewer_rounds_would);
    tcase_add_test(tests, predictions_take_margins_and_ranges);
    tcase_add_loop_test(tests, other_methods_train_the_same_model_and_say_so, 0,
                        sizeof idle_spellings / sizeof *idle_spellings);
    tcase_add_test(tests, gpu_hist_never_falls_back);
    tcase_add_test(tests, gpu_hist_takes_the_gpus_that_are_named);
}
