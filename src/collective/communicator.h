/* What a rank's handle holds, for this folder alone. */
#ifndef GBT_COLLECTIVE_COMMUNICATOR_H
#define GBT_COLLECTIVE_COMMUNICATOR_H

#include "collective/nccl/session.h"
#include "collective/threads/threads.h"
#include "collective/transport.h"

/* Threads that meet in memory, of which the first talks to the rest of the job, if there is any:
 * through another communicator, or as the only thread on a transport. */
typedef struct local_group {
    barrier *group;
    communicator *cluster;
    transport *line;
    int64_t *first_rank; /* [size of workers + 1]: of each worker */
    int64_t *parts;      /* likewise: room for the workers' parts of an exchange */
    bool own_threads; /* the threads are the library's, and the job's users know only `cluster` */
    bool may_use_nccl;
    communicator *ranks; /* [threads] */
    _Atomic int32_t holders;
    arena memory;
} local_group;

struct communicator {
    int32_t rank, size, local_rank, local_size;
    double timeout;
    local_group *shared;
    locality place;
    traffic sent;

    device_link device; /* has no ops unless one is attached */
    int64_t *staging;   /* [staging_capacity]: device values on their way through the host */
    int64_t staging_capacity;
    uint64_t sizes_sent[GATHER + 1]; /* by kind: a bit for each power of two that NCCL was given */
    nccl_session *nccl;              /* NULL unless sums go through NCCL */
};

/* Collective over `plan->cluster`. Each thread's communicator is then freed by comm_free. `line` is
 * NULL, or the transport of a lone thread, which comm_free closes. */
gbt_status local_group_create(const worker_plan *plan, bool own_threads, transport *line,
                              local_group **result);
void local_group_free(local_group *self);

/* In host memory, whether or not a device is attached. comm_relay leaves the counting of traffic
 * to its caller. A timeout of 0 is the communicator's. */
gbt_status comm_exchange(communicator *comm, exchange call);
gbt_status comm_relay(communicator *comm, exchange call);
void comm_count(communicator *comm, const exchange *call, double started);

/* Fails if another rank is known to have failed. It doesn't wait for ranks that are well. */
gbt_status comm_check(communicator *comm);

/* Whether that can hear of every rank's failure. */
bool comm_hears_failures(const communicator *comm);

/* Makes a failure known to the whole job, and returns it with its message intact. */
gbt_status comm_announce(communicator *comm, gbt_status status);

/* Likewise before an abort of NCCL, as far as that needs no exchange: one might wait for the GPU
 * that only the abort will free. The other ranks trust no sums until comm_confirm. */
gbt_status comm_announce_abort(communicator *comm, gbt_status status);

/* Aborts NCCL if it is in use, and forgets the device without calling its link. */
void comm_drop_device(communicator *comm);

#endif
