/* Makes the communicators of a worker's threads, and numbers them within the job. */
#include <stdio.h>
#include <sys/auxv.h>

#include "collective/communicator.h"

typedef struct introduction {
    int64_t ranks;
    uint64_t process, gpus;
} introduction;

/* The kernel's random bytes tell this process from those of any machine. */
static uint64_t this_process(void) {
    uint64_t halves[2];
    memcpy(halves, (const void *)getauxval(AT_RANDOM), sizeof halves); // NOLINT(*-int-to-ptr)
    return halves[0] ^ halves[1];
}

/* NCCL needs a GPU for each rank. */
static bool have_own_gpus(const introduction *all, int32_t workers) {
    for (int32_t m = 0; m < workers; m++) {
        if (all[m].gpus == 0)
            return false;
        for (int32_t earlier = 0; earlier < m; earlier++)
            if (all[earlier].process == all[m].process && (all[earlier].gpus & all[m].gpus))
                return false;
    }
    return true;
}

static gbt_status meet_workers(local_group *self, const worker_plan *plan) {
    const int32_t workers = plan->cluster->size;
    introduction *all = ARENA_ARRAY(&self->memory, introduction, workers);
    self->first_rank = ARENA_ZEROED(&self->memory, int64_t, workers + 1);
    self->parts = ARENA_ARRAY(&self->memory, int64_t, workers + 1);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    all[plan->cluster->rank] = (introduction){plan->ranks, this_process(), plan->gpus};
    TRY(comm_exchange(plan->cluster,
                      (exchange){GATHER, (char *)all, sizeof *all, .step = "counting the ranks",
                                 .timeout = plan->timeout}));
    for (int32_t m = 0; m < workers; m++)
        self->first_rank[m + 1] = self->first_rank[m] + all[m].ranks;
    self->may_use_nccl = have_own_gpus(all, workers);
    return GBT_OK;
}

static locality locality_of_thread(const worker_plan *plan, int32_t thread) {
    locality place = plan->cluster ? plan->cluster->place
                                   : (locality){.host_size = 1, .threads = parallel_threads(0)};
    return (locality){.kind = "threads",
                      .on_gpu = place.on_gpu,
                      .host_rank = place.host_rank * plan->ranks + thread,
                      .host_size = place.host_size * plan->ranks,
                      .threads = max_i32(1, place.threads / plan->ranks)};
}

static gbt_status fill_local_group(local_group *self, const worker_plan *plan) {
    if (plan->ranks < 1)
        return FAIL(GBT_ERROR_ARGUMENT, "a job needs at least one rank, not %d", plan->ranks);
    int32_t first = self->line ? self->line->rank : 0,
            size = self->line ? self->line->size : plan->ranks;
    if (plan->cluster) {
        TRY(meet_workers(self, plan));
        first = (int32_t)self->first_rank[plan->cluster->rank];
        size = (int32_t)self->first_rank[plan->cluster->size];
    }
    self->group = self->own_threads ? barrier_create(&self->memory, plan->ranks, "rank", 0)
                                    : barrier_create(&self->memory, plan->ranks, "worker", first);
    self->ranks = ARENA_ARRAY(&self->memory, communicator, plan->ranks);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int32_t thread = 0; thread < plan->ranks; thread++) {
        self->ranks[thread] = (communicator){.rank = first + thread,
                                             .size = size,
                                             .local_rank = thread,
                                             .local_size = plan->ranks,
                                             .timeout = plan->timeout,
                                             .shared = self,
                                             .place = locality_of_thread(plan, thread)};
        if (plan->cluster)
            comm_shorten_timeout(&self->ranks[thread], plan->cluster->timeout);
    }
    return GBT_OK;
}

gbt_status local_group_create(const worker_plan *plan, bool own_threads, transport *line,
                              local_group **result) {
    local_group *self = ALLOCATE(local_group, 1);
    if (self)
        *self = (local_group){.cluster = plan->cluster,
                              .line = line,
                              .own_threads = own_threads,
                              .may_use_nccl = true,
                              .holders = plan->ranks};
    const gbt_status status = self ? fill_local_group(self, plan) : OUT_OF_MEMORY();
    *result = status == GBT_OK ? self : NULL;
    if (status != GBT_OK)
        local_group_free(self);
    if (plan->cluster)
        (void)comm_announce(plan->cluster, status);
    return status;
}

void local_group_free(local_group *self) {
    if (self)
        arena_free(&self->memory);
    memory_free(self);
}

gbt_status workers_of_threads(communicator *cluster, int32_t count, double timeout,
                              communicator **workers) {
    local_group *made;
    TRY(local_group_create(&(worker_plan){cluster, count, timeout, 0}, false, NULL, &made));
    for (int32_t thread = 0; thread < count; thread++)
        workers[thread] = &made->ranks[thread];
    return GBT_OK;
}

void comm_free(communicator *comm) {
    if (!comm)
        return;
    local_group *self = comm->shared;
    char message[MESSAGE_SIZE]; /* of an earlier failure, which the caller may yet read */
    (void)snprintf(message, sizeof message, "%s", failure_message());
    barrier_announce(self->group, comm->local_rank,
                     FAIL(GBT_ERROR_COLLECTIVE, "it has freed its communicator"));
    if (self->line)
        transport_close(self->line, comm->timeout);
    if (--self->holders == 0)
        local_group_free(self);
    set_failure_message("%s", message);
}

int32_t comm_rank(const communicator *comm) {
    return comm->rank;
}

int32_t comm_size(const communicator *comm) {
    return comm->size;
}

int32_t comm_local_rank(const communicator *comm) {
    return comm->local_rank;
}

int32_t comm_local_size(const communicator *comm) {
    return comm->local_size;
}

void comm_shorten_timeout(communicator *comm, double timeout) {
    comm->timeout = timeout < comm->timeout ? timeout : comm->timeout;
}

locality comm_locality(const communicator *comm) {
    return comm->place;
}
