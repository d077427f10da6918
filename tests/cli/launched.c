/* The gbt program under mpirun. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/program.h"

/* A rank notes its process id, and works in the folder rankN if there is one, as if that were its
 * own machine's disk. */
static pid_t launch(int ranks, const char *words) {
    write_text("rank.sh", "rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; echo $$ > pid$rank\n"
                          "if [ -d rank$rank ]; then cd rank$rank; fi; exec $GBT \"$@\"\n");
    char line[1024];
    snprintf(line, sizeof line, "exec " MPIRUN " -n %d sh rank.sh %s", ranks, words);
    return start(line);
}

static void succeed(int ranks, const char *words) {
    const int status = finish(launch(ranks, words));
    ck_assert_msg(status == 0, "%d ranks, %s: status %d: %.999s", ranks, words, status, err);
}

/* 300 rows in 30 queries, as CSV, as libsvm, and in two shards. The category "late" is in the last
 * rows alone, and so is libsvm's feature 90. */
static void write_rows(void) {
    FILE *csv = fopen("d.csv", "w"), *svm = fopen("d.svm", "w");
    ck_assert(csv && svm);
    fputs("y,a,b,kind\n", csv);
    uint64_t state = 1;
    for (int row = 0; row < 300; row++) {
        const double a = draw_unit(&state), b = draw_unit(&state);
        const int y = (int)(2 * a + b);
        fprintf(csv, "%d,%g,%g,%s\n", y, a, b, row > 280 ? "late" : y == row % 3 ? "x" : "z");
        fprintf(svm, "%d qid:%d 0:%g %d:%g\n", y, row / 10, a, row > 280 ? 90 : 1 + row % 3, b);
    }
    ck_assert(fclose(csv) == 0 && fclose(svm) == 0);
    shell(0, "mkdir parts && head -n 101 d.csv > parts/a.csv && "
             "(head -n 1 d.csv; tail -n 200 d.csv) | gzip > parts/b.csv.gz");
}

static const char *const jobs[] = {
    "data = d.csv\nobjective = multi:softprob\nvalid_fraction = 0.2\nsubsample = 0.7\n",
    "data = d.svm\nobjective = rank:ndcg\neval[v] = d.svm\n",
    "data = parts\neval[v] = parts/a.csv\neval[w] = d.csv\nearly_stopping_rounds = 2\n",
};

START_TEST(any_number_of_ranks_gives_the_same_model_and_log) {
    write_rows();
    write_text("c.conf", jobs[_i]);
    gbt(0, "train c.conf num_round=3 model_out=alone.json");
    char *rounds = strdup(strstr(err, "[0]"));
    *strstr(rounds, "saved to") = '\0';
    for (int ranks = _i ? 2 : 1; ranks <= 3; ranks++) {
        succeed(ranks, "train c.conf num_round=3 report=r");
        ck_assert(same_bytes("model.json", "alone.json") && remove("model.json") == 0);
        ck_assert_msg(count(err, rounds) == 1 && count(err, "[0]") == 1, "%.999s", err);
    }
    ck_assert(count_in_file("r", "\"rows\": 300,") == 1 && count_in_file("r", "\"ranks\": 3") == 1);
    ck_assert_int_eq(count_in_file("r", "\"calls\": 0"), 0);
    free(rounds);
}
END_TEST

/* The last has parts that take several slices to reach rank 0. */
static const char *const printers[] = {"predict data=d.csv",
                                       "eval data=parts",
                                       "cv data=d.csv num_round=2 nfold=3",
                                       "dump",
                                       "tune d.csv num_round=2 nfold=2 max_depth=1,2",
                                       "predict d.csv output_header=1",
                                       "predict data=long.csv output=interactions"};

START_TEST(what_is_printed_comes_once_and_in_order) {
    write_rows();
    shell(0, "(cat d.csv; for i in $(seq 400); do tail -n 300 d.csv; done) > long.csv");
    gbt(0, "train data=d.csv num_round=2 max_depth=3");
    gbt(0, printers[_i]);
    ck_assert(out[0] && rename("out.log", "alone") == 0);
    succeed(3, printers[_i]);
    ck_assert(same_bytes("out.log", "alone"));
}
END_TEST

static void write_second_machine(void) {
    write_rows();
    write_text("c.conf", "data = d.csv\nnum_round = 2\n");
    shell(0, "$GBT train c.conf model_out=m.json && mkdir rank1 && cp c.conf d.csv m.json rank1");
}

START_TEST(the_page_describes_the_columns_of_all_ranks) {
    write_rows();
    gbt(0, "train d.svm num_round=1 report=alone.html");
    succeed(3, "train d.svm num_round=1 report=all.html");
    shell(0, "grep '<td>number' alone.html > a && grep '<td>number' all.html | cmp - a");
}
END_TEST

START_TEST(only_rank_0_needs_to_reach_the_outputs) {
    write_second_machine();
    shell(0, "mkdir o && $GBT predict c.conf model_in=m.json > alone");
    succeed(2, "predict c.conf model_in=m.json name_pred=o/p report=o/r");
    ck_assert(same_bytes("o/p", "alone") && count_in_file("o/r", "\"rows\": 300,") == 1);
}
END_TEST

static const struct {
    const char *preparation, *words, *rank, *message;
} faults[] = {
    {"echo 1,2 | tee -a d.csv >> rank1/d.csv", "train c.conf", "worker 1", "d.csv:302:"},
    {"echo 'eta = 0.1' >> rank1/c.conf", "train c.conf", "worker 1", "eta differs"},
    {"echo 'ate = 0.1' >> rank1/c.conf", "train c.conf", "worker 1", "c.conf:3: unknown key"},
    {"sed -i 1s/a,b/b,a/ rank1/d.csv", "train c.conf", "worker 1", "d.csv"},
    {"cd rank1 && $GBT train c.conf eta=1 model_out=m.json", "predict c.conf model_in=m.json",
     "worker 1", "m.json differs"},
    {"true", "train c.conf model_out=absent/m", "worker 0", "can't write absent/m"},
    {"true", "train c.conf ate=1", "worker 0", "unknown key"},
};

START_TEST(a_fault_on_one_rank_ends_all_with_one_message) {
    write_second_machine();
    shell(0, faults[_i].preparation);
    ck_assert_int_gt(finish(launch(2, faults[_i].words)), 0);
    ck_assert_msg(count(err, "gbt: ") == 1 && !exists("model.json") && !out[0], "%.999s", err);
    char *line = strstr(err, "gbt: ");
    line[strcspn(line, "\n")] = '\0';
    ASSERT_CONTAINS(line, faults[_i].rank);
    ASSERT_CONTAINS(line, faults[_i].message);
}
END_TEST

enum { LAUNCHER = -1 };

/* Signals a rank of a training that would go on for hours, and gives the launcher's status. */
static int disturb(int rank, int number, const char *keys) {
    write_rows();
    char words[256];
    snprintf(words, sizeof words, "train data=d.csv num_round=999999999 max_depth=1 %s", keys);
    const pid_t launcher = launch(3, words);
    await_log(launcher, "[2]");
    char *text = read_text(rank == 0 ? "pid0" : "pid1", NULL);
    ck_assert_int_eq(kill(rank == LAUNCHER ? launcher : (pid_t)strtol(text, NULL, 10), number), 0);
    free(text);
    const int status = finish(launcher);
    ck_assert(!exists("model.json"));
    return status;
}

static const char *log_ending(void) {
    const size_t size = strlen(err);
    return err + (size > 2000 ? size - 2000 : 0);
}

static void assert_rounds_are_kept(void) {
    ck_assert_msg(exists("model.interrupted.json"), "%s", log_ending());
    gbt(0, "train d.csv model_in=model.interrupted.json num_round=1");
}

START_TEST(a_killed_rank_ends_the_job) {
    ck_assert_int_gt(disturb(_i, SIGKILL, ""), 0);
    ck_assert_msg(strcasestr(err, _i ? "rank 1" : "rank 0") || strcasestr(out, "PID"), "%s",
                  log_ending());
    assert_rounds_are_kept();
}
END_TEST

START_TEST(a_signal_to_the_launcher_keeps_the_rounds) {
    (void)disturb(LAUNCHER, _i ? SIGTERM : SIGINT, "");
    assert_rounds_are_kept();
}
END_TEST

START_TEST(a_snapshot_that_fails_stops_no_rank) {
    write_rows();
    shell(0, "mkdir 0002.model && $GBT train d.csv model_out=alone.json");
    ck_assert_int_eq(finish(launch(2, "train d.csv save_period=2 report=r")), 1);
    ck_assert_msg(count(err, "gbt: ") == 1 && same_bytes("model.json", "alone.json"), "%s", err);
    ck_assert(!exists("model.interrupted.json"));
}
END_TEST

START_TEST(a_stopped_rank_ends_the_job_and_is_named) {
    ck_assert_int_gt(disturb(1, SIGSTOP, "timeout=3"), 0);
    ck_assert_msg(strstr(err, "gbt: ") && strstr(strstr(err, "gbt: "), "worker 1"), "%s",
                  log_ending());
    assert_rounds_are_kept();
}
END_TEST

START_TEST(a_signal_to_one_rank_stops_all) {
    ck_assert_int_eq(disturb(1, _i ? SIGTERM : SIGINT, _i ? "checkpoint=saved" : ""),
                     _i ? 143 : 130);
    ck_assert_msg(count(err, "gbt: ") == 1, "%s", log_ending());
    ck_assert(exists("model.interrupted.json") == !_i && exists("saved") == _i);
}
END_TEST

START_TEST(a_sweep_trains_a_model_in_each_process) {
    write_second_machine();
    succeed(2, "train c.conf launcher=none");
    ck_assert(same_bytes("model.json", "m.json") && same_bytes("rank1/model.json", "m.json"));
    shell(2, "SLURM_STEP_NUM_TASKS=2 $GBT train ate=1 launcher=none");
    shell(0, "SLURM_STEP_NUM_TASKS=2 $GBT train --help launcher=none");
}
END_TEST

/* An srun that drops its options stands in for Slurm. */
START_TEST(the_slurm_script_trains) {
    write_text("srun", "#!/bin/sh\nwhile [ \"${1#--}\" != \"$1\" ]; do shift; done\n"
                       "exec " MPIRUN " -n 2 \"$@\"\n");
    shell(0, "chmod +x srun && ln -s '" SOURCE_FOLDER "/demo' demo && "
             "PATH=.:$PATH demo/slurm.sh demo/credit.conf device=cpu num_round=2");
    ck_assert(exists("model.json") && count_in_file("report.json", "\"ranks\": 2") == 1);
}
END_TEST

#define COUNT(table) (sizeof(table) / sizeof *(table))

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_number_of_ranks_gives_the_same_model_and_log, 0, COUNT(jobs));
    tcase_add_loop_test(tests, what_is_printed_comes_once_and_in_order, 0, COUNT(printers));
    tcase_add_test(tests, the_page_describes_the_columns_of_all_ranks);
    tcase_add_test(tests, only_rank_0_needs_to_reach_the_outputs);
    tcase_add_loop_test(tests, a_fault_on_one_rank_ends_all_with_one_message, 0, COUNT(faults));
    tcase_add_loop_test(tests, a_killed_rank_ends_the_job, 0, 2);
    tcase_add_loop_test(tests, a_signal_to_the_launcher_keeps_the_rounds, 0, 2);
    tcase_add_test(tests, a_snapshot_that_fails_stops_no_rank);
    tcase_add_test(tests, a_stopped_rank_ends_the_job_and_is_named);
    tcase_add_loop_test(tests, a_signal_to_one_rank_stops_all, 0, 2);
    tcase_add_test(tests, a_sweep_trains_a_model_in_each_process);
    tcase_add_test(tests, the_slurm_script_trains);
}
