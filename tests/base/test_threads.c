/* Parallel loops among other threads, and the default number of threads. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/base.h"
#include "base/portable.h"
#include "base/threads.h"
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
    for (int i = 0; i < 300; i++) {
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

START_TEST(the_default_follows_affinity) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    unsetenv("OMP_NUM_THREADS");
    ck_assert_int_eq(parallel_threads(0), 1);
}
END_TEST

/* Each number is asked for on one CPU, and then on all. */
START_TEST(no_more_threads_than_cpus_are_used) {
    static const int requests[] = {2, 64, 4096};
    cpu_set_t all, one;
    ck_assert_int_eq(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    threads_may_exceed_cpus = false;
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_int_eq(parallel_threads(0), 1); /* whatever OMP_NUM_THREADS says */
    ck_assert_int_eq(parallel_threads(requests[_i]), 1);
    ck_assert_int_eq(sched_setaffinity(0, sizeof all, &all), 0);
    ck_assert_int_eq(parallel_threads(requests[_i]),
                     min_i32(requests[_i], min_i32(CPU_COUNT(&all), quota_cores(""))));
}
END_TEST

/* CMakeLists.txt sets the variable. */
START_TEST(the_default_follows_the_environment) {
    const char *named = getenv("OMP_NUM_THREADS");
    ck_assert_msg(named, "set OMP_NUM_THREADS");
    ck_assert_int_eq(parallel_threads(0), strtol(named, NULL, 10));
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
    put("sys/fs/cgroup/jobs/one/memory.max", "max\n");
    put("sys/fs/cgroup/jobs/memory.max", "5000000000\n");
    ck_assert_int_eq(quota_memory("."), 5000000000);
    put("sys/fs/cgroup/jobs/memory.high", "max\n");
    ck_assert_int_eq(quota_memory("."), 5000000000);
    put("sys/fs/cgroup/jobs/one/memory.high", "4000000000\n");
    ck_assert_int_eq(quota_memory("."), 4000000000);
}
END_TEST

START_TEST(a_container_of_version_1_has_its_quota_at_the_mount_point) {
    put("proc/self/cgroup", "6:memory:/\n5:cpuset:/other\n4:cpu,cpuacct:/docker/f00\n0::/\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    ck_assert_int_eq(quota_cores("."), INT_MAX);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    ck_assert_int_eq(quota_cores("."), 4);
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    ck_assert_int_eq(quota_memory("."), 4096);
}
END_TEST

START_TEST(small_work_gets_a_team_once_it_adds_up) {
    ck_assert_int_eq(parallel_worth(4, 1e-4), 1);
    int calls = 1;
    while (calls < 100 && parallel_worth(4, 1e-4) == 1)
        calls++;
    ck_assert_int_lt(calls, 100);
    ck_assert_int_eq(parallel_worth(4, 0), 4);
}
END_TEST

/* As Python loads it for a module. It pins this thread as it loads. */
START_TEST(a_modules_openmp_takes_no_cpus_away) {
    cpu_set_t before, after;
    ck_assert_int_eq(sched_getaffinity(0, sizeof before, &before), 0);
    ck_assert_int_eq(setenv("OMP_PROC_BIND", "true", 1), 0);
    ck_assert_ptr_nonnull(dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL));
    ck_assert(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_COUNT(&after) == 1);
    ck_assert(CPU_EQUAL(affinity_cpus(), &before));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_modules_openmp_takes_no_cpus_away);
    tcase_add_test(tests, small_work_gets_a_team_once_it_adds_up);
    tcase_add_test(tests, each_task_runs_once_with_scratch_of_its_own);
    tcase_add_loop_test(tests, no_more_threads_than_cpus_are_used, 0, 3);
    tcase_add_test(tests, the_default_follows_affinity);
    tcase_add_test(tests, the_default_follows_the_environment);
    tcase_add_test(tests, the_lowest_quota_of_version_2_counts);
    tcase_add_test(tests, a_container_of_version_1_has_its_quota_at_the_mount_point);
}
