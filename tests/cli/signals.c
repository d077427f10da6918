/* SIGINT and SIGTERM in the middle of training. */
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
    ASSERT_CONTAINS(err, "is in model.interrupted-2.json");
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

START_TEST(a_second_interrupt_ends_it_at_once) {
    const pid_t child = start_and_hold("");
    for (siginfo_t ended = {0}; !ended.si_pid; usleep(5000)) {
        kill(child, SIGINT);
        waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    ck_assert_int_eq(finish(child), -SIGINT);
}
END_TEST

START_TEST(sigterm_without_a_checkpoint_ends_it_at_once) {
    ck_assert_int_eq(signal_and_finish(start_and_hold(""), SIGTERM), -SIGTERM);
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
    tcase_add_test(tests, a_second_interrupt_ends_it_at_once);
    tcase_add_test(tests, sigterm_without_a_checkpoint_ends_it_at_once);
    tcase_add_test(tests, sigterm_saves_a_checkpoint_that_the_same_command_resumes);
}
