/* The gbt program, killed again and again, and resumed each time on other ranks. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/program.h"

/* The log goes through a pipe of one page, and a long name makes a round's line fill over a quarter
 * of it. So however slow the test is, training is never over LEAD rounds beyond what it has read.
 */
enum { KILLS = 20, MOST_STEP = 3, LEAD = 5, ROUNDS = KILLS * (MOST_STEP + LEAD) + 10 };
enum { LINE_SIZE = 1 << 16, METRICS = 4, MOST_RANKS = 4 };

static void write_job(void) {
    FILE *csv = fopen("d.csv", "w"), *job = fopen("job.conf", "w");
    ck_assert(csv && job);
    fputs("y,a,b,kind\n", csv);
    uint64_t state = 1;
    for (int row = 0; row < 400; row++) {
        const double a = draw_unit(&state), b = draw_unit(&state), noise = draw_unit(&state);
        fprintf(csv, "%d,%g,%g,%c\n", a * b + noise + (row % 7 < 2) > 1, a, b, 'p' + row % 7);
    }
    fprintf(job,
            "data = d.csv\nobjective = binary:logistic\nmax_depth = 3\nnum_round = %d\n"
            "subsample = 0.8\nrate_drop = 0.05\nvalid_fraction = 0.25\nearly_stopping_rounds = %d\n"
            "eval_metric = auc,error,rmse,logloss\ncheckpoint_seconds = 0\nnthread = 1\n"
            "report = report.json\n",
            ROUNDS, ROUNDS);
    for (int set = 0; set < getpagesize() / 4096 * 2; set++)
        fprintf(job, "eval[%0*d] = d.csv\n", 512 / METRICS, set);
    ck_assert(fclose(csv) == 0 && fclose(job) == 0);
    write_text("rank.sh",
               "echo $$ >> pids; exec $GBT train job.conf checkpoint=saved \"$@\" 2> log\n");
    ck_assert_int_eq(mkfifo("log", 0600), 0);
}

/* Returns how many processes that makes. Neighbouring legs have different numbers of ranks. */
static int write_command(int leg, char *line, size_t size) {
    static const char *const launchers[] = {"", OPENMPI, "", MPICH, ""};
    const char *launcher = launchers[leg % 5], *data = leg % 3 == 2 ? "d.bin" : "d.csv";
    const int ranks = 1 + leg % MOST_RANKS;
    if (launcher[0])
        (void)snprintf(line, size, "exec %s -n %d sh rank.sh data=%s", launcher, ranks, data);
    else
        (void)snprintf(line, size, "exec sh rank.sh workers=%d data=%s", ranks, data);
    return launcher[0] ? ranks : 1;
}

/* What a leg's log has said so far. */
typedef struct progress {
    long resumed, rounds;
} progress;

/* Reads until that many rounds are logged, or the log ends. */
static void follow(FILE *log, progress *seen, long rounds) {
    static const char resuming[] = "resuming from saved after ";
    static char line[LINE_SIZE];
    while (seen->rounds < rounds && fgets(line, sizeof line, log)) {
        ck_assert_msg(strncmp(line, "gbt:", 4) != 0 || strstr(line, "worker"), "%s", line);
        if (strncmp(line, resuming, strlen(resuming)) == 0)
            seen->resumed = strtol(line + strlen(resuming), NULL, 10);
        if (line[0] == '[' && strchr(line, '\n'))
            ck_assert_int_eq(strtol(line + 1, NULL, 10), seen->rounds++);
    }
}

static void kill_ranks(int processes) {
    char *pids = read_text("pids", NULL), *next = pids;
    ck_assert_int_eq(count(pids, "\n"), processes);
    for (int i = 0; i < processes; i++) /* a launcher may be quicker to end the later ones */
        ck_assert(kill((pid_t)strtol(next, &next, 10), SIGKILL) == 0 || i > 0);
    free(pids);
    ck_assert_int_eq(remove("pids"), 0);
}

/* The test's own writing end keeps the log from ending before the program has opened it. */
static pid_t start_leg(const char *line, FILE **log) {
    const int own = open("log", O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(fcntl(own, F_SETPIPE_SZ, getpagesize()), getpagesize());
    *log = fopen("log", "re");
    ck_assert(*log && setvbuf(*log, NULL, _IONBF, 0) == 0);
    const pid_t child = start(line);
    ck_assert_int_ne(fgetc(*log), EOF);
    close(own);
    return child;
}

static char *history(void) {
    char *report = read_text("report.json", NULL);
    const char *from = strstr(report, "\"history\""), *to = strstr(report, "\"seconds\"");
    ck_assert(from && to > from);
    char *part = strndup(from, (size_t)(to - from));
    free(report);
    return part;
}

START_TEST(twenty_kills_change_nothing) {
    write_job();
    gbt(0, "bin job.conf cache_out=d.bin");
    gbt(0, "train job.conf model_out=unbroken.json");
    char *expected = history(), line[1024];
    uint64_t state = 7;
    progress before = {0};
    for (int leg = 0; leg <= KILLS; leg++) {
        const int processes = write_command(leg, line, sizeof line);
        const long moment = before.rounds + 1 + draw_below(&state, MOST_STEP);
        progress seen = {0};
        FILE *log;
        const pid_t child = start_leg(line, &log);
        if (leg < KILLS) {
            follow(log, &seen, moment);
            ck_assert_int_eq(seen.rounds, moment);
            usleep(draw_below(&state, 2) ? draw_below(&state, 2000) : 0);
            kill_ranks(processes);
        }
        follow(log, &seen, ROUNDS + 1);
        ck_assert_int_eq(fclose(log), 0);
        ck_assert_msg((finish(child) == 0) == (leg == KILLS), "%s: %.999s", line, err);
        ck_assert_int_eq(exists("model.json"), leg == KILLS);
        /* A round is logged just before it is saved. */
        ck_assert_int_ge(seen.resumed, before.rounds - 1);
        ck_assert_int_le(seen.resumed, before.rounds);
        before = seen;
    }
    ck_assert_int_ge(before.resumed, KILLS - 1);
    ck_assert(same_bytes("model.json", "unbroken.json"));
    char *resumed = history();
    ck_assert_msg(strcmp(resumed, expected) == 0, "the histories differ");
    free(resumed);
    free(expected);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, twenty_kills_change_nothing);
}
