/* gbt tune. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/program.h"

static void write_job(void) {
    write_text("c.conf", "data = " SOURCE_FOLDER "/demo/credit.csv\nobjective = binary:logistic\n"
                         "nfold = 3\nnum_round = 4\neval_train = 1\n");
}

START_TEST(each_row_has_the_score_of_cv) {
    write_job();
    gbt(0, "cv c.conf max_depth=3 eta=0.1");
    char row[128];
    const char *score = strstr(out, "test,logloss,") + strlen("test,logloss,");
    snprintf(row, sizeof row, "\n3,0.1,4,%.*s\n3,0.5,4,", (int)strcspn(score, "\n"), score);
    shell(0, "$GBT tune c.conf 'max_depth=1, 3' eta=0.1,0.5");
    ASSERT_CONTAINS(out, "max_depth,eta,num_round,logloss,deviation\n1,0.1,4,");
    ASSERT_CONTAINS(out, row);
    ck_assert(count(out, "\n") == 5 && !exists("model.json"));
    ASSERT_CONTAINS(err, "the best: max_depth=3 eta=0.5 num_round=4\n");
}
END_TEST

START_TEST(the_watched_metric_decides_in_its_direction) {
    write_job();
    gbt(0, "tune c.conf max_depth=1,4,2 eval_metric=logloss,auc");
    ck_assert(count(out, "num_round,auc,") == 1 && count(err, "the best: max_depth=4 ") == 1);
    gbt(0, "tune c.conf num_round=1,99,2 eta=1 eval_metric=logloss,auc early_stopping_rounds=1 "
           "early_stopping_metric=logloss report=r");
    ck_assert(strncmp(out, "num_round,logloss,deviation\n1,", 30) == 0 && !count(out, "\n99,"));
    ck_assert_int_eq(count_in_file("r", "\"best_iteration\""), 1);
}
END_TEST

START_TEST(a_key_of_the_loss_is_tuned_by_a_metric_that_it_leaves_alone) {
    write_text("d.csv", "y,a\n4,1\n4,1\n");
    gbt(0, "tune d.csv nfold=2 objective=reg:tweedie tweedie_variance_power=1.1,1.9 base_score=4 "
           "num_round=1 eta=0 eval_metric=tweedie-nloglik,tweedie-nloglik@1.5");
    ASSERT_CONTAINS(out, "tweedie-nloglik@1.5,deviation\n1.1,1,8,0\n1.9,1,8,0\n");
}
END_TEST

static const struct {
    const char *words, *message;
} refusals[] = {
    {"tune absent.csv", "as in max_depth=4,6,8"},
    {"tune absent.csv monotone_constraints=1,0", "nothing to tune"},
    {"tune absent.csv max_depth=2,deep", "max_depth can't be 'deep'"},
    {"tune absent.csv max_depth=2,", "max_depth can't be ''"},
    {"tune absent.csv objective=reg:gamma,reg:tweedie", "one objective"},
    {"tune absent.csv huber_slope=1,2", "huber_slope changes the metric"},
    {"tune absent.csv huber_slope=1,2 eval_metric=mae,mphe", "huber_slope changes the metric"},
    {"tune absent.csv tweedie_variance_power=1.1,1.9", "eval_metric=tweedie-nloglik@1.5"},
    {"tune absent.csv tweedie_variance_power=1.1,1.9 eval_metric=tweedie-nloglik,mae "
     "early_stopping_metric=tweedie-nloglik",
     "changes the metric"},
    {"tune absent.csv ndcg_exp_gain=0,1 eval_metric=ndcg@5", "changes the metric"},
    {"tune absent.csv lambdarank_num_pair_per_sample=4,8", "eval_metric=ndcg@10"},
    {"tune absent.csv lambdarank_pair_method=topk,mean", "eval_metric=ndcg@10"},
    {"tune absent.csv eta=1,2 nfold=2,3", "nfold can't be '2,3'"},
    {"tune c.conf eta=1,2 num_round=0", "no score to compare"},
    {"train c.conf eta=0,1", "eta can't be '0,1'"},
};

START_TEST(a_bad_list_is_refused) {
    write_job();
    gbt(2, refusals[_i].words);
    ASSERT_CONTAINS(err, refusals[_i].message);
    ck_assert_str_eq(out, "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_row_has_the_score_of_cv);
    tcase_add_test(tests, the_watched_metric_decides_in_its_direction);
    tcase_add_test(tests, a_key_of_the_loss_is_tuned_by_a_metric_that_it_leaves_alone);
    tcase_add_loop_test(tests, a_bad_list_is_refused, 0, sizeof refusals / sizeof *refusals);
}
