/* Parallel loops on a pool of threads for each calling thread.
 *
 * A loop waits only for the helpers that have joined it, so one that the kernel has put aside for
 * another job delays nothing. OpenMP's barriers wait for all, and its pool can't survive a fork. */
#include "base/parallel.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cores.h"
#include "base/float_mode.h"
#include "base/portable.h"

enum { MOST_HELPERS = 4095 };

/* A number that threads wait on. */
typedef struct beacon {
    atomic_uint value;
    atomic_int sleepers;
} beacon;

typedef struct loop {
    atomic_llong next;
    int64_t tasks;
    parallel_task *run;
    void *context;
} loop;

typedef struct pool {
    alignas(64) beacon loops; /* counts those begun */
    atomic_int threads;       /* that the latest may use; 0 tells the helpers to end */
    alignas(64) beacon joined;
    atomic_bool open;
    loop current;
    alignas(64) atomic_int numbered;
    int helpers;
    pthread_t handles[MOST_HELPERS];
} pool;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t pool_key;
static bool has_key;
static _Thread_local bool in_loop; /* so a loop within a task runs on that task's thread */
static _Thread_local int default_threads;

static void wake(beacon *self) {
    if (self->sleepers > 0)
        (void)syscall(SYS_futex, &self->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static bool changes_soon(const beacon *self, unsigned seen) {
    for (int i = 0; i < 128; i++) {
        if (atomic_load_explicit(&self->value, memory_order_acquire) != seen)
            return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    return false;
}

/* What a thread does before it sleeps. A helper lends its core to any thread that wants it; the
 * owner can't, as the kernel may then keep it, and so the whole job, waiting for a time slice. */
typedef enum patience { SLEEP_AT_ONCE, SPIN, SPIN_AND_YIELD } patience;

static unsigned await_change(beacon *self, unsigned seen, patience first) {
    const double usual_gap = 3e-4; /* seconds, within and between the loops of training */
    if (first != SLEEP_AT_ONCE && !changes_soon(self, seen))
        for (double end = clock_seconds() + usual_gap;
             !changes_soon(self, seen) && clock_seconds() < end;)
            if (first == SPIN_AND_YIELD)
                (void)sched_yield();
    while (self->value == seen) {
        self->sleepers++;
        (void)syscall(SYS_futex, &self->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        self->sleepers--;
    }
    return self->value;
}

static void take_tasks(loop *self, int thread) {
    const int64_t tasks = self->tasks;
    parallel_task *run = self->run;
    void *context = self->context;
    float_mode saved = float_mode_enter();
    for (int64_t task;
         (task = atomic_fetch_add_explicit(&self->next, 1, memory_order_relaxed)) < tasks;)
        run(context, task, thread);
    float_mode_leave(saved);
}

/* A helper counts itself in before it looks at `open`, and the owner clears that before it looks
 * at the count, so the loop outlasts every helper that finds it open. */
static void *help(void *argument) {
    pool *self = argument;
    const int thread = ++self->numbered;
    in_loop = true;
    for (unsigned seen = self->loops.value; self->threads > 0;
         seen = await_change(&self->loops, seen,
                             thread < self->threads ? SPIN_AND_YIELD : SLEEP_AT_ONCE)) {
        if (thread >= self->threads)
            continue;
        self->joined.value++;
        if (self->open && thread < self->threads)
            take_tasks(&self->current, thread);
        if (--self->joined.value == 0)
            wake(&self->joined);
    }
    return NULL;
}

static void begin(pool *self, int threads) {
    self->threads = threads;
    self->open = threads > 0;
    self->loops.value++;
    wake(&self->loops);
}

static void end_pool(void *argument) {
    pool *self = argument;
    begin(self, 0);
    for (int i = 0; i < self->helpers; i++)
        pthread_join(self->handles[i], NULL);
    free(self);
}

/* A child has none of the helpers, and may be given other cores. */
static void forget_pool(void) {
    default_threads = 0;
    if (!has_key)
        return;
    free(pthread_getspecific(pool_key));
    (void)pthread_setspecific(pool_key, NULL);
}

static void prepare(void) {
    has_key = pthread_atfork(NULL, NULL, forget_pool) == 0 &&
              pthread_key_create(&pool_key, end_pool) == 0;
}

/* NULL if there can't be one. It outlives every handle, so it isn't the host allocator's. */
static pool *own_pool(void) {
    (void)pthread_once(&prepared, prepare);
    if (!has_key)
        return NULL;
    pool *self = pthread_getspecific(pool_key);
    if (self || !(self = aligned_alloc(alignof(pool), sizeof(pool))))
        return self;
    memset(self, 0, offsetof(pool, handles));
    if (pthread_setspecific(pool_key, self) == 0)
        return self;
    free(self);
    return NULL;
}

int parallel_threads(int requested) {
    if (requested > 0)
        return requested;
    if (default_threads == 0) {
        (void)pthread_once(&prepared, prepare);
        default_threads = min_i32(usable_cores(), MOST_HELPERS + 1);
    }
    return default_threads;
}

void parallel_for(int threads, int64_t tasks, parallel_task *run, void *context) {
    pool *self = threads > 1 && tasks > 1 && !in_loop ? own_pool() : NULL;
    if (!self) {
        take_tasks(&(loop){0, tasks, run, context}, 0);
        return;
    }
    self->current = (loop){0, tasks, run, context};
    begin(self, threads);
    while (self->helpers < min_i64(min_i64(threads, tasks) - 1, MOST_HELPERS) &&
           pthread_create(&self->handles[self->helpers], NULL, help, self) == 0)
        self->helpers++;
    in_loop = true;
    take_tasks(&self->current, 0);
    in_loop = false;
    self->open = false;
    for (unsigned joined = self->joined.value; joined > 0;)
        joined = await_change(&self->joined, joined, SPIN);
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
