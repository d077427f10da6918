/* The simulator's functions that compiled kernels call. device.h gives them their CUDA names. */
#ifndef GBT_SIM_INTRINSICS_H
#define GBT_SIM_INTRINSICS_H

#include <stddef.h>
#include <stdint.h>

#include "sim/control.h"
#include "sim/counts.h"

/* One for each KERNEL, for the life of the program. */
typedef struct sim_kernel {
    const char *name;
    const void *address;
    void (*start)(const void *args);
    size_t args_bytes;
    int max_threads;
    int registers; /* of a thread in nvcc's machine code; 0 for a kernel that gcc compiled */
    int shared_limit[SIM_MAX_DEVICES];
    sim_kernel_counts counts;
    struct sim_kernel *next;
} sim_kernel;

extern sim_kernel *sim_kernels;

void sim_register_kernel(sim_kernel *kernel);

#define SIM_REGISTER_KERNEL(function, starter, bytes, thread_limit, register_count)                \
    __attribute__((constructor)) static void register_##function(void) {                           \
        static sim_kernel kernel = {.name = #function,                                             \
                                    .address = (const void *)(function),                           \
                                    .start = (starter),                                            \
                                    .args_bytes = (bytes),                                         \
                                    .max_threads = (thread_limit),                                 \
                                    .registers = (register_count)};                                \
        sim_register_kernel(&kernel);                                                              \
    }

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

#define SIM_QUOTE(text) #text
#define SIM_SITE_AT(line) __FILE__ ":" SIM_QUOTE(line)
#define SIM_SITE SIM_SITE_AT(__LINE__)

/* `site` is the call's SIM_SITE. Returns the sum of all threads' votes. */
int sim_sync_threads(int vote, const char *site);

typedef enum sim_warp_operation {
    SIM_SYNC_WARP,
    SIM_SHUFFLE,
    SIM_SHUFFLE_UP,
    SIM_SHUFFLE_DOWN,
    SIM_SHUFFLE_XOR,
    SIM_BALLOT,
    SIM_MATCH_ANY,
    SIM_REDUCE_ADD, /* these take the values as signed */
    SIM_REDUCE_MIN,
    SIM_REDUCE_MAX,
    SIM_REDUCE_AND,
    SIM_REDUCE_OR,
    SIM_REDUCE_XOR,
} sim_warp_operation;

/* Waits until all lanes in `mask` have made the same call, and returns this lane's result. */
uint64_t sim_warp_call(sim_warp_operation operation, unsigned mask, uint64_t value,
                       unsigned operand, unsigned width, const char *site);

void *sim_checked_memcpy(void *to, const void *from, size_t bytes);
void *sim_checked_memset(void *to, int filler, size_t bytes);

/* sim_atomic_add_int, sim_atomic_add_unsigned, sim_atomic_add_wide and so on. */
#define SIM_DECLARE_ATOMIC(name, ...)                                                              \
    int name##_int(int *address, __VA_OPT__(int __VA_ARGS__, ) int value);                         \
    unsigned name##_unsigned(unsigned *address,                                                    \
                             __VA_OPT__(unsigned __VA_ARGS__, ) unsigned value);                   \
    unsigned long long name##_wide(                                                                \
        unsigned long long *address,                                                               \
        __VA_OPT__(unsigned long long __VA_ARGS__, ) unsigned long long value)

SIM_DECLARE_ATOMIC(sim_atomic_add);
SIM_DECLARE_ATOMIC(sim_atomic_or);
SIM_DECLARE_ATOMIC(sim_atomic_min);
SIM_DECLARE_ATOMIC(sim_atomic_max);
SIM_DECLARE_ATOMIC(sim_atomic_exchange);
SIM_DECLARE_ATOMIC(sim_atomic_swap_if, expected);

#endif
