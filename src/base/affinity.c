/* Finds the CPUs that a thread's work may use, and how many threads that makes. */
#include "base/threads.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

bool threads_may_exceed_cpus;

static _Thread_local struct {
    cpu_set_t cpus;
    int count;       /* 0 until it is needed */
    bool pinned;     /* by the host's OpenMP */
    int told, limit; /* OMP_NUM_THREADS and OMP_THREAD_LIMIT; 0 if they aren't set */
} own;

static atomic_int quota; /* 0 until it is needed */
static atomic_int process_sharers = 1;
static atomic_int count_before_move; /* which OpenMP counted as it loaded, and still goes by */

/* A child is often given other CPUs. */
static void forget_cpus(void) {
    own.count = 0;
    quota = 0;
}

static void watch_forks(void) {
    (void)pthread_atfork(NULL, NULL, forget_cpus);
}

/* The first of a list counts. */
static int count_in_variable(const char *name) {
    const char *text = getenv(name);
    return text ? (int)max_i64(0, min_i64(strtol(text, NULL, 10), INT_MAX)) : 0;
}

static void find_cpus(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, watch_forks);
    const bool fits = sched_getaffinity(0, sizeof own.cpus, &own.cpus) == 0;
    if (!fits)
        memset(&own.cpus, 0xFF, sizeof own.cpus);
    own.pinned = fits && openmp_widen(&own.cpus);
    own.count = fits ? CPU_COUNT(&own.cpus) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    own.told = count_in_variable("OMP_NUM_THREADS");
    own.limit = count_in_variable("OMP_THREAD_LIMIT");
}

const cpu_set_t *affinity_cpus(void) {
    if (own.count == 0)
        find_cpus();
    return &own.cpus;
}

bool affinity_is_pinned(void) {
    find_cpus();
    return own.pinned && !openmp_is_nested();
}

void affinity_move(const cpu_set_t *cpus, int sharers) {
    find_cpus();
    const int before = own.count;
    if (!CPU_EQUAL(cpus, &own.cpus) && sched_setaffinity(0, sizeof *cpus, cpus) == 0) {
        count_before_move = before;
        find_cpus();
    }
    process_sharers = sharers;
}

int affinity_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    find_cpus();
    pthread_attr_t how;
    if (!own.pinned || pthread_getattr_default_np(&how) != 0)
        return pthread_create(thread, NULL, run, argument);
    (void)pthread_attr_setaffinity_np(&how, sizeof own.cpus, &own.cpus);
    const int error = pthread_create(thread, &how, run, argument);
    pthread_attr_destroy(&how);
    return error;
}

static int default_threads(int usable) {
    const int host = openmp_max_threads(), share = max_i32(1, usable / process_sharers);
    if (own.told)
        return host ? host : own.told;
    return host && host != count_before_move ? min_i32(share, host) : share;
}

/* Threads beyond the CPUs would only wait for each other, and each has sums to clear and merge. */
int parallel_threads(int requested) {
    if (requested == 1)
        return 1;
    if (own.count == 0 || requested > own.count) /* the thread may have been given more since */
        find_cpus();
    if (quota == 0)
        quota = quota_cores("");
    const int usable = min_i32(own.count, quota);
    int threads = requested > 0 ? requested : default_threads(usable);
    if (own.limit)
        threads = min_i32(threads, own.limit);
    return threads_may_exceed_cpus ? threads : min_i32(threads, usable);
}
