/* Runs a worker's ranks as threads, which wait for tasks. */
#include <unistd.h>

#include "base/float_mode.h"
#include "collective/communicator.h"

typedef struct rank_thread {
    rank_threads *all;
    communicator *comm;
    pthread_t thread;
} rank_thread;

struct rank_threads {
    rank_threads_plan plan;
    local_group *group;   /* whose memory has this too */
    rank_thread *threads; /* [started]: one for each rank but the caller's */
    int32_t started;
    pid_t process;
    bool takes_turns;    /* on the GPUs, with the process's other jobs */
    double spin_seconds; /* of a wait that are spent awake, which is cheaper if it is short */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t posted, answered;
    rank_main *task;
    void *context;
    _Atomic int64_t posts;   /* so far: the tasks, and then the order to stop */
    int64_t last_post;       /* that order's number; 0 until it is given */
    _Atomic int64_t answers; /* to the latest task */
    bool failed;
};

/* Returns with the lock, once `counter` has reached `awaited`. */
static void await_count(rank_threads *self, pthread_cond_t *changed, const _Atomic int64_t *counter,
                        int64_t awaited) {
    for (double end = clock_seconds() + self->spin_seconds; clock_seconds() < end;)
        if (*counter >= awaited && pthread_mutex_trylock(&self->lock) == 0)
            return;
    pthread_mutex_lock(&self->lock);
    while (*counter < awaited)
        pthread_cond_wait(changed, &self->lock);
}

static void take_leave(const rank_threads_plan *plan, communicator *comm, gbt_status outcome) {
    (void)comm_announce(comm,
                        plan->farewell ? plan->farewell(plan->context, comm, outcome) : outcome);
    comm_drop_device(comm);
}

static void *do_tasks(void *argument) {
    const rank_thread *own = argument;
    rank_threads *self = own->all;
    gbt_status status = GBT_OK;
    (void)float_mode_enter();
    for (int64_t next = 1; status == GBT_OK; next++) {
        await_count(self, &self->posted, &self->posts, next);
        const bool stops = next == self->last_post;
        pthread_mutex_unlock(&self->lock);
        if (stops)
            break;
        status = self->task(self->context, own->comm);
        pthread_mutex_lock(&self->lock);
        self->failed |= status != GBT_OK;
        if (++self->answers == self->started)
            pthread_cond_signal(&self->answered);
        pthread_mutex_unlock(&self->lock);
    }
    take_leave(&self->plan, own->comm, status);
    return NULL;
}

/* Frees the ranks. `outcome` is that of the caller's. */
static gbt_status disband(rank_threads **threads, gbt_status outcome) {
    rank_threads *self = *threads;
    *threads = NULL;
    pthread_mutex_lock(&self->lock);
    self->last_post = ++self->posts;
    pthread_cond_broadcast(&self->posted);
    pthread_mutex_unlock(&self->lock);
    if (self->plan.caller_leads)
        take_leave(&self->plan, self->group->ranks, outcome);
    for (int32_t t = 0; t < self->started; t++)
        pthread_join(self->threads[t].thread, NULL);
    const gbt_status status = barrier_result(self->group->group);
    local_group_free(self->group);
    return status;
}

gbt_status rank_threads_start(rank_threads **threads, const rank_threads_plan *plan) {
    const int32_t ranks = plan->worker.ranks;
    local_group *group;
    *threads = NULL;
    TRY(local_group_create(&plan->worker, true, NULL, &group));
    rank_threads *self = ARENA_ARRAY(&group->memory, rank_threads, 1);
    rank_thread *each = ARENA_ARRAY(&group->memory, rank_thread, ranks);
    if (group->memory.failed) {
        (void)comm_announce(group->ranks, OUT_OF_MEMORY());
        local_group_free(group);
        return GBT_ERROR_MEMORY;
    }
    *threads = self;
    *self = (rank_threads){.plan = *plan,
                           .group = group,
                           .threads = each,
                           .process = getpid(),
                           .takes_turns = plan->worker.gpus != 0 && comm_may_use_nccl(group->ranks),
                           .spin_seconds =
                               plan->caller_leads && ranks <= parallel_threads(0) ? 50e-6 : 0,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .posted = PTHREAD_COND_INITIALIZER,
                           .answered = PTHREAD_COND_INITIALIZER};
    /* OpenMP may have pinned all the workers' threads to the same CPU. */
    self->plan.caller_leads &= !(plan->worker.cluster && affinity_is_pinned());
    for (int32_t rank = self->plan.caller_leads; rank < ranks; rank++, each++, self->started++) {
        *each = (rank_thread){.all = self, .comm = &group->ranks[rank]};
        if (start_thread(&each->thread, do_tasks, each) != GBT_OK) {
            set_failure_message("%s; use fewer ranks", failure_message());
            (void)disband(threads, comm_announce(each->comm, GBT_ERROR_MEMORY));
            return GBT_ERROR_MEMORY;
        }
    }
    return GBT_OK;
}

static gbt_status run_task(rank_threads **threads, rank_main *task, void *context) {
    rank_threads *self = *threads;
    pthread_mutex_lock(&self->lock);
    self->task = task;
    self->context = context;
    self->answers = 0;
    self->posts++;
    pthread_cond_broadcast(&self->posted);
    pthread_mutex_unlock(&self->lock);
    const gbt_status status = self->plan.caller_leads ? task(context, self->group->ranks) : GBT_OK;
    if (status != GBT_OK)
        return disband(threads, status);
    await_count(self, &self->answered, &self->answers, self->started);
    const bool failed = self->failed;
    pthread_mutex_unlock(&self->lock);
    return failed ? disband(threads, GBT_OK) : GBT_OK;
}

/* Without a task, it stops the ranks. */
gbt_status rank_threads_run(rank_threads **threads, rank_main *task, void *context) {
    if ((*threads)->started > 0 && (*threads)->process != getpid()) {
        *threads = NULL; /* its locks may be held, so its memory stays */
        return FAIL(GBT_ERROR_ARGUMENT, "this trainer's ranks are threads of the process that this "
                                        "one was forked from; continue its model with a new one");
    }
    const worker_plan turn = (*threads)->takes_turns ? (*threads)->plan.worker : (worker_plan){0};
    gbt_status status = turn_take(&turn);
    if (status != GBT_OK)
        return disband(threads, barrier_announce((*threads)->group->group, ELSEWHERE, status));
    status = task ? run_task(threads, task, context) : disband(threads, GBT_OK);
    turn_end(&turn);
    return status;
}

gbt_status rank_threads_stop(rank_threads **threads) {
    return *threads ? rank_threads_run(threads, NULL, NULL) : GBT_OK;
}

gbt_status run_ranks(int32_t ranks, double timeout, rank_main *run, void *context) {
    const rank_threads_plan plan = {{.ranks = ranks, .timeout = timeout}, .caller_leads = true};
    rank_threads *threads;
    TRY(rank_threads_start(&threads, &plan));
    const float_mode saved = float_mode_enter();
    const gbt_status status = rank_threads_run(&threads, run, context);
    float_mode_leave(saved);
    return status == GBT_OK ? rank_threads_stop(&threads) : status;
}
