/* The stand-in for NCCL: a library for dlopen, which calls the simulator in the program that loads
 * it. Every call that may answer ncclInProgress does, a blocking one blocks where the real one
 * may, and what would hang the real one is a fault.
 */
#ifndef GBT_SIM_NCCL_STAND_IN_H
#define GBT_SIM_NCCL_STAND_IN_H

#include "collective/nccl/abi.h"
#include "sim/stream.h"

nccl_get_version ncclGetVersion;
nccl_get_unique_id ncclGetUniqueId;
nccl_init_rank ncclCommInitRankConfig;
nccl_all_reduce ncclAllReduce;
nccl_reduce_scatter ncclReduceScatter;
nccl_all_gather ncclAllGather;
nccl_get_async_error ncclCommGetAsyncError;
nccl_end ncclCommFinalize, ncclCommDestroy, ncclCommAbort;
nccl_get_error_string ncclGetErrorString;
nccl_get_last_error ncclGetLastError;

typedef enum comm_phase { STARTING, READY, ENQUEUING, FINALIZING, FINALIZED, ENDED } comm_phase;

typedef struct reduction reduction;

struct nccl_comm {
    struct clique *clique; /* NULL until the rank joins */
    int rank, device;
    bool blocking;
    bool entered;       /* a thread waits inside a blocking call */
    unsigned connected; /* a bit for each algorithm that it has used */
    comm_phase phase;
    bool polled; /* since the phase began */
    nccl_result error;
    int64_t calls, completed; /* allreduces that were asked for, and that have their result */
    reduction *held;          /* while ENQUEUING */
    reduction *waiting;       /* those on a stream and not completed, oldest first */
};

/* The communicators made from one id. Cliques are never freed, so stale handles can be caught. */
typedef struct clique {
    int size, joined, finalizing;
    nccl_comm ranks[SIM_MAX_DEVICES];
    struct table *shared; /* NULL unless the other ranks are other processes */
    struct clique *next;
} clique;

/* Faults unless the communicator is alive, and no other thread is inside it. Returns its error, if
 * it has one. */
nccl_result stand_in_check(const nccl_comm *comm, const char *call);

/* Likewise, and faults unless it is READY. */
nccl_result stand_in_check_ready(const nccl_comm *comm, const char *call);

void stand_in_enter(nccl_comm *comm, comm_phase phase);

/* Ends a call that is in progress: at once, or if the communicator blocks, when it is complete. */
nccl_result stand_in_return(nccl_comm *comm);

/* Puts the held allreduce on its stream. */
void stand_in_enqueue(nccl_comm *comm);

/* Whether all ranks have come to the algorithm of the held collective. */
bool stand_in_is_connected(const nccl_comm *comm);

/* Among processes: takes the held collective as far as the others allow. */
void stand_in_trade(nccl_comm *comm);

/* False, or NULL, where the ranks are threads. */
bool processes_make_id(nccl_id *id);
struct table *processes_join(const nccl_id *id);

/* Brings the counts of ranks that have joined and are finalizing up to date. */
void processes_update(clique *group, bool finalizes);

/* A rank's values for its latest call; NULL until it has offered them. */
void processes_offer(const nccl_comm *comm, const uint64_t *values, size_t count);
const uint64_t *processes_offered(const clique *group, int rank, int64_t call);

#endif
