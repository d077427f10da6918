/* The life of the stand-in's communicators. */
#include <stdlib.h>
#include <string.h>

#include "sim/core.h"
#include "sim/counts.h"
#include "sim/nccl/stand_in.h"

static clique *cliques;

nccl_result ncclGetVersion(int *version) {
    *version = (int)sim.nccl_version;
    return NCCL_SUCCESS;
}

const char *ncclGetErrorString(nccl_result result) {
    switch (result) {
    case NCCL_SYSTEM_ERROR:
        return "unhandled system error";
    case NCCL_INVALID_ARGUMENT:
        return "invalid argument";
    case NCCL_INVALID_USAGE:
        return "invalid usage";
    default:
        return "no error";
    }
}

const char *ncclGetLastError(nccl_comm *comm) {
    (void)comm;
    return "";
}

static clique *new_clique(struct table *shared) {
    clique *group = sim_allocate(sizeof *group);
    group->shared = shared;
    group->next = cliques;
    return cliques = group;
}

/* Among threads an id is the address of its clique. */
nccl_result ncclGetUniqueId(nccl_id *id) {
    SIM_LOCKED;
    if (processes_make_id(id))
        return NCCL_SUCCESS;
    clique *group = new_clique(NULL);
    *id = (nccl_id){{0}};
    memcpy(id->bytes, &group, sizeof(void *));
    return NCCL_SUCCESS;
}

static clique *find_clique(const nccl_id *id) {
    struct table *shared = processes_join(id);
    if (shared)
        return new_clique(shared);
    for (clique *group = cliques; group; group = group->next)
        if (memcmp(id->bytes, &group, sizeof(void *)) == 0)
            return group;
    sim_fault("ncclCommInitRankConfig got an id that ncclGetUniqueId didn't make");
}

static bool shares_a_device(const clique *group) {
    for (int rank = 0; rank < group->size; rank++)
        for (int other = 0; other < rank; other++)
            if (group->ranks[rank].device == group->ranks[other].device)
                return true;
    return false;
}

nccl_result ncclCommInitRankConfig(nccl_comm **comm, int ranks, nccl_id id, int rank,
                                   nccl_config *config) {
    SIM_LOCKED;
    if (config->magic != NCCL_CONFIG_MAGIC || config->size < sizeof *config || rank < 0 ||
        rank >= ranks || ranks > SIM_MAX_DEVICES)
        return NCCL_INVALID_ARGUMENT;
    clique *group = find_clique(&id);
    if ((group->joined && group->size != ranks) || group->ranks[rank].clique)
        sim_fault("the ranks disagree on their numbers in ncclCommInitRankConfig");
    *comm = &group->ranks[rank];
    const char *overruling = getenv("NCCL_COMM_BLOCKING");
    **comm = (nccl_comm){.clique = group,
                         .rank = rank,
                         .device = sim_current_device(),
                         .blocking = overruling ? *overruling != '0' : config->blocking != 0};
    group->size = ranks;
    if (++group->joined == ranks && !group->shared && shares_a_device(group))
        for (int other = 0; other < ranks; other++)
            group->ranks[other].error = NCCL_INVALID_USAGE;
    return stand_in_return(*comm);
}

nccl_result stand_in_check(const nccl_comm *comm, const char *call) {
    if (comm->phase == ENDED)
        sim_fault("%s on a communicator that was destroyed or aborted", call);
    if (comm->entered)
        sim_fault("%s on a communicator that another thread is inside", call);
    return comm->error;
}

nccl_result stand_in_check_ready(const nccl_comm *comm, const char *call) {
    nccl_result error = stand_in_check(comm, call);
    if (error == NCCL_SUCCESS && comm->phase == FINALIZED)
        sim_fault("%s on a communicator that was finalized", call);
    if (error == NCCL_SUCCESS && comm->phase != READY)
        sim_fault("ncclInProgress was ignored: %s before the last call was complete", call);
    return error;
}

void stand_in_enter(nccl_comm *comm, comm_phase phase) {
    comm->phase = phase;
    comm->polled = false;
}

static void make_progress(nccl_comm *comm) {
    clique *group = comm->clique;
    if (group->shared)
        processes_update(group, false);
    if (comm->phase == STARTING && group->joined == group->size)
        stand_in_enter(comm, READY);
    else if (comm->phase == ENQUEUING && group->shared)
        stand_in_trade(comm);
    else if (comm->phase == ENQUEUING && (!comm->blocking || stand_in_is_connected(comm)))
        stand_in_enqueue(comm);
    else if (comm->phase == FINALIZING && group->finalizing == group->size)
        stand_in_enter(comm, FINALIZED);
}

static bool is_in_progress(const nccl_comm *comm) {
    return comm->phase == STARTING || comm->phase == ENQUEUING || comm->phase == FINALIZING;
}

/* NCCL gives each call of a communicator that doesn't block to a new thread. */
nccl_result stand_in_return(nccl_comm *comm) {
    if (!comm->blocking) {
        sim_host.threads++;
        return NCCL_IN_PROGRESS;
    }
    comm->entered = true;
    for (make_progress(comm); is_in_progress(comm) && comm->error == NCCL_SUCCESS;
         make_progress(comm))
        sim_pause();
    comm->entered = false;
    return comm->phase == ENDED ? NCCL_SYSTEM_ERROR : comm->error;
}

/* Nothing completes at the first poll, so that polling once isn't enough. */
nccl_result ncclCommGetAsyncError(nccl_comm *comm, nccl_result *state) {
    SIM_LOCKED;
    *state = stand_in_check(comm, __func__);
    if (*state != NCCL_SUCCESS)
        return NCCL_SUCCESS;
    if (comm->polled)
        make_progress(comm);
    comm->polled = true;
    if (is_in_progress(comm))
        *state = NCCL_IN_PROGRESS;
    return NCCL_SUCCESS;
}

nccl_result ncclCommFinalize(nccl_comm *comm) {
    SIM_LOCKED;
    if (stand_in_check_ready(comm, __func__) != NCCL_SUCCESS)
        return comm->error;
    if (comm->waiting)
        sim_fault("ncclCommFinalize before the rank has waited for its last collective");
    comm->clique->finalizing++;
    if (comm->clique->shared)
        processes_update(comm->clique, true);
    stand_in_enter(comm, FINALIZING);
    return stand_in_return(comm);
}

static nccl_result end_communicator(nccl_comm *comm) {
    if (comm->phase == ENQUEUING)
        stand_in_enqueue(comm);
    sim_communicators[comm->device] -= (int)(comm->calls - comm->completed);
    stand_in_enter(comm, ENDED);
    sim_note_progress();
    return NCCL_SUCCESS;
}

nccl_result ncclCommDestroy(nccl_comm *comm) {
    SIM_LOCKED;
    (void)stand_in_check(comm, __func__);
    if (comm->phase != FINALIZED)
        sim_fault("ncclCommDestroy can block unless ncclCommFinalize has completed");
    return end_communicator(comm);
}

/* It is the one way out of a collective that waits to connect. */
nccl_result ncclCommAbort(nccl_comm *comm) {
    SIM_LOCKED;
    if (comm->phase != ENQUEUING)
        (void)stand_in_check(comm, __func__);
    return end_communicator(comm);
}
