/* Signals in the middle of training. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/program.h"

/* Starts six rounds that can't get past the fourth, whose model goes to a pipe without a reader. */
static pid_t start_and_hold(const char *words) {
    write_data();
    write_text("c.conf", "data = d.csv\nnum_round = 6\neval_train = 1\nsave_period = 4\n");
    unlink("0004.model");
    ck_assert_int_eq(mkfifo("0004.model", 0600), 0);
    char line[256];
    snprintf(line, sizeof line, "exec $GBT train c.conf %s", words);
    const pid_t child = start(line);
    await_log(child, "[3]");
    return child;
}

static int signal_and_finish(pid_t child, int number) {
    ck_assert_int_eq(kill(child, number), 0);
    const int reader = open("0004.model", O_RDONLY | O_NONBLOCK), status = finish(child);
    close(reader);
    unlink("0004.model");
    return status;
}

START_TEST(an_interrupt_saves_the_rounds_so_far_and_overwrites_nothing) {
    write_text("model.json", "old");
    write_text("model.interrupted.json", "older");
    ck_assert_int_eq(signal_and_finish(start_and_hold(""), SIGINT), 130);
    ASSERT_CONTAINS(err, "is in model.interrupted-2.json; model_in= continues it");
    ck_assert(count_in_file("model.json", "old") == 1 && count(err, "[5]") == 0);
    ck_assert_int_eq(count_in_file("model.interrupted.json", "older"), 1);
    gbt(0, count(err, "[4]") ? "train data=d.csv num_round=5" : "train data=d.csv num_round=4");
    ck_assert(same_bytes("model.json", "model.interrupted-2.json"));
}
END_TEST

START_TEST(an_interrupt_that_ends_the_logs_reader_still_saves) {
    write_data();
    ck_assert(mkfifo("0004.model", 0600) == 0 && mkfifo("pipe", 0600) == 0);
    const pid_t child = start("exec $GBT train d.csv num_round=6 save_period=4 2> pipe");
    FILE *reader = fopen("pipe", "r");
    for (char line[256] = ""; strcmp(line, "[3]\n") != 0;)
        ck_assert_ptr_nonnull(fgets(line, sizeof line, reader));
    fclose(reader);
    ck_assert_int_eq(signal_and_finish(child, SIGINT), 130);
    ck_assert(exists("model.interrupted.json"));
}
END_TEST

static void assert_has_four_rounds(const char *path) {
    gbt(0, "train c.conf num_round=4 save_period=0 model_out=four.json");
    ck_assert(same_bytes(path, "four.json"));
}

START_TEST(a_second_interrupt_does_not_wait_for_the_round) {
    const pid_t child = start_and_hold("");
    ck_assert_int_eq(kill(child, SIGINT), 0);
    await_log(child, "Ctrl-C again ends at once");
    ck_assert_int_eq(kill(child, SIGINT), 0);
    ck_assert_int_eq(finish(child), -SIGINT);
    assert_has_four_rounds("model.interrupted.json");
}
END_TEST

static const int stop_signals[] = {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

START_TEST(other_signals_keep_the_rounds_and_end_it_at_once) {
    signal(stop_signals[_i], SIG_DFL);
    const pid_t child = start_and_hold(_i % 2 ? "workers=2" : "");
    ck_assert_int_eq(kill(child, stop_signals[_i]), 0);
    ck_assert_int_eq(finish(child), 128 + stop_signals[_i]);
    ASSERT_CONTAINS(err, "the model of 4 rounds is in model.interrupted.json");
    ck_assert(!exists("model.json"));
    assert_has_four_rounds("model.interrupted.json");
}
END_TEST

START_TEST(the_rounds_are_safe_before_the_checkpoint_is) {
    const pid_t child = start_and_hold("checkpoint=saved model_out=m.json");
    ck_assert_int_eq(kill(child, SIGTERM), 0);
    await_log(child, "finishing the round");
    ck_assert_int_eq(signal_and_finish(child, SIGKILL), -SIGKILL);
    assert_has_four_rounds("m.interrupted.json");
}
END_TEST

START_TEST(nohup_is_respected) {
    signal(SIGHUP, SIG_IGN);
    ck_assert_int_eq(signal_and_finish(start_and_hold(""), SIGHUP), 0);
    ck_assert(exists("model.json") && !exists("model.interrupted.json"));
}
END_TEST

START_TEST(a_killed_training_resumes_unasked_and_then_tidies_up) {
    ck_assert_int_eq(signal_and_finish(start_and_hold("checkpoint_seconds=0"), SIGKILL), -SIGKILL);
    ck_assert(!exists("model.json"));
    gbt(0, "train c.conf eta=0.9");
    ck_assert(count(err, "are of other data or parameters") == 1 && count(err, "resuming") == 0);
    gbt(1, "train c.conf model_out=/dev/full");
    ASSERT_CONTAINS(err, "resuming from model.json.checkpoints/");
    gbt(0, "train c.conf");
    ASSERT_CONTAINS(err, "resuming from model.json.checkpoints/");
    ck_assert(!exists("model.json.checkpoints"));
    gbt(0, "train c.conf model_out=unbroken.json");
    ck_assert(same_bytes("model.json", "unbroken.json"));
}
END_TEST

START_TEST(cv_prints_the_scores_so_far) {
    write_data();
    const pid_t child = start("exec $GBT cv d.csv nfold=2 num_round=999999999");
    await_log(child, "[3]");
    ck_assert_int_eq(kill(child, _i ? SIGTERM : SIGINT), 0);
    ck_assert_int_eq(finish(child), _i ? 143 : 130);
    char words[64], *printed = strdup(out);
    snprintf(words, sizeof words, "cv d.csv nfold=2 num_round=%d", count(err, "\ttest-rmse:"));
    gbt(0, words);
    ck_assert_str_eq(out, printed);
    free(printed);
}
END_TEST

START_TEST(sigterm_saves_a_checkpoint_that_the_same_command_resumes) {
    ck_assert_int_eq(signal_and_finish(start_and_hold("checkpoint=saved"), SIGTERM), 143);
    ASSERT_CONTAINS(err, "run the same command again");
    ck_assert(!exists("model.json") && !exists("model.interrupted.json"));
    gbt(0, "train c.conf checkpoint=saved report=r");
    ck_assert(count(err, "resuming") == 1 && count(err, "\ttrain-rmse:") == 6);
    ck_assert_int_eq(count_in_file("r", "\"rounds\": 6"), 1);
    gbt(0, "train c.conf model_out=unbroken.json");
    ck_assert(same_bytes("model.json", "unbroken.json"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_interrupt_saves_the_rounds_so_far_and_overwrites_nothing);
    tcase_add_test(tests, an_interrupt_that_ends_the_logs_reader_still_saves);
    tcase_add_test(tests, a_second_interrupt_does_not_wait_for_the_round);
    tcase_add_loop_test(tests, other_signals_keep_the_rounds_and_end_it_at_once, 0,
                        sizeof stop_signals / sizeof *stop_signals);
    tcase_add_test(tests, the_rounds_are_safe_before_the_checkpoint_is);
    tcase_add_test(tests, nohup_is_respected);
    tcase_add_test(tests, a_killed_training_resumes_unasked_and_then_tidies_up);
    tcase_add_loop_test(tests, cv_prints_the_scores_so_far, 0, 2);
    tcase_add_test(tests, sigterm_saves_a_checkpoint_that_the_same_command_resumes);
}
