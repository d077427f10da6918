/* How a test steers the simulator. docs/internals/simulator.md lists the matching environment
 * variables. */
#ifndef GBT_SIM_CONTROL_H
#define GBT_SIM_CONTROL_H

#include <stdint.h>

enum { SIM_MAX_DEVICES = 8 };

enum { SIM_T4, SIM_H100, SIM_PROFILES };

/* Fresh device and shared memory holds this byte, which makes a huge integer, float and double. */
enum { SIM_POISON = 0x7F };

/* From so many values on, the stand-in for NCCL connects the ranks anew. */
enum { SIM_LARGE_COLLECTIVE = 10000 };

typedef struct sim_settings {
    int64_t devices;            /* 4 */
    int64_t profile;            /* SIM_T4 or SIM_H100 */
    int64_t multiprocessors;    /* 2 */
    int64_t count;              /* if set, kernels' memory accesses are counted; see counts.h */
    int64_t no_driver;          /* if set, calls fail as they do on a machine without one */
    int64_t no_peer_access;     /* if set, no device can reach another's memory */
    int64_t memory;             /* bytes on each device: 1 GiB */
    int64_t eager;              /* if set, streams run at once; else only when waited on */
    int64_t eager_copies;       /* if set, only a copy makes its stream run at once */
    int64_t seed;               /* of the order of blocks, warps and lanes */
    int64_t failing_allocation; /* if N > 0, the Nth cudaMalloc or cudaMallocHost from now fails */
    int64_t dying_call;         /* if N > 0, `dying_rank` never joins its Nth ncclAllReduce */
    int64_t dying_rank;
    int64_t dies_silently; /* if set, NCCL reports no error for that, so only a clock can tell */
    int64_t nccl_version;  /* 22809 */
    int64_t patience_ms;   /* a blocking call that sees no progress for so long is a deadlock */
} sim_settings;

/* Change it only while no other thread uses the simulator. */
extern sim_settings sim;

/* The calls so far that would have started the driver. */
extern _Atomic int64_t sim_driver_calls;

/* A bit for each device that has a context: from a call that uses it, or from cudaSetDevice. */
extern _Atomic unsigned sim_contexts;

/* Blocks of device and pinned memory that have not been freed. */
int64_t sim_live_allocations(void);

#endif
