/* What the simulator counts, for tests that hold budgets. docs/internals/simulator.md explains
 * each. */
#ifndef GBT_SIM_COUNTS_H
#define GBT_SIM_COUNTS_H

#include <stdint.h>
#include <stdio.h>

#include "sim/control.h"

/* Under AddressSanitizer, loads and stores don't pass through the simulator, and count as none. */
#ifdef __SANITIZE_ADDRESS__
enum { SIM_SEES_ACCESSES = 0 };
#else
enum { SIM_SEES_ACCESSES = 1 };
#endif

enum { SIM_SECTOR = 32 }; /* bytes */

/* What a warp waits for a request or an intrinsic: about the latency of shared memory. */
enum { SIM_STEP_CYCLES = 32 };

typedef struct sim_kernel_counts {
    int64_t launches;
    /* A request is one instruction of one warp. These need `sim.count`. */
    int64_t global_requests, sectors;      /* the distinct ones of each request, summed */
    int64_t sectors_read, sectors_written; /* the distinct ones of each launch, summed */
    int64_t global_atomics;                /* of single lanes */
    int64_t shared_requests;
    int64_t bank_conflicts;                   /* extra passes of loads and stores */
    int64_t shared_atomics, atomic_conflicts; /* of single lanes; extra passes of their requests */
    /* In cycles, summed over launches; see spans.h. */
    int64_t work; /* of all warps */
    int64_t span; /* until the last multiprocessor ends */
    int64_t busy; /* until each ends, summed */
} sim_kernel_counts;

typedef struct sim_host_counts {
    int64_t waits;  /* for work that the host had not waited for before */
    int64_t stalls; /* those of them that leave the stream empty */
    int64_t copies, bytes_to_device, bytes_to_host, pageable_bytes;
    int64_t bytes_to_each[SIM_MAX_DEVICES]; /* of bytes_to_device */
    int64_t peer_bytes, staged_peer_bytes;  /* between devices; those without peer access */
    int64_t fills, filled_bytes;
    int64_t collectives, collective_bytes; /* of each rank */
    int64_t sent_bytes;                    /* that the ranks of a ring would send for them */
    int64_t threads;                       /* that NCCL would have started for them */
    int64_t overlapped_launches;           /* that needn't wait for the latest of them */
} sim_host_counts;

/* All devices' together, since the start or the last reset. Read them while no thread uses the
 * simulator. */
extern sim_host_counts sim_host;

/* Of the kernel with that name, which must exist; of all if it is NULL. */
sim_kernel_counts sim_counted(const char *kernel);

/* Of the multiprocessors that have a block to run, on average over the span. */
double sim_busy_share(sim_kernel_counts counts);

void sim_reset_counts(void);

/* Writes a table of the kernels that ran, and the host's counts. */
void sim_print_counts(FILE *out);

#endif
