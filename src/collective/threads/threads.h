/* Threads that meet as ranks, and threads that make calls for others. */
#ifndef GBT_COLLECTIVE_THREADS_THREADS_H
#define GBT_COLLECTIVE_THREADS_THREADS_H

#include "collective/exchange.h"

/* barrier.c: the ranks of one job that are threads of this process: how they meet, and how they
 * fail. */

typedef struct barrier barrier;
typedef struct barrier_call barrier_call;

/* Does one rank's share of an operation's work, given the calls of all `ranks` ranks. */
typedef void barrier_operation(const barrier_call *calls, int32_t ranks, int32_t rank);

/* One rank's side of an operation. All must give the same operation, bytes, root and step. */
struct barrier_call {
    barrier_operation *operation; /* NULL only meets */
    char *data;
    size_t bytes;
    size_t begin, end; /* of the rank's own part of the data */
    int32_t root;
    const char *step;
    double timeout;
};

/* NULL if `memory` ran out. Messages name the ranks by `noun` and a number from `first` on. The
 * other functions are thread-safe. */
barrier *barrier_create(arena *memory, int32_t size, const char *noun, int32_t first);

/* Waits for all ranks' calls, and does the operation. Nobody touches the buffers afterwards, even
 * if it fails. */
gbt_status barrier_meet(barrier *group, int32_t rank, barrier_call call);

/* In place of a rank: the message says itself who failed. */
enum { ELSEWHERE = -1 };

/* If `status` is the barrier's first failure, keeps it with this thread's message and wakes the
 * ranks that wait. Returns `status`. */
gbt_status barrier_announce(barrier *group, int32_t rank, gbt_status status);

/* The status of the first failure, if any. */
gbt_status barrier_failure(const barrier *group);

/* GBT_ERROR_COLLECTIVE, naming the rank, once one has failed. */
gbt_status barrier_check(const barrier *group);

/* The first failure, led by its rank if there are several. */
gbt_status barrier_result(const barrier *group);

/* helper_thread.c: a thread that makes calls for another, where those must all come from one
 * thread, or may never return. One thread at a time gives it tasks. */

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
