/* A thread that makes calls for another, where those must all come from one thread, or may never
 * return. One thread at a time gives it tasks. */
#ifndef GBT_COLLECTIVE_ERRAND_H
#define GBT_COLLECTIVE_ERRAND_H

#include <stdbool.h>

#include "base/status.h"

typedef struct errand errand;
typedef gbt_status errand_task(void *context);

gbt_status errand_start(errand **result);

/* The task's status and message, or a timeout in `step`. After that the errand is stuck. */
gbt_status errand_run(errand *self, errand_task *task, void *context, double timeout,
                      const char *step);

/* Ends the thread; `self` may be NULL. False if it is stuck: it is then left running, and its
 * context must never be freed. */
bool errand_stop(errand *self);

#endif
