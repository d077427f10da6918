/* Parallel loops, on the calling thread and its team.
 *
 * A loop waits for every task that has begun, so when another job shares the cores, a loop of
 * microseconds can stall for a time slice. A thread whose team has lost more than it gained works
 * alone for a while, and calls the team only for loops that prove long. */
#include "base/base.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/float_mode.h"
#include "base/threads.h"

/* In seconds. Gains are kept as credit, so that one stall doesn't idle a team that earns its keep.
 */
static const double least_stall = 5e-4, most_loss = 0.01, most_credit = 0.1, long_loop = 0.01,
                    longest_spell = 2;

static _Thread_local struct { double loss, alone_until, forgone; } caller;

int parallel_worth(int threads, double seconds) {
    const double team_start = 3e-3;
    return team_exists() || (caller.forgone += seconds) >= team_start ? threads : 1;
}

typedef struct loop {
    atomic_llong next;
    atomic_llong busy_ns; /* summed over the team */
    int64_t tasks;
    parallel_task *run;
    void *context;
} loop;

static void take_tasks(loop *self, int thread) {
    const int64_t tasks = self->tasks;
    parallel_task *run = self->run;
    void *context = self->context;
    for (int64_t task;
         (task = atomic_fetch_add_explicit(&self->next, 1, memory_order_relaxed)) < tasks;)
        run(context, task, thread);
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* Stops if the loop proves long. The wall's clock is cheaper to read, and can't be the slower. */
static void begin_alone(loop *self) {
    const double wall_end = clock_seconds() + long_loop, end = thread_seconds() + long_loop;
    int64_t task = 0;
    do
        self->run(self->context, task++, 0);
    while (task < self->tasks && (clock_seconds() < wall_end || thread_seconds() < end));
    self->next = task;
}

static void join_loop(void *context, int thread) {
    loop *self = context;
    float_mode saved = float_mode_enter();
    const double joined = clock_seconds();
    take_tasks(self, thread);
    atomic_fetch_add_explicit(&self->busy_ns, (long long)(1e9 * (clock_seconds() - joined)),
                              memory_order_relaxed);
    float_mode_leave(saved);
}

static void run_team(loop *self, int threads) {
    const bool starts = !team_exists(); /* which is no stall */
    const double start = clock_seconds();
    team_run(threads, join_loop, self);
    const double end = clock_seconds(), lost = end - start - 1e-9 * (double)self->busy_ns;
    if (!starts && (lost < 0 || lost > least_stall))
        caller.loss = fmax(-most_credit, caller.loss + lost);
    if (caller.loss > most_loss) {
        caller.alone_until = end + fmin(30 * caller.loss, longest_spell);
        caller.loss = 0;
    }
}

void parallel_for(int threads, int64_t tasks, parallel_task *run, void *context) {
    loop self = {.tasks = tasks, .run = run, .context = context};
    float_mode saved = float_mode_enter();
    if (threads <= 1 || tasks <= 1)
        take_tasks(&self, 0);
    else if (clock_seconds() < caller.alone_until)
        begin_alone(&self);
    if (self.next < tasks)
        run_team(&self, threads);
    float_mode_leave(saved);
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
