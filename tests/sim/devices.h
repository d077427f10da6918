/* The simulated devices, and each thread's current device and last error. */
#ifndef GBT_SIM_DEVICES_H
#define GBT_SIM_DEVICES_H

#include <cuda_runtime_api.h>

#include "sim/control.h"

/* A T4, but with two multiprocessors. */
enum {
    SIM_MULTIPROCESSORS = 2,
    SIM_MAX_THREADS = 1024,
    SIM_WARP = 32,
    SIM_DEFAULT_SHARED = 48 << 10,
    SIM_MAX_SHARED = 64 << 10,
};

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
