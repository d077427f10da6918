/* Runs tasks on a thread of their own. */
#include "collective/threads/threads.h"

#include <stdio.h>

struct helper_thread {
    pthread_t thread;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    helper_thread_task *task; /* until it has returned */
    void *context;
    bool stopping;
    gbt_status status;
    char message[MESSAGE_SIZE];
};

static void *serve(void *argument) {
    helper_thread *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (!self->task) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        gbt_status status = self->task(self->context);
        pthread_mutex_lock(&self->lock);
        self->status = status;
        (void)snprintf(self->message, sizeof self->message, "%s", failure_message());
        self->task = NULL;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

gbt_status helper_thread_start(helper_thread **result) {
    helper_thread *self = *result = ALLOCATE(helper_thread, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (helper_thread){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const gbt_status status = start_thread(&self->thread, serve, self);
    if (status != GBT_OK) {
        memory_free(self);
        *result = NULL;
    }
    return status;
}

gbt_status helper_thread_run(helper_thread *self, helper_thread_task *task, void *context,
                             double timeout, const char *step) {
    const double deadline = clock_seconds() + timeout;
    pthread_mutex_lock(&self->lock);
    self->task = task;
    self->context = context;
    pthread_cond_broadcast(&self->changed);
    while (self->task && wait_until(&self->changed, &self->lock, deadline))
        continue;
    gbt_status status = self->task ? FAIL(GBT_ERROR_COLLECTIVE, TIMED_OUT, timeout, step)
                        : self->status == GBT_OK ? GBT_OK
                                                 : FAIL(self->status, "%s", self->message);
    pthread_mutex_unlock(&self->lock);
    return status;
}

bool helper_thread_stop(helper_thread *self) {
    if (!self)
        return true;
    pthread_mutex_lock(&self->lock);
    const bool stuck = self->task != NULL;
    self->stopping = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    if (stuck) {
        pthread_detach(self->thread);
        return false;
    }
    pthread_join(self->thread, NULL);
    memory_free(self);
    return true;
}
