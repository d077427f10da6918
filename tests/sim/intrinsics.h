/* The simulator's functions that compiled kernels call. device.h gives them their CUDA names. */
#ifndef GBT_SIM_INTRINSICS_H
#define GBT_SIM_INTRINSICS_H

#include <stddef.h>
#include <stdint.h>

#include "sim/control.h"

/* One for each KERNEL, for the life of the program. */
typedef struct sim_kernel {
    const char *name;
    const void *address;
    void (*start)(const void *args);
    size_t args_bytes;
    int max_threads;
    int shared_limit[SIM_MAX_DEVICES];
    struct sim_kernel *next;
} sim_kernel;

void sim_register_kernel(sim_kernel *kernel);

/* Aligned so that it is returned in two whole registers, without a detour through memory. */
typedef struct sim_index {
    _Alignas(8) unsigned x;
    unsigned y, z;
} sim_index;

/* No thread ever sees these change, so the compiler may keep their results. */
__attribute__((const)) sim_index sim_thread_index(void);
__attribute__((const)) sim_index sim_block_index(void);
__attribute__((const)) sim_index sim_block_size(void);
__attribute__((const)) sim_index sim_grid_size(void);
__attribute__((const)) void *sim_shared_memory(void);

/* `site` is the call's "FILE:LINE". */
void sim_sync_threads(const char *site);

typedef enum sim_warp_operation {
    SIM_SYNC_WARP,
    SIM_SHUFFLE,
    SIM_SHUFFLE_UP,
    SIM_SHUFFLE_DOWN,
    SIM_SHUFFLE_XOR,
    SIM_BALLOT,
    SIM_MATCH_ANY,
} sim_warp_operation;

/* Waits until all lanes in `mask` have made the same call, and returns this lane's result. */
uint64_t sim_warp_call(sim_warp_operation operation, unsigned mask, uint64_t value,
                       unsigned operand, unsigned width, const char *site);

void *sim_checked_memcpy(void *to, const void *from, size_t bytes);
void *sim_checked_memset(void *to, int filler, size_t bytes);

int sim_atomic_add_int(int *address, int value);
unsigned sim_atomic_add_unsigned(unsigned *address, unsigned value);
unsigned long long sim_atomic_add_wide(unsigned long long *address, unsigned long long value);
int sim_atomic_or_int(int *address, int value);
unsigned sim_atomic_or_unsigned(unsigned *address, unsigned value);
int sim_atomic_max_int(int *address, int value);
unsigned sim_atomic_max_unsigned(unsigned *address, unsigned value);

#endif
