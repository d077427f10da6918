/* Parallel loops: the one place that uses OpenMP. */
#ifndef GBT_BASE_PARALLEL_H
#define GBT_BASE_PARALLEL_H

#include <stdint.h>

#include "base/status.h"

/* `requested` if it is positive, else the threads that this process may use. */
int parallel_threads(int requested);

/* `threads`, or 1 for work of so few estimated seconds that it would be done before a team had
 * started. Such work adds up, so a thread that keeps asking soon gets its team. */
int parallel_worth(int threads, double seconds);

/* Runs tasks 0 to tasks-1, handed out in order, in IEEE's default float mode. `thread` is below
 * `threads` and indexes scratch memory. One thread or one task runs on the calling thread, and so
 * may all tasks while other jobs crowd the cores. */
typedef void parallel_task(void *context, int64_t task, int thread);
void parallel_for(int threads, int64_t tasks, parallel_task *run, void *context);

/* Likewise for tasks that can fail. Returns the status and message of the lowest failing task, so
 * the error doesn't depend on timing; tasks above it may not have run. */
typedef gbt_status fallible_task(void *context, int64_t task, int thread);
gbt_status parallel_try(int threads, int64_t tasks, fallible_task *run, void *context);

#endif
