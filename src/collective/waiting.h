/* How ranks wait, and what they say when they give up. */
#ifndef GBT_COLLECTIVE_WAITING_H
#define GBT_COLLECTIVE_WAITING_H

#include <pthread.h>
#include <sched.h>

#include "base/clock.h"

#define TIMED_OUT "timed out after %g seconds in %s"
#define DISAGREEMENT                                                                               \
    "the ranks disagree: %s %d is in %s with %zu bytes, and %s %d in %s with %zu bytes"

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

/* Its deadlines are those of deadline_after. */
static inline void timed_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static inline struct timespec deadline_after(double seconds) {
    const double forever = 1e9;
    double end = clock_seconds() + (seconds > 0 ? (seconds < forever ? seconds : forever) : 0);
    return (struct timespec){(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
}

#endif
