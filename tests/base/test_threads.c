/* The pool behind parallel loops, and the default number of threads. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/parallel.h"
#include "base/portable.h"
#include "support/support.h"

typedef struct counts {
    int threads;
    int runs[64];
    atomic_int busy[8], clashes;
} counts;

static void count_task(void *context, int64_t task, int thread) {
    counts *self = context;
    self->clashes += thread >= self->threads || self->busy[thread]++ != 0;
    self->runs[task]++;
    self->busy[thread]--;
}

static void *run_many_loops(void *argument) {
    uint64_t state = 1;
    for (int i = 0; i < 10000; i++) {
        counts seen = {.threads = 1 + (int)draw_below(&state, 8)};
        int64_t tasks = draw_below(&state, 64);
        parallel_for(seen.threads, tasks, count_task, &seen);
        for (int task = 0; task < 64; task++)
            *(int *)argument += seen.clashes || seen.runs[task] != (task < tasks);
    }
    return NULL;
}

START_TEST(each_task_runs_once_with_scratch_of_its_own) {
    int faults[2] = {0};
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, run_many_loops, &faults[0]), 0);
    run_many_loops(&faults[1]);
    pthread_join(other, NULL);
    ck_assert_int_eq(faults[0] + faults[1], 0);
}
END_TEST

/* Ends only if three threads take a task each. */
static void meet(void *context, int64_t task, int thread) {
    (void)task, (void)thread;
    counts inner = {.threads = 1};
    parallel_for(4, 64, count_task, &inner);
    if (!inner.clashes && inner.runs[63] == 1)
        pthread_barrier_wait(context);
}

static void meet_in_threes(void) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    parallel_for(3, 3, meet, &barrier);
}

START_TEST(helpers_come_after_a_sleep_and_after_a_fork) {
    meet_in_threes();
    usleep(20000);
    meet_in_threes();
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        meet_in_threes();
        _exit(0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(the_default_follows_affinity_and_the_environment) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    static const char *const values[] = {"", "0", "many", "3", "5,2"};
    setenv("OMP_NUM_THREADS", values[_i], 1);
    ck_assert_int_eq(parallel_threads(0), ((int[]){1, 1, 1, 3, 5})[_i]);
    ck_assert_int_eq(parallel_threads(7), 7);
}
END_TEST

static void put(const char *path, const char *text) {
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, 0700);
    }
    write_text(path, text);
}

START_TEST(the_lowest_quota_of_version_2_counts) {
    ck_assert_int_eq(quota_cores("."), INT_MAX);
    put("proc/self/cgroup", "0::/jobs/one\n");
    put("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
    ck_assert_int_eq(quota_cores("."), INT_MAX);
    put("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
    ck_assert_int_eq(quota_cores("."), 3);
    put("sys/fs/cgroup/jobs/one/cpu.max", "1000 100000\n");
    ck_assert_int_eq(quota_cores("."), 1);
}
END_TEST

START_TEST(a_container_of_version_1_has_its_quota_at_the_mount_point) {
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/f00\n0::/\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    ck_assert_int_eq(quota_cores("."), INT_MAX);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    ck_assert_int_eq(quota_cores("."), 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_task_runs_once_with_scratch_of_its_own);
    tcase_add_test(tests, helpers_come_after_a_sleep_and_after_a_fork);
    tcase_add_loop_test(tests, the_default_follows_affinity_and_the_environment, 0, 5);
    tcase_add_test(tests, the_lowest_quota_of_version_2_counts);
    tcase_add_test(tests, a_container_of_version_1_has_its_quota_at_the_mount_point);
}
