/* What a terminal shows of long work. */
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/program.h"

static char shown[1 << 18];

/* Runs a line of the shell with the log on a terminal of 72 columns, and interrupts it when
 * what it shows matches the pattern `awaited`. The result is that of finish(). */
static int watch(const char *words, const char *awaited) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    ck_assert_int_eq(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = 72}), 0);
    char line[512];
    snprintf(line, sizeof line, "export TERM=xterm; %s 2> %s", words, ptsname(terminal));
    const pid_t child = start(line);
    size_t used = 0;
    shown[0] = '\0';
    for (ssize_t size; (size = read(terminal, shown + used, sizeof shown - 1 - used)) > 0;) {
        shown[used += (size_t)size] = '\0';
        if (awaited && fnmatch(awaited, shown, 0) == 0 && kill(child, SIGINT) == 0)
            awaited = NULL;
    }
    if (used == sizeof shown - 1)
        kill(child, SIGKILL);
    close(terminal);
    return finish(child);
}

START_TEST(training_gets_a_bar_and_then_the_last_round) {
    write_data();
    const int status = watch("exec $GBT train d.csv num_round=999999999 eval_train=1 "
                             "eval_metric=rmse,mae,mphe,rmsle",
                             "* left train-rmse:*");
    ck_assert_int_eq(status, 130);
    ck_assert(count(shown, "]\ttrain-rmse:") == 1 && count(shown, "gbt: interrupted") == 1);
    ck_assert_int_gt(count(shown, "\r\033[K[#........] round "), 0);
    for (const char *at = shown; (at = strstr(at, "[#")); at++)
        ck_assert_int_lt(strcspn(at, "\r"), 72);
}
END_TEST

START_TEST(a_slow_pipe_shows_what_has_come) {
    const int status = watch("(yes 1,2 | head -n 300000; sleep 0.2; yes 3,4 | head -n 300000) | "
                             "$GBT train - num_round=1",
                             NULL);
    ck_assert(status == 0 && count(shown, "receiving: 1 MB") > 0);
    ASSERT_CONTAINS(shown, "\r\033[Ktrained 1 round of reg:squarederror on 600000 rows in ");
}
END_TEST

static void prepare_slow_predictions(void) {
    ck_assert_int_eq(symlink(SOURCE_FOLDER "/demo/credit.csv", "c.csv"), 0);
    gbt(0, "train c.csv objective=binary:logistic max_depth=12 min_child_weight=0 num_round=100");
    shell(0, "(cat c.csv; for i in $(seq 50); do tail -n +2 c.csv; done) > many.csv");
}

START_TEST(predicting_into_a_file_gets_a_bar) {
    prepare_slow_predictions();
    ck_assert_int_eq(
        watch("exec $GBT predict many.csv output=shap name_pred=p", "*] predicting * left*"),
        -SIGINT);
    ASSERT_CONTAINS(shown, "] predicting ");
    ck_assert(!exists("p"));
    ck_assert_int_eq(watch("exec $GBT predict c.csv output=shap iteration_end=3 > steps", NULL), 0);
    gbt(0, "predict c.csv output=shap iteration_end=3");
    ck_assert(same_bytes("out.log", "steps"));
}
END_TEST

START_TEST(an_error_takes_the_place_of_a_status) {
    write_data();
    ck_assert_int_eq(watch("$GBT train d.csv eval_train=1 eval_metric=merror", NULL), 2);
    ASSERT_CONTAINS(shown, "first round\r\033[Kgbt: eval_metric=merror");
    ck_assert_int_eq(watch("$GBT train d.csv verbosity=0", NULL), 0);
    ck_assert_str_eq(shown, "");
}
END_TEST

START_TEST(a_model_is_shown_without_its_controls) {
    write_text("d.csv", "y,a\xC2\x9B\n0,0\n1,1\n");
    gbt(0, "train d.csv");
    ck_assert_int_eq(watch("sh -c '$GBT export >&2'", NULL), 0);
    ASSERT_CONTAINS(shown, "\"a\\u009b\"");
    ck_assert_ptr_null(strchr(shown, '\x9B'));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_model_is_shown_without_its_controls);
    tcase_add_test(tests, training_gets_a_bar_and_then_the_last_round);
    tcase_add_test(tests, a_slow_pipe_shows_what_has_come);
    tcase_add_test(tests, predicting_into_a_file_gets_a_bar);
    tcase_add_test(tests, an_error_takes_the_place_of_a_status);
}
