/* A log, a save or a round that fails costs no finished work. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/program.h"

/* Makes descriptor 9 a pipe whose reader is gone. */
static void break_a_pipe(void) {
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[1], 9) == 9 && close(ends[0]) == 0);
    signal(SIGPIPE, SIG_DFL);
}

static const char *const writers[] = {"train d.csv eval_train=1 model_out=result",
                                      "cv d.csv nfold=2 > result",
                                      "tune d.csv nfold=2 max_depth=1,2 > result",
                                      "predict d.csv name_pred=result",
                                      "bin d.csv cache_out=result",
                                      "dump name_dump=result"};

START_TEST(a_log_that_is_broken_closed_or_full_changes_nothing) {
    static const char *const logs[] = {"2>&9", "2>&-", "2>&- <&-", "2> /dev/full"};
    write_data();
    break_a_pipe();
    gbt(0, "train d.csv");
    char line[256];
    snprintf(line, sizeof line, "$GBT %s && mv result expected", writers[_i]);
    shell(0, line);
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        snprintf(line, sizeof line, "$GBT %s %s", writers[_i], logs[i]);
        shell(0, line);
        ck_assert(same_bytes("result", "expected") && remove("result") == 0);
    }
}
END_TEST

START_TEST(results_for_a_closed_output_are_an_error) {
    write_data();
    shell(1, "$GBT train d.csv && $GBT predict d.csv >&-");
    ASSERT_CONTAINS(err, "Bad file descriptor");
}
END_TEST

START_TEST(training_outlasts_a_snapshot_that_fails) {
    write_data();
    ck_assert_int_eq(symlink("/dev/full", "0002.model"), 0);
    gbt(1, "train d.csv num_round=5 save_period=2");
    ASSERT_CONTAINS(err, "gbt: training is complete, but a model of save_period is missing");
    gbt(0, "train d.csv num_round=5 model_out=plain.json");
    ck_assert(exists("0004.model") && same_bytes("model.json", "plain.json"));
}
END_TEST

START_TEST(training_outlasts_checkpoints_that_fail) {
    write_data();
    write_text("model.json.checkpoints", "mine");
    gbt(0, "train d.csv checkpoint_seconds=0");
    ASSERT_CONTAINS(err, "there is no checkpoint of round 1");
    ck_assert(exists("model.json") && count_in_file("model.json.checkpoints", "mine") == 1);
}
END_TEST

/* The gradients grow a million times a round, until they overflow in the sixth. */
START_TEST(an_error_in_a_late_round_keeps_the_earlier_ones) {
    write_text("d.csv", "y,a,w\n0,1,1e10\n0,2,1e10\n4,3,1e10\n4,4,1e10\n");
    write_text("c.conf", "data = d.csv\nweight_column = w\neta = 1e6\nnfold = 2\n");
    gbt(1, _i ? "train c.conf workers=2" : "train c.conf");
    ASSERT_CONTAINS(err, "lower eta; the model of 5 rounds is in model.interrupted.json");
    gbt(0, "train c.conf num_round=5");
    ck_assert(same_bytes("model.json", "model.interrupted.json"));
    shell(0, "$GBT cv c.conf num_round=5 > five && ! $GBT cv c.conf > all && cmp five all");
    ASSERT_CONTAINS(err, "the printed scores are those after 5 rounds");
}
END_TEST

START_TEST(a_model_that_cannot_be_saved_goes_elsewhere) {
    write_data();
    break_a_pipe();
    gbt(0, "train d.csv model_out=plain.json");
    shell(1, "mkdir o && ln -s /dev/full o/m.json && $GBT train d.csv model_out=o/m.json");
    ASSERT_CONTAINS(err, "No space left on device; the model is in o/m.rescued.json instead");
    ck_assert(same_bytes("o/m.rescued.json", "plain.json"));
    shell(1, "$GBT train d.csv model_out=- >&9");
    ck_assert(same_bytes("model.rescued.json", "plain.json"));
}
END_TEST

/* The rows come through a pipe, which is opened only after the outputs are checked. */
START_TEST(so_does_one_whose_folders_are_gone) {
    write_data();
    gbt(0, "train d.csv model_out=plain.json");
    shell(1, "top=$PWD; mkdir home work && mkfifo rows && cd work || exit 9\n"
             "(exec > $top/rows; rmdir $top/work; cat $top/d.csv) &\n"
             "HOME=$top/home $GBT train data=$top/rows");
    ASSERT_CONTAINS(err, "/home/model.rescued.json instead");
    struct stat file;
    ck_assert(stat("home/model.rescued.json", &file) == 0 && (file.st_mode & 077) == 0);
    ck_assert(same_bytes("home/model.rescued.json", "plain.json"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_log_that_is_broken_closed_or_full_changes_nothing, 0,
                        sizeof writers / sizeof *writers);
    tcase_add_test(tests, results_for_a_closed_output_are_an_error);
    tcase_add_test(tests, training_outlasts_a_snapshot_that_fails);
    tcase_add_test(tests, training_outlasts_checkpoints_that_fail);
    tcase_add_loop_test(tests, an_error_in_a_late_round_keeps_the_earlier_ones, 0, 2);
    tcase_add_test(tests, a_model_that_cannot_be_saved_goes_elsewhere);
    tcase_add_test(tests, so_does_one_whose_folders_are_gone);
}
