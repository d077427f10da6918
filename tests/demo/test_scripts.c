/* The demos for the command line, run as demo/README.md says. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/program.h"

static void link_demos(void) {
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo", "demo"), 0);
}

/* From the output of `gbt eval`. */
static double score_of(const char *metric) {
    ASSERT_CONTAINS(out, metric);
    return strtod(strstr(out, metric) + strlen(metric) + 1, NULL);
}

START_TEST(the_credit_model_stops_early) {
    gbt(0, "train demo/credit.conf");
    ck_assert_int_eq(count_in_file("model.json", "best_iteration"), 1);
    ck_assert_int_lt(count(err, "valid-logloss"), 400);
    gbt(0, "eval demo/credit.conf");
    ck_assert_double_gt(score_of("auc"), 0.85);
}
END_TEST

START_TEST(the_ranking_model_beats_the_order_of_the_file) {
    gbt(0, "train demo/ranking.conf eta=0");
    gbt(0, "eval demo/ranking.conf");
    const double untrained = score_of("ndcg@5");
    gbt(0, "train demo/ranking.conf");
    gbt(0, "eval demo/ranking.conf");
    ck_assert_double_gt(score_of("ndcg@5"), untrained + 0.3);
    gbt(0, "predict demo/ranking.conf");
    ck_assert_int_eq(count(out, "\n"), count_in_file("demo/search.csv", "\n") - 1);
}
END_TEST

START_TEST(the_batch_job_scores_and_predicts) {
    shell(0, "demo/batch_job.sh");
    ck_assert_double_gt(score_of("auc"), 0.85);
    ck_assert_int_eq(count_in_file("words.predictions", "\n"), 200);
    shell(1, "rm words.* && demo/batch_job.sh demo/words.train.svm absent.svm");
    ck_assert(!exists("words.predictions"));
}
END_TEST

START_TEST(all_gpus_give_the_cpus_model) {
    shell(0, "GBT='" GBT_SIMULATED "' demo/all_gpus.sh num_round=2");
    ASSERT_CONTAINS(out, "the same bytes");
    ck_assert(same_bytes("gpus.json", "cpu.json"));
}
END_TEST

#ifdef MPIRUN
START_TEST(two_processes_give_the_model_of_one) {
    write_text("mpirun", "#!/bin/sh\nexec " MPIRUN " \"$@\"\n");
    shell(0, "chmod +x mpirun && PATH=.:$PATH demo/mpi.sh num_round=5");
    ASSERT_CONTAINS(out, "the same bytes");
    ck_assert(same_bytes("two.json", "one.json"));
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, link_demos, NULL);
    tcase_add_test(tests, the_credit_model_stops_early);
    tcase_add_test(tests, the_ranking_model_beats_the_order_of_the_file);
    tcase_add_test(tests, the_batch_job_scores_and_predicts);
    tcase_add_test(tests, all_gpus_give_the_cpus_model);
#ifdef MPIRUN
    tcase_add_test(tests, two_processes_give_the_model_of_one);
#endif
}
