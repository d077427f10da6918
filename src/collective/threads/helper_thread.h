/* A thread that makes calls for another, where those must all come from one thread, or may never
 * return. One thread at a time gives it tasks. */
#ifndef GBT_COLLECTIVE_THREADS_HELPER_THREAD_H
#define GBT_COLLECTIVE_THREADS_HELPER_THREAD_H

#include <stdbool.h>

#include "base/status.h"

typedef struct helper_thread helper_thread;
typedef gbt_status helper_thread_task(void *context);

gbt_status helper_thread_start(helper_thread **result);

/* The task's status and message, or a timeout in `step`. After that the helper thread is stuck. */
gbt_status helper_thread_run(helper_thread *self, helper_thread_task *task, void *context,
                             double timeout, const char *step);

/* Ends the thread; `self` may be NULL. False if it is stuck: it is then left running, and its
 * context must never be freed. */
bool helper_thread_stop(helper_thread *self);

#endif
