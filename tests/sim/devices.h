/* The simulated devices, and each thread's current device and last error. */
#ifndef GBT_SIM_DEVICES_H
#define GBT_SIM_DEVICES_H

#include <cuda_runtime_api.h>

#include "sim/control.h"

enum {
    SIM_MAX_THREADS = 1024,
    SIM_WARP = 32,
    SIM_DEFAULT_SHARED = 48 << 10,
    SIM_MAX_SHARED = 227 << 10, /* of any profile */
};

/* A card's limits, as the CUDA programming guide gives them for its compute capability. */
typedef struct sim_profile {
    const char *name;
    int major, minor;
    int block_shared, reserved_shared;     /* after opting in; what the driver adds to each block */
    int resident_threads, resident_blocks; /* on a multiprocessor */
    int cache_bytes, memory_kilohertz, bus_bits;
} sim_profile;

const sim_profile *sim_card(void);

int sim_current_device(void);

/* Keeps a failure for cudaGetLastError, and returns it. */
cudaError_t sim_error(cudaError_t error);

/* Fails if there is no driver or no device. */
cudaError_t sim_check_driver(void);

/* Returns from the calling function if `call` fails. */
#define SIM_TRY(call)                                                                              \
    do {                                                                                           \
        cudaError_t tried = (call);                                                                \
        if (tried != cudaSuccess) {                                                                \
            sim_error(tried);                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
