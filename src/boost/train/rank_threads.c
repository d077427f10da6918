/* Keeps ranks waiting for tasks. */
#include "boost/train/trainer.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

/* A status with its message, on the way from one thread to another. */
typedef struct verdict {
    gbt_status status;
    char message[MESSAGE_SIZE];
} verdict;

struct rank_threads {
    rank_threads_plan plan;
    pthread_t keeper; /* is inside run_worker for as long as the ranks live */
    bool joined;
    bool takes_turns;    /* on the GPUs, with the process's other jobs */
    double spin_seconds; /* of a wait that are spent awake, which is cheaper if it is short */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t posted, answered, released;
    rank_main *task;
    void *context;
    _Atomic int64_t tasks;   /* posted so far */
    _Atomic int64_t pending; /* ranks that have yet to answer */
    bool failed, stopping;
    communicator *lent; /* rank 0's, if the caller leads */
    bool given_back;
    verdict of_caller, of_ranks;
};

static verdict verdict_of(gbt_status status) {
    verdict result = {.status = status};
    if (status != GBT_OK)
        (void)snprintf(result.message, sizeof result.message, "%s", failure_message());
    return result;
}

static gbt_status adopt(const verdict *given) {
    return given->status == GBT_OK ? GBT_OK : FAIL(given->status, "%s", given->message);
}

/* Takes the lock, as soon as `counter` has reached `awaited` or the time for spinning is up. */
static void lock_at(rank_threads *self, const _Atomic int64_t *counter, int64_t awaited) {
    for (double end = clock_seconds() + self->spin_seconds; clock_seconds() < end;)
        if (*counter == awaited && pthread_mutex_trylock(&self->lock) == 0)
            return;
    pthread_mutex_lock(&self->lock);
}

static void answer(rank_threads *self, gbt_status status) {
    pthread_mutex_lock(&self->lock);
    self->failed |= status != GBT_OK;
    if (--self->pending == 0)
        pthread_cond_signal(&self->answered);
    pthread_mutex_unlock(&self->lock);
}

static gbt_status lend_rank(rank_threads *self, communicator *comm) {
    self->lent = comm;
    answer(self, GBT_OK);
    pthread_mutex_lock(&self->lock);
    while (!self->given_back)
        pthread_cond_wait(&self->released, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return adopt(&self->of_caller);
}

/* False if the group of rank threads stops instead. */
static bool await_task(rank_threads *self, int64_t done) {
    lock_at(self, &self->tasks, done + 1);
    while (self->tasks == done && !self->stopping)
        pthread_cond_wait(&self->posted, &self->lock);
    bool posted = self->tasks > done;
    pthread_mutex_unlock(&self->lock);
    return posted;
}

static gbt_status perform(const rank_threads *self, communicator *comm) {
    TRY(self->task(self->context, comm));
    return comm_wait_device(comm);
}

static gbt_status do_tasks(rank_threads *self, communicator *comm) {
    gbt_status status = GBT_OK;
    answer(self, status);
    for (int64_t done = 0; status == GBT_OK && await_task(self, done); done++) {
        status = perform(self, comm);
        answer(self, status);
    }
    return self->plan.farewell(self->plan.context, comm, status);
}

static gbt_status run_tasks(void *context, communicator *comm) {
    rank_threads *self = context;
    if (comm_local_rank(comm) == 0)
        self->takes_turns = self->plan.worker.gpus != 0 && comm_may_use_nccl(comm);
    bool present = true; /* no rank may sleep unless all have started */
    gbt_status status = comm_broadcast(comm, &present, sizeof present, "starting");
    if (status != GBT_OK) {
        answer(self, status);
        return status;
    }
    return self->plan.caller_leads && comm_local_rank(comm) == 0 ? lend_rank(self, comm)
                                                                 : do_tasks(self, comm);
}

static void *keep(void *context) {
    rank_threads *self = context;
    self->of_ranks = verdict_of(run_worker(&self->plan.worker, run_tasks, self));
    pthread_mutex_lock(&self->lock);
    self->failed |= self->of_ranks.status != GBT_OK;
    self->pending = 0;
    pthread_cond_signal(&self->answered);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Whether all ranks are well. */
static bool await_answers(rank_threads *self) {
    lock_at(self, &self->pending, 0);
    while (self->pending > 0)
        pthread_cond_wait(&self->answered, &self->lock);
    bool well = !self->failed;
    pthread_mutex_unlock(&self->lock);
    return well;
}

/* `outcome` is that of the lent rank, whose own thread then announces it to the others. */
static gbt_status disband(rank_threads *self, gbt_status outcome) {
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->posted);
    pthread_mutex_unlock(&self->lock);
    if (self->lent)
        self->of_caller = verdict_of(self->plan.farewell(self->plan.context, self->lent, outcome));
    pthread_mutex_lock(&self->lock);
    self->given_back = true;
    pthread_cond_signal(&self->released);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->keeper, NULL);
    self->joined = true;
    return adopt(&self->of_ranks);
}

gbt_status rank_threads_start(const rank_threads_plan *plan, rank_threads **result) {
    rank_threads *self = *result = ALLOCATE(rank_threads, 1);
    if (!self)
        return OUT_OF_MEMORY();
    bool has_cores = plan->caller_leads && plan->worker.ranks <= parallel_threads(0);
    *self = (rank_threads){.plan = *plan,
                           .spin_seconds = has_cores ? 50e-6 : 0,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .posted = PTHREAD_COND_INITIALIZER,
                           .answered = PTHREAD_COND_INITIALIZER,
                           .released = PTHREAD_COND_INITIALIZER,
                           .pending = plan->worker.ranks};
    int error = pthread_create(&self->keeper, NULL, keep, self);
    self->joined = error != 0;
    if (!error && await_answers(self))
        return GBT_OK;
    *result = NULL;
    TRY(rank_threads_stop(self));
    return FAIL(GBT_ERROR_MEMORY, "can't start a thread: %s", strerror(error));
}

static gbt_status run_task(rank_threads *self, rank_main *task, void *context) {
    pthread_mutex_lock(&self->lock);
    self->task = task;
    self->context = context;
    self->tasks++;
    self->pending = self->plan.worker.ranks - self->plan.caller_leads;
    pthread_cond_broadcast(&self->posted);
    pthread_mutex_unlock(&self->lock);
    gbt_status status = self->lent ? perform(self, self->lent) : GBT_OK;
    return status == GBT_OK && await_answers(self) ? GBT_OK : disband(self, status);
}

/* Runs a task, or without one ends the ranks. */
static gbt_status in_turn(rank_threads *self, rank_main *task, void *context) {
    gbt_status status = self->takes_turns ? turn_take(&self->plan.worker) : GBT_OK;
    if (status != GBT_OK) {
        const verdict refusal = verdict_of(status);
        (void)disband(self, status);
        return adopt(&refusal);
    }
    status = task ? run_task(self, task, context) : disband(self, GBT_OK);
    if (self->takes_turns)
        turn_end(&self->plan.worker);
    return status;
}

gbt_status rank_threads_run(rank_threads *self, rank_main *task, void *context) {
    return in_turn(self, task, context);
}

gbt_status rank_threads_stop(rank_threads *self) {
    if (!self)
        return GBT_OK;
    gbt_status status = self->joined ? GBT_OK : in_turn(self, NULL, NULL);
    pthread_cond_destroy(&self->posted);
    pthread_cond_destroy(&self->answered);
    pthread_cond_destroy(&self->released);
    pthread_mutex_destroy(&self->lock);
    memory_free(self);
    return status;
}
