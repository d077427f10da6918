/* The stand-in among processes, which meet in shared memory. A process's simulated GPU works only
 * while its host waits, so here a collective stays in progress until it has its result. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/core.h"
#include "sim/nccl/stand_in.h"

enum { SLOT_VALUES = 8 << 20 };

/* A rank that offers call N + 2 knows that all have offered N + 1, and so have read N. */
struct table {
    _Atomic int joined, finalizing;
    _Atomic int64_t offered[SIM_MAX_DEVICES];
    uint64_t slots[SIM_MAX_DEVICES][2][SLOT_VALUES];
};

bool processes_make_id(nccl_id *id) {
    if (!getenv("GBT_SIM_PROCESSES") && !getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMI_SIZE"))
        return false;
    int file = memfd_create("nccl", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof(struct table)) != 0)
        sim_fault("can't make the stand-in's shared memory");
    *id = (nccl_id){{0}};
    (void)snprintf(id->bytes, sizeof id->bytes, "/proc/%d/fd/%d", getpid(), file);
    return true;
}

struct table *processes_join(const nccl_id *id) {
    if (strncmp(id->bytes, "/proc/", strlen("/proc/")) != 0)
        return NULL;
    int file = open(id->bytes, O_RDWR | O_CLOEXEC);
    struct table *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        sim_fault("can't map the stand-in's shared memory, %s", id->bytes);
    close(file);
    shared->joined++;
    return shared;
}

void processes_update(clique *group, bool finalizes) {
    group->shared->finalizing += finalizes;
    group->joined = group->shared->joined;
    group->finalizing = group->shared->finalizing;
}

const uint64_t *processes_offered(const clique *group, int rank, int64_t call) {
    return group->shared->offered[rank] >= call ? group->shared->slots[rank][call % 2] : NULL;
}

void processes_offer(const nccl_comm *comm, const uint64_t *values, size_t count) {
    struct table *shared = comm->clique->shared;
    if (count > SLOT_VALUES)
        sim_fault("among processes the stand-in takes at most %d values", SLOT_VALUES);
    if (count)
        memcpy(shared->slots[comm->rank][comm->calls % 2], values, count * sizeof *values);
    shared->offered[comm->rank] = comm->calls;
}
