/* Parallel loops in a program that has OpenMP, forks and limits of its own. CMakeLists.txt runs
 * these with several of OpenMP's variables. */
#include <dirent.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/threads.h"
#include "support/support.h"

enum { HOST_THREADS = 4, TASKS = 16 };

typedef struct sightings {
    atomic_int threads; /* a bit for each */
    atomic_int runs, fewest_cpus;
} sightings;

static int own_cpus(void) {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : -1;
}

/* Tasks so long are worth the team even on crowded cores. */
static void note_thread(void *context, int64_t task, int thread) {
    (void)task;
    sightings *seen = context;
    usleep(3000);
    seen->threads |= 1 << thread;
    seen->runs++;
    if (thread > 0 && own_cpus() < seen->fewest_cpus)
        seen->fewest_cpus = own_cpus();
}

/* Whether all of `threads` come to work, each but the caller free to run on all CPUs. */
static bool has_whole_team(int threads) {
    const int cpus = CPU_COUNT(affinity_cpus()), all = (1 << threads) - 1;
    sightings seen = {.fewest_cpus = cpus};
    for (int tries = 0; tries < 1000 && seen.threads != all; tries++)
        parallel_for(threads, TASKS, note_thread, &seen);
    return seen.threads == all && seen.fewest_cpus == cpus;
}

static void assert_child_has_team(void) {
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(60);
        _exit(!has_whole_team(3));
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static int private_number;
#pragma omp threadprivate(private_number)

/* How many of the host's threads had their numbers already. */
static int number_host_threads(void) {
    atomic_int kept = 0;
    omp_set_dynamic(false);
#pragma omp parallel num_threads(HOST_THREADS)
    {
        kept += private_number == 1 + omp_get_thread_num();
        private_number = 1 + omp_get_thread_num();
    }
    return kept;
}

START_TEST(a_child_of_a_host_that_used_openmp_has_a_team) {
    ck_assert_int_eq(number_host_threads(), 0);
    assert_child_has_team();
}
END_TEST

START_TEST(teams_and_forks_leave_the_hosts_threads_alone) {
    ck_assert_int_eq(number_host_threads(), 0);
    const int cpus = own_cpus();
    static const int sizes[] = {2, 6, 3, 2, 5};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ck_assert(has_whole_team(sizes[i]));
        assert_child_has_team();
        ck_assert_int_eq(number_host_threads(), HOST_THREADS);
    }
    ck_assert_int_eq(own_cpus(), cpus);
}
END_TEST

START_TEST(a_thread_of_the_hosts_team_works_alone) {
    sightings seen = {0};
    omp_set_dynamic(false);
    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
    parallel_for(3, TASKS, note_thread, &seen);
    ck_assert(seen.threads == 1 && seen.runs == 2 * TASKS);
}
END_TEST

static int count_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void *use_team(void *result) {
    *(int *)result = has_whole_team(4) ? own_cpus() : 0;
    return NULL;
}

START_TEST(a_started_thread_has_all_cpus_and_takes_its_team_with_it) {
    const int cpus = omp_get_num_places() > 0 ? omp_get_num_procs() : own_cpus();
    pthread_t thread;
    int found = 0;
    ck_assert_int_eq(affinity_start(&thread, use_team, &found), 0);
    pthread_join(thread, NULL);
    ck_assert_int_eq(found, cpus);
    for (int tries = 0; tries < 6000 && count_threads() > 1; tries++)
        usleep(10000);
    ck_assert_int_eq(count_threads(), 1);
}
END_TEST

/* There is address space for _i stacks and a half. */
START_TEST(threads_that_cannot_start_are_done_without) {
    const size_t stack = (size_t)512 << 20;
    pthread_attr_t usual;
    ck_assert(pthread_attr_init(&usual) == 0 && pthread_attr_setstacksize(&usual, stack) == 0);
    ck_assert(pthread_setattr_default_np(&usual) == 0);
    char sizes[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(sizes, sizeof sizes, file) && fclose(file) == 0);
    const rlim_t room = strtoul(sizes, NULL, 10) * (rlim_t)getpagesize() + _i * stack + stack / 2;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){room, room}), 0);
    sightings seen = {0};
    int loops = 0;
    for (; loops < 5 || (_i == 5 && loops < 1000 && seen.threads < 8); loops++)
        parallel_for(12, TASKS, note_thread, &seen);
    ck_assert_int_eq(seen.runs, (intmax_t)loops * TASKS);
    ck_assert(_i < 5 || seen.threads >= 8);
}
END_TEST

START_TEST(the_host_can_lower_the_default) {
    omp_set_num_threads(1);
    ck_assert_int_eq(parallel_threads(0), 1);
    ck_assert_int_eq(parallel_threads(2), 2);
}
END_TEST

START_TEST(a_pinned_thread_counts_all_cpus) {
    threads_may_exceed_cpus = false;
    ck_assert_int_eq(parallel_threads(4096), min_i32(omp_get_num_procs(), quota_cores("")));
}
END_TEST

/* A host may block a signal at any time, to wait for it. */
START_TEST(a_team_takes_none_of_the_hosts_signals) {
    ck_assert(has_whole_team(3));
    sigset_t awaited;
    ck_assert(sigemptyset(&awaited) == 0 && sigaddset(&awaited, SIGUSR1) == 0);
    ck_assert(pthread_sigmask(SIG_BLOCK, &awaited, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    ck_assert(has_whole_team(3));
    ck_assert_int_eq(sigwaitinfo(&awaited, NULL), SIGUSR1);
}
END_TEST

START_TEST(a_temporary_file_over_the_size_limit_is_an_error) {
    struct rlimit usual;
    int descriptor;
    void *mapping;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && scratch_open(&descriptor) == GBT_OK);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max}), 0);
    ck_assert_int_eq(scratch_write(descriptor, 2 << 20, "x", 1), GBT_ERROR_IO);
    ck_assert_int_eq(scratch_map(2 << 20, &mapping), GBT_ERROR_IO);
    close(descriptor);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_temporary_file_over_the_size_limit_is_an_error);
    tcase_add_test(tests, the_host_can_lower_the_default);
    tcase_add_test(tests, a_pinned_thread_counts_all_cpus);
    tcase_add_test(tests, a_team_takes_none_of_the_hosts_signals);
    tcase_add_test(tests, a_child_of_a_host_that_used_openmp_has_a_team);
    tcase_add_test(tests, teams_and_forks_leave_the_hosts_threads_alone);
    tcase_add_test(tests, a_thread_of_the_hosts_team_works_alone);
    tcase_add_test(tests, a_started_thread_has_all_cpus_and_takes_its_team_with_it);
    tcase_add_loop_test(tests, threads_that_cannot_start_are_done_without, 0, 6);
}
