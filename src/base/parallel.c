/* Parallel loops on OpenMP. */
#include "base/parallel.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/float_mode.h"

int parallel_threads(int requested) {
    return requested > 0 ? requested : omp_get_max_threads();
}

static void take_tasks(atomic_llong *next, int64_t tasks, parallel_task *run, void *context,
                       int thread) {
    float_mode saved = float_mode_enter();
    for (int64_t task; (task = atomic_fetch_add_explicit(next, 1, memory_order_relaxed)) < tasks;)
        run(context, task, thread);
    float_mode_leave(saved);
}

void parallel_for(int threads, int64_t tasks, parallel_task *run, void *context) {
    atomic_llong next = 0;
    if (threads <= 1 || tasks <= 1) {
        take_tasks(&next, tasks, run, context, 0);
        return;
    }
    /* Always the whole team: libgomp ends and restarts threads when its size changes. */
#pragma omp parallel num_threads(threads)
    take_tasks(&next, tasks, run, context, omp_get_thread_num());
}

typedef struct attempt {
    fallible_task *run;
    void *context;
    pthread_mutex_t lock;
    atomic_llong failed_task;
    gbt_status status;
    char message[MESSAGE_SIZE];
} attempt;

static void attempt_task(void *context, int64_t task, int thread) {
    attempt *self = context;
    if (task > self->failed_task)
        return;
    gbt_status status = self->run(self->context, task, thread);
    if (status == GBT_OK)
        return;
    pthread_mutex_lock(&self->lock);
    if (task < self->failed_task) {
        self->failed_task = task;
        self->status = status;
        (void)snprintf(self->message, sizeof self->message, "%s", failure_message());
    }
    pthread_mutex_unlock(&self->lock);
}

gbt_status parallel_try(int threads, int64_t tasks, fallible_task *run, void *context) {
    attempt self = {
        .run = run, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .failed_task = tasks};
    parallel_for(threads, tasks, attempt_task, &self);
    return self.status == GBT_OK ? GBT_OK : FAIL(self.status, "%s", self.message);
}
