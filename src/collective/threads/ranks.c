/* Starts a worker's ranks as threads. */
#include <pthread.h>
#include <string.h>

#include "base/float_mode.h"
#include "collective/communicator.h"

typedef struct rank_thread {
    communicator *comm;
    rank_main *run;
    void *context;
    pthread_t thread;
} rank_thread;

static void *run_rank(void *argument) {
    rank_thread *self = argument;
    float_mode saved = float_mode_enter();
    (void)comm_announce(self->comm, self->run(self->context, self->comm));
    comm_drop_device(self->comm);
    float_mode_leave(saved);
    return NULL;
}

static void run_threads(rank_thread *threads, int32_t ranks) {
    int32_t started = 1;
    for (; started < ranks; started++) {
        int error = pthread_create(&threads[started].thread, NULL, run_rank, &threads[started]);
        if (error) {
            set_failure_message("can't start a thread: %s; use fewer ranks", strerror(error));
            (void)comm_announce(threads[started].comm, GBT_ERROR_MEMORY);
            break;
        }
    }
    if (started == ranks)
        run_rank(&threads[0]);
    for (int32_t rank = 1; rank < started; rank++)
        pthread_join(threads[rank].thread, NULL);
}

gbt_status run_worker(const worker_plan *plan, rank_main *run, void *context) {
    local_group *own;
    TRY(local_group_create(plan, true, &own));
    rank_thread *threads = ALLOCATE(rank_thread, plan->ranks);
    if (threads) {
        for (int32_t rank = 0; rank < plan->ranks; rank++)
            threads[rank] = (rank_thread){.comm = &own->ranks[rank], run, context};
        run_threads(threads, plan->ranks);
    }
    gbt_status status =
        threads ? barrier_result(own->group) : comm_announce(own->ranks, OUT_OF_MEMORY());
    memory_free(threads);
    local_group_free(own);
    return status;
}

gbt_status run_ranks(int32_t ranks, double timeout, rank_main *run, void *context) {
    return run_worker(&(worker_plan){.ranks = ranks, .timeout = timeout}, run, context);
}
