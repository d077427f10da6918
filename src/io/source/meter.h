/* Counts a reading's work on any thread, and tells the caller of it on its own. */
#ifndef GBT_IO_SOURCE_METER_H
#define GBT_IO_SOURCE_METER_H

#include <pthread.h>
#include <stdatomic.h>

#include "gbt/progress.h"

typedef struct listener {
    gbt_progress_callback *call; /* or NULL */
    void *context;
} listener;

typedef struct meter {
    listener caller;
    pthread_t thread;
    gbt_reading_stage stage;
    int64_t total;
    atomic_llong done;
} meter;

static inline void meter_add(meter *self, int64_t work) {
    if (!self->caller.call)
        return;
    const int64_t done = atomic_fetch_add(&self->done, work) + work;
    if (pthread_equal(self->thread, pthread_self()))
        self->caller.call(self->caller.context, self->stage, done, self->total);
}

/* On the caller's thread, while no other adds. */
static inline void meter_start(meter *self, gbt_reading_stage stage, int64_t total) {
    self->thread = pthread_self();
    self->stage = stage;
    self->total = total;
    self->done = 0;
    meter_add(self, 0);
}

#endif
