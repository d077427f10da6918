/* The stand-in's allreduce. It blocks its stream until every rank's stream has reached its own. */
#include <stdlib.h>
#include <string.h>

#include "sim/core.h"
#include "sim/memory.h"
#include "sim/nccl/stand_in.h"

/* One rank's part in one allreduce. */
struct reduction {
    sim_work work;
    nccl_comm *comm;
    sim_stream *stream;
    int64_t place; /* in the stream: the count of work before it */
    const uint64_t *from;
    uint64_t *to;
    size_t count;
    bool dead, done;
    reduction *next;
};

static bool is_reached(const reduction *part) {
    return part && !part->dead && part->comm->phase != ENDED &&
           part->stream->finished == part->place;
}

static void sum_all(clique *group) {
    size_t count = group->ranks[0].waiting->count;
    uint64_t *sums = sim_allocate((count + 1) * sizeof *sums);
    for (int rank = 0; rank < group->size; rank++) {
        const reduction *part = group->ranks[rank].waiting;
        if (part->count != count)
            sim_fault(
                "the ranks disagree on allreduce %lld: rank 0 has %zu values, rank %d has %zu",
                (long long)part->comm->completed + 1, count, rank, part->count);
        sim_expose(part->comm->device);
        for (size_t i = 0; i < count; i++)
            sums[i] += part->from[i];
    }
    for (int rank = group->size - 1; rank >= 0; rank--) {
        nccl_comm *comm = &group->ranks[rank];
        sim_expose(comm->device);
        if (count)
            memcpy(comm->waiting->to, sums, count * sizeof *sums);
        comm->waiting->done = true;
        comm->waiting = comm->waiting->next;
        comm->completed++;
    }
    free(sums);
    sim_note_progress();
}

/* An abort frees the stream, and leaves rubbish. */
static void abandon(reduction *part) {
    reduction **link = &part->comm->waiting;
    while (*link != part)
        link = &(*link)->next;
    *link = part->next;
    sim_expose(part->comm->device);
    if (sim_owns(part->comm->device, part->to, part->count * sizeof *part->to))
        memset(part->to, SIM_POISON, part->count * sizeof *part->to);
}

static bool run_reduction(sim_work *work) {
    reduction *part = (reduction *)work;
    clique *group = part->comm->clique;
    if (!part->done && part->comm->phase == ENDED) {
        abandon(part);
        return true;
    }
    if (part->dead && !sim.dies_silently)
        part->comm->error = NCCL_SYSTEM_ERROR;
    /* Real devices go on whether or not their hosts wait for them. */
    for (int rank = 0; rank < group->size && !part->done; rank++) {
        const reduction *peer = group->ranks[rank].waiting;
        if (peer)
            sim_advance(peer->stream, peer->place);
        if (!is_reached(group->ranks[rank].waiting))
            return part->done;
    }
    if (!part->done && part == part->comm->waiting)
        sum_all(group);
    return part->done;
}

void stand_in_enqueue(nccl_comm *comm) {
    reduction *part = comm->held, **link = &comm->waiting;
    while (*link)
        link = &(*link)->next;
    *link = part;
    comm->held = NULL;
    stand_in_enter(comm, READY);
    part->stream->promised = false;
    part->place = part->stream->queued;
    sim_enqueue(part->stream, &part->work);
}

nccl_result ncclAllReduce(const void *from, void *to, size_t count, int type, int operation,
                          nccl_comm *comm, void *stream) {
    SIM_LOCKED;
    if (stand_in_check_ready(comm, __func__) != NCCL_SUCCESS)
        return comm->error;
    if (type != NCCL_TYPE_INT64 || operation != NCCL_OPERATION_SUM)
        sim_fault("the stand-in for NCCL only sums int64");
    sim_stream *queue;
    if (sim_find_stream(stream, &queue) != cudaSuccess || queue->device != comm->device)
        sim_fault("ncclAllReduce on a stream that isn't on device %d", comm->device);
    size_t bytes = count * sizeof(uint64_t);
    if (count && (!sim_owns(comm->device, from, bytes) || !sim_owns(comm->device, to, bytes)))
        sim_fault("ncclAllReduce on values that aren't within an allocation of device %d",
                  comm->device);
    comm->calls++;
    comm->held = sim_allocate(sizeof *comm->held);
    *comm->held = (reduction){
        .work.run = run_reduction,
        .comm = comm,
        .stream = queue,
        .from = from,
        .to = to,
        .count = count,
        .dead = comm->rank == sim.dying_rank && comm->calls == sim.dying_call,
    };
    queue->promised = true;
    stand_in_enter(comm, ENQUEUING);
    return NCCL_IN_PROGRESS;
}
