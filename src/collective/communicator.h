/* What a rank's handle holds, for this folder alone. */
#ifndef GBT_COLLECTIVE_COMMUNICATOR_H
#define GBT_COLLECTIVE_COMMUNICATOR_H

#include "collective/collective.h"
#include "collective/nccl_loader.h"
#include "collective/team.h"

struct communicator {
    int32_t rank, size;
    double timeout;
    team *group;

    bool attached;
    device_link link;
    int64_t *staging; /* [staging_capacity]: device values on their way through the host */
    int64_t staging_capacity;
    nccl_library library;
    nccl_comm *nccl; /* NULL unless sums go through NCCL */
};

/* comm_allreduce in host memory, whether or not a device is attached. */
gbt_status comm_allreduce_host(communicator *comm, int64_t *values, int64_t count,
                               const char *step);

/* Aborts NCCL if it is in use, and forgets the device without calling its link. */
void comm_drop_device(communicator *comm);

#endif
