/* The running of one kernel launch, block by block. The simulator's lock is held throughout. */
#ifndef GBT_SIM_GRID_H
#define GBT_SIM_GRID_H

#include "sim/intrinsics.h"

typedef struct sim_launch {
    sim_kernel *kernel;
    const void *args;
    int device;
    sim_index grid, block;
    size_t shared_bytes;
    int resident_blocks; /* of a multiprocessor */
    uint64_t seed;
} sim_launch;

/* Where execution is. */
typedef struct sim_position {
    const sim_launch *launch;
    sim_index block;
    unsigned thread;   /* within the block, with x running fastest */
    const char *stack; /* the low end of that thread's stack */
    char *shared;
} sim_position;

extern sim_position sim_running;

void sim_run_grid(const sim_launch *launch);

/* sim_fault, led by the running kernel, block and thread. */
_Noreturn void sim_kernel_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
