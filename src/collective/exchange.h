/* One collective operation, as every part of a job sees it, and how ranks wait for it. */
#ifndef GBT_COLLECTIVE_EXCHANGE_H
#define GBT_COLLECTIVE_EXCHANGE_H

#include <pthread.h>
#include <sched.h>

#include "base/base.h"
#include "base/clock.h"
#include "base/threads.h"

typedef enum exchange_kind {
    MEET,      /* only checks that all ranks are well, and in the same step */
    SUM,       /* of int64 */
    BROADCAST, /* from `root` */
    SCATTER,   /* each rank receives the sums of its part */
    GATHER,    /* each rank's part goes to all */
} exchange_kind;

/* All work in place. */
typedef struct exchange {
    exchange_kind kind;
    char *data;
    size_t unit;          /* bytes: of all the data, unless it has parts */
    const int64_t *start; /* [ranks + 1]: the parts, in units; NULL for one each */
    int32_t root;
    const char *step;
    double timeout;
} exchange;

static inline int64_t part_unit(const exchange *call, int64_t rank) {
    return call->start ? call->start[rank] : rank;
}

/* In bytes. */
static inline size_t part_start(const exchange *call, int32_t rank) {
    return (size_t)part_unit(call, rank) * call->unit;
}

static inline size_t exchange_bytes(const exchange *call, int32_t ranks) {
    return call->kind == SCATTER || call->kind == GATHER ? part_start(call, ranks) : call->unit;
}

static inline void add_values(uint64_t *restrict sums, const uint64_t *restrict values,
                              int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += values[i];
}

/* How ranks wait, and what they say when they give up. */

#define TIMED_OUT "timed out after %g seconds in %s"
#define DISAGREEMENT                                                                               \
    "the %ss disagree: %s %d is in %s with %zu bytes, and %s %d in %s with %zu bytes"

/* Between two polls. Short waits stay awake, as all else idles until this thread answers. Long ones
 * sleep for a small share of the time waited so far. */
static inline void rest(double waited) {
    const double awake = 2e-3, longest = 1e-3;
    if (waited < awake) {
        sched_yield();
        return;
    }
    double seconds = waited / 64 < longest ? waited / 64 : longest;
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

/* Waits for a signal, or until clock_seconds() reaches `end`; then it gives false. */
static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double end) {
    const double never = 1e10;
    end = end < never ? end : never;
    const struct timespec time = {(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &time) == 0;
}

static inline gbt_status start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    const int error = affinity_start(thread, run, argument);
    return error ? FAIL(GBT_ERROR_MEMORY, "can't start a thread: %s", strerror(error)) : GBT_OK;
}

#endif
