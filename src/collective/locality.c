/* Makes the communicator of a transport, and finds out which workers share a machine and its CPUs.
 */
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "collective/communicator.h"

typedef struct address {
    char machine[HOST_NAME_MAX + 1];
    cpu_set_t cpus;
} address;

static void find_locality(locality *place, const address *all, int32_t size, int32_t rank) {
    const address *own = &all[rank];
    int32_t sharers = 0;
    place->host_rank = place->host_size = 0;
    for (int32_t other = 0; other < size; other++) {
        if (memcmp(all[other].machine, own->machine, sizeof own->machine) != 0)
            continue;
        cpu_set_t common;
        CPU_AND(&common, &all[other].cpus, &own->cpus);
        sharers += CPU_COUNT(&common) > 0;
        place->host_rank += other < rank;
        place->host_size++;
    }
    const int32_t cores = min_i32(CPU_COUNT(&own->cpus), quota_cores(""));
    place->threads = max_i32(1, cores / max_i32(1, sharers));
    if (getenv("OMP_NUM_THREADS"))
        place->threads = min_i32(place->threads, parallel_threads(0));
}

gbt_status comm_locate(communicator *comm) {
    address own, *all = ALLOCATE(address, comm->size);
    if (!all)
        return OUT_OF_MEMORY();
    memset(&own, 0, sizeof own);
    (void)gethostname(own.machine, sizeof own.machine);
    own.cpus = *affinity_cpus();
    gbt_status status = comm_allgather(comm, &own, all, sizeof own, "joining the job");
    if (status == GBT_OK)
        find_locality(&comm->place, all, comm->size, comm->rank);
    memory_free(all);
    return status;
}

gbt_status worker_of_transport(transport *line, double timeout, communicator **worker) {
    local_group *own = NULL;
    gbt_status status = transport_open(line);
    if (status == GBT_OK)
        status =
            local_group_create(&(worker_plan){.ranks = 1, .timeout = timeout}, false, line, &own);
    if (status != GBT_OK) {
        set_failure_message("worker %d failed: %s", line->rank, failure_message());
        transport_announce(line, status, timeout);
        transport_close(line, timeout);
        return OUT_OF_MEMORY();
    }
    own->ranks->place = (locality){.kind = line->ops->kind, .on_gpu = line->ops->on_gpu};
    status = comm_conclude(own->ranks, comm_locate(own->ranks), "joining the job");
    *worker = status == GBT_OK ? own->ranks : NULL;
    if (status != GBT_OK)
        comm_free(own->ranks);
    return status;
}
