/* Where gbt's threads may run, and the teams that they form. */
#ifndef GBT_BASE_THREADS_H
#define GBT_BASE_THREADS_H

#include <pthread.h>
#include <sched.h>

#include "base/base.h"

/* host_openmp.c: the host program's OpenMP runtime. gbt has none of its own. */

/* Of the calling thread's next parallel region; 0 without a runtime. */
int openmp_max_threads(void);

/* Whether the calling thread is in a parallel region that allows no further one. */
bool openmp_is_nested(void);

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP pins a program's first thread to its first place, and
 * every later thread inherits that. If `cpus`, the calling thread's, are one place of several, this
 * makes them those of all places, and returns true. */
bool openmp_widen(cpu_set_t *cpus);

/* affinity.c: the CPUs that a thread's work may use, and so how many threads it gets. */

/* Of the calling thread. The set stays until that thread's next call to this file. */
const cpu_set_t *affinity_cpus(void);

/* Whether OpenMP holds the calling thread to a part of those, outside any parallel region. */
bool affinity_is_pinned(void);

/* Moves the calling thread, and so those that it starts, to `cpus`. From now on the process takes
 * by default one thread for every `sharers` of them. */
void affinity_move(const cpu_set_t *cpus, int sharers);

/* As pthread_create, on the calling thread's CPUs. */
int affinity_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* For tests, which need more threads than their machine has CPUs. */
extern bool threads_may_exceed_cpus;

/* team.c: the team that helps a thread. It lasts until that thread ends. */

/* Runs `work` on the calling thread, as thread 0, and on any of the threads 1 to threads-1 that can
 * join it in time. So each call must go on until no work is left to begin. Threads that can't be
 * started are done without. */
typedef void team_work(void *context, int thread);
void team_run(int threads, team_work *work, void *context);

/* Whether the calling thread has asked for its team before. */
bool team_exists(void);

#endif
