/* The stand-in's collectives. Each blocks its stream until every rank's stream has reached its own.
 */
#include <stdlib.h>
#include <string.h>

#include "sim/core.h"
#include "sim/counts.h"
#include "sim/memory.h"
#include "sim/nccl/stand_in.h"

typedef enum collective { ALL_REDUCE, REDUCE_SCATTER, ALL_GATHER } collective;

/* One rank's part in one collective. */
struct reduction {
    sim_work work;
    nccl_comm *comm;
    sim_stream *stream;
    int64_t place; /* in the stream: the count of work before it */
    const uint64_t *from;
    uint64_t *to;
    collective kind;
    size_t count;        /* of `to` */
    size_t given, total; /* the counts of `from`, and of all that is combined */
    bool dead, done;
    reduction *next;
};

static bool is_reached(const reduction *part) {
    return part && !part->dead && part->comm->phase != ENDED &&
           part->stream->finished == part->place;
}

/* `like` is any rank's part. */
static void combine(uint64_t *sums, const reduction *like, int rank, const uint64_t *values) {
    for (size_t i = 0; i < like->given; i++)
        sums[(like->kind == ALL_GATHER ? (size_t)rank * like->given : 0) + i] += values[i];
}

static void deliver(const reduction *part, const uint64_t *sums) {
    nccl_comm *comm = part->comm;
    sim_expose(comm->device);
    if (part->count)
        memcpy(part->to,
               sums + (part->kind == REDUCE_SCATTER ? (size_t)comm->rank * part->count : 0),
               part->count * sizeof *sums);
    comm->completed++;
    sim_communicators[comm->device]--;
}

static void sum_all(clique *group) {
    const reduction *first = group->ranks[0].waiting;
    const collective kind = first->kind;
    const size_t count = first->count;
    uint64_t *sums = sim_allocate((first->total + 1) * sizeof *sums);
    for (int rank = 0; rank < group->size; rank++) {
        const reduction *part = group->ranks[rank].waiting;
        if (part->count != count || part->kind != kind)
            sim_fault(
                "the ranks disagree on allreduce %lld: rank 0 has %zu values, rank %d has %zu",
                (long long)part->comm->completed + 1, count, rank, part->count);
        sim_expose(part->comm->device);
        combine(sums, part, rank, part->from);
    }
    for (int rank = group->size - 1; rank >= 0; rank--) {
        nccl_comm *comm = &group->ranks[rank];
        deliver(comm->waiting, sums);
        comm->waiting->done = true;
        comm->waiting = comm->waiting->next;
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

/* Each kind has one algorithm for small calls, and another for large ones. */
static unsigned algorithm_bit(const reduction *part) {
    return 1U << (2 * part->kind + (part->total >= SIM_LARGE_COLLECTIVE));
}

bool stand_in_is_connected(const nccl_comm *comm) {
    for (int rank = 0; rank < comm->clique->size; rank++)
        if (!(comm->clique->ranks[rank].connected & algorithm_bit(comm->held)))
            return false;
    return true;
}

void stand_in_trade(nccl_comm *comm) {
    const reduction *part = comm->held;
    const clique *group = comm->clique;
    if (part->dead && !sim.dies_silently)
        comm->error = NCCL_SYSTEM_ERROR;
    if (part->dead || !sim_advance(part->stream, part->stream->queued))
        return;
    sim_expose(comm->device);
    if (!processes_offered(group, comm->rank, comm->calls))
        processes_offer(comm, part->from, part->given);
    for (int rank = 0; rank < group->size; rank++)
        if (!processes_offered(group, rank, comm->calls))
            return;
    uint64_t *sums = sim_allocate((part->total + 1) * sizeof *sums);
    for (int rank = 0; rank < group->size; rank++)
        combine(sums, part, rank, processes_offered(group, rank, comm->calls));
    deliver(part, sums);
    part->stream->promised = false;
    free(sums);
    free(comm->held);
    comm->held = NULL;
    stand_in_enter(comm, READY);
}

void stand_in_enqueue(nccl_comm *comm) {
    reduction *part = comm->held, **link = &comm->waiting;
    while (*link)
        link = &(*link)->next;
    *link = part;
    comm->held = NULL;
    stand_in_enter(comm, READY);
    part->stream->promised = false;
    part->stream->follows = ++sim_collectives[comm->device];
    part->place = part->stream->queued;
    sim_enqueue(part->stream, &part->work);
}

/* Buffers that overlap must lie as NCCL's in-place forms have them. */
static void check_buffers(const reduction *part, const char *call) {
    const nccl_comm *comm = part->comm;
    if (!sim_owns(comm->device, part->from, part->given * sizeof *part->from) ||
        !sim_owns(comm->device, part->to, part->count * sizeof *part->to))
        sim_fault("%s on values that aren't within an allocation of device %d", call, comm->device);
    const size_t rank = (size_t)comm->rank;
    if (part->from < part->to + part->count && part->to < part->from + part->given &&
        part->from + (part->kind == REDUCE_SCATTER ? rank * part->count : 0) !=
            part->to + (part->kind == ALL_GATHER ? rank * part->given : 0))
        sim_fault("%s on buffers that overlap, and aren't in place", call);
}

/* NCCL connects the ranks for an algorithm when that is first used, on a thread of its own. */
static void count_call(const reduction *part) {
    nccl_comm *comm = part->comm;
    const int64_t bytes = (int64_t)(part->total * sizeof *part->from);
    sim_host.collectives++;
    sim_host.collective_bytes += bytes;
    sim_host.sent_bytes +=
        (part->kind == ALL_REDUCE ? 2 : 1) * (bytes - bytes / comm->clique->size);
    sim_host.threads += !(comm->connected & algorithm_bit(part));
    comm->connected |= algorithm_bit(part);
}

static nccl_result hold(reduction part, int type, int operation, void *stream, const char *call) {
    SIM_LOCKED;
    nccl_comm *comm = part.comm;
    if (stand_in_check_ready(comm, call) != NCCL_SUCCESS)
        return comm->error;
    if (type != NCCL_TYPE_INT64 || operation != NCCL_OPERATION_SUM)
        sim_fault("the stand-in for NCCL only sums int64");
    if (sim_find_stream(stream, &part.stream) != cudaSuccess || part.stream->device != comm->device)
        sim_fault("%s on a stream that isn't on device %d", call, comm->device);
    part.total = part.count * (part.kind == ALL_REDUCE ? 1 : (size_t)comm->clique->size);
    part.given = part.kind == REDUCE_SCATTER ? part.total : part.count;
    part.count = part.kind == ALL_GATHER ? part.total : part.count;
    if (part.count)
        check_buffers(&part, call);
    comm->calls++;
    count_call(&part);
    sim_communicators[comm->device]++;
    part.work.run = run_reduction;
    part.dead = comm->rank == sim.dying_rank && comm->calls == sim.dying_call;
    comm->held = sim_allocate(sizeof part);
    *comm->held = part;
    part.stream->promised = true;
    stand_in_enter(comm, ENQUEUING);
    return stand_in_return(comm);
}

#define PART(which)                                                                                \
    (reduction) {                                                                                  \
        .kind = (which), .comm = comm, .from = from, .to = to, .count = count                      \
    }

nccl_result ncclAllReduce(const void *from, void *to, size_t count, int type, int operation,
                          nccl_comm *comm, void *stream) {
    return hold(PART(ALL_REDUCE), type, operation, stream, __func__);
}

nccl_result ncclReduceScatter(const void *from, void *to, size_t count, int type, int operation,
                              nccl_comm *comm, void *stream) {
    return hold(PART(REDUCE_SCATTER), type, operation, stream, __func__);
}

nccl_result ncclAllGather(const void *from, void *to, size_t count, int type, nccl_comm *comm,
                          void *stream) {
    return hold(PART(ALL_GATHER), type, NCCL_OPERATION_SUM, stream, __func__);
}
