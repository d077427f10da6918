/* Workers as threads. Their callbacks are carried by a second group of threads. */
#include "collective/joints.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "collective/collective.h"

enum { MOST = 64 };

typedef struct worker {
    joint kind;
    int rank, size;
    worker_main *run;
    const void *context;
    gbt_comm *comm, *carrier;
    gbt_nccl_id id;
    pthread_t thread;
    bool content;
} worker;

static int sum(void *carrier, int64_t *values, int64_t count, double timeout) {
    comm_shorten_timeout(carrier, timeout);
    return (int)comm_allreduce(carrier, values, count, "a callback");
}

static int gather(void *carrier, const void *mine, void *all, int64_t bytes, double timeout) {
    comm_shorten_timeout(carrier, timeout);
    return (int)comm_allgather(carrier, mine, all, (size_t)bytes, "a callback");
}

static int broadcast(void *carrier, void *data, int64_t bytes, int64_t root, double timeout) {
    comm_shorten_timeout(carrier, timeout);
    return (int)comm_broadcast_from(carrier, (int32_t)root, data, (size_t)bytes, "a callback");
}

static gbt_status join_by_nccl(worker *self) {
    char device[32];
    (void)snprintf(device, sizeof device, "cuda:%d", self->rank);
    gbt_params *options;
    TRY(gbt_params_create(&options));
    gbt_status status = gbt_params_set(options, "device", device);
    if (status == GBT_OK)
        status = gbt_comm_create_nccl(options, &self->id, self->rank, self->size, &self->comm);
    gbt_params_free(options);
    return status;
}

static gbt_status join(worker *self) {
    if (self->kind == BY_NCCL)
        return join_by_nccl(self);
    if (!self->carrier)
        return GBT_OK;
    const gbt_comm_callbacks callbacks = {
        comm_rank(self->carrier), comm_size(self->carrier), self->carrier, sum, gather, broadcast};
    return gbt_comm_create_callbacks(NULL, &callbacks, &self->comm);
}

static bool run_threads(worker *all, int size);

/* A worker of the transport stands for one process, with its threads. */
static bool run_process(const worker *self) {
    const int size = self->rank == 0 ? 1 : self->size - 1;
    gbt_comm *threads[MOST];
    worker all[MOST];
    if (gbt_comm_create_threads(NULL, self->comm, size, threads) != GBT_OK)
        return false;
    for (int i = 0; i < size; i++)
        all[i] = (worker){BY_THREADS, .run = self->run, self->context, .comm = threads[i]};
    return run_threads(all, size);
}

static void *run_one(void *argument) {
    worker *self = argument;
    if (join(self) != GBT_OK)
        (void)fprintf(stderr, "rank %d can't join: %s\n", self->rank, gbt_last_error());
    else if (self->kind == BY_THREADS_ON_A_TRANSPORT)
        self->content = run_process(self);
    else
        self->content = self->run(self->comm, self->context);
    gbt_comm_free(self->comm);
    gbt_comm_free(self->carrier);
    return NULL;
}

static bool run_threads(worker *all, int size) {
    bool content = true;
    for (int i = 0; i < size; i++)
        if (pthread_create(&all[i].thread, NULL, run_one, &all[i]) != 0)
            abort();
    for (int i = 0; i < size; i++) {
        pthread_join(all[i].thread, NULL);
        content &= all[i].content;
    }
    return content;
}

bool run_workers(joint kind, int size, worker_main *run, const void *context) {
    const int count = kind == BY_THREADS_ON_A_TRANSPORT ? 2 : size;
    gbt_comm *group[MOST] = {0};
    gbt_nccl_id id = {{0}};
    worker all[MOST];
    if (kind == BY_NCCL ? gbt_comm_make_nccl_id(NULL, &id)
                        : gbt_comm_create_threads(NULL, NULL, count, group))
        return false;
    for (int i = 0; i < count; i++) {
        all[i] = (worker){kind, i, size, run, context, .id = id};
        *(kind == BY_THREADS ? &all[i].comm : &all[i].carrier) = group[i];
    }
    return run_threads(all, count);
}
