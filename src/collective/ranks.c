/* Starts a job's ranks as threads. */
#include <pthread.h>
#include <string.h>

#include "base/float_mode.h"
#include "base/memory.h"
#include "collective/communicator.h"

typedef struct rank_thread {
    communicator comm;
    rank_main *run;
    void *context;
    pthread_t thread;
} rank_thread;

static void *run_rank(void *argument) {
    rank_thread *self = argument;
    float_mode saved = float_mode_enter();
    gbt_status status = self->run(self->context, &self->comm);
    team_announce(self->comm.group, self->comm.rank, status);
    comm_drop_device(&self->comm);
    float_mode_leave(saved);
    return NULL;
}

static void run_threads(team *group, rank_thread *threads, int32_t ranks) {
    int32_t started = 1;
    for (; started < ranks; started++) {
        int error = pthread_create(&threads[started].thread, NULL, run_rank, &threads[started]);
        if (error) {
            set_failure_message("can't start a thread: %s; use fewer ranks", strerror(error));
            team_announce(group, started, GBT_ERROR_MEMORY);
            break;
        }
    }
    if (started == ranks)
        run_rank(&threads[0]);
    for (int32_t rank = 1; rank < started; rank++)
        pthread_join(threads[rank].thread, NULL);
}

gbt_status run_ranks(int32_t ranks, double timeout, rank_main *run, void *context) {
    if (ranks < 1)
        return FAIL(GBT_ERROR_ARGUMENT, "a job needs at least one rank, not %d", ranks);
    team *group = team_create(ranks, timeout);
    rank_thread *threads = ALLOCATE(rank_thread, ranks);
    if (group && threads) {
        for (int32_t rank = 0; rank < ranks; rank++)
            threads[rank] = (rank_thread){
                .comm = {.rank = rank, .size = ranks, .timeout = timeout, .group = group},
                .run = run,
                .context = context};
        run_threads(group, threads, ranks);
    }
    gbt_status status = group && threads ? team_result(group) : OUT_OF_MEMORY();
    memory_free(threads);
    team_free(group);
    return status;
}

int32_t comm_rank(const communicator *comm) {
    return comm->rank;
}

int32_t comm_size(const communicator *comm) {
    return comm->size;
}
