/* The CUDA runtime's calls about devices, versions and errors. */
#include "sim/devices.h"

#include <stdio.h>

#include "base/portable.h"

static _Thread_local int current_device;
static _Thread_local cudaError_t last_error;

const sim_profile *sim_card(void) {
    static const sim_profile profiles[SIM_PROFILES] = {
        [SIM_T4] = {"T4", 7, 5, 64 << 10, 0, 1024, 16, 4 << 20, 5001000, 256},
        [SIM_H100] = {"H100", 9, 0, SIM_MAX_SHARED, 1 << 10, 2048, 32, 50 << 20, 2619000, 5120},
    };
    return &profiles[sim.profile];
}

int sim_current_device(void) {
    sim_contexts |= 1U << current_device;
    return current_device;
}

cudaError_t sim_error(cudaError_t error) {
    last_error = error;
    return error;
}

_Atomic int64_t sim_driver_calls;
_Atomic unsigned sim_contexts;

cudaError_t sim_check_driver(void) {
    sim_driver_calls++;
    if (sim.no_driver)
        return cudaErrorInsufficientDriver;
    return sim.devices ? cudaSuccess : cudaErrorNoDevice;
}

static cudaError_t check_device(int device) {
    SIM_TRY(sim_check_driver());
    return device >= 0 && device < sim.devices ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDeviceCount(int *count) {
    SIM_TRY(sim_check_driver());
    *count = (int)sim.devices;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    SIM_TRY(check_device(device));
    current_device = device;
    sim_contexts |= 1U << device;
    return cudaSuccess;
}

/* The one call of the driver's, which is looked up by name. */
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active);
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    *flags = 0;
    *active = (int)(sim_contexts >> device & 1);
    return 0;
}

cudaError_t cudaGetDevice(int *device) {
    SIM_TRY(sim_check_driver());
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    SIM_TRY(check_device(device));
    *prop = (struct cudaDeviceProp){.totalGlobalMem = (size_t)sim.memory,
                                    .major = sim_card()->major,
                                    .minor = sim_card()->minor};
    (void)snprintf(prop->name, sizeof prop->name, "Simulated %s", sim_card()->name);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    SIM_TRY(check_device(device));
    const sim_profile *card = sim_card();
    const struct {
        enum cudaDeviceAttr name;
        int value;
    } attributes[] = {
        {cudaDevAttrMaxThreadsPerBlock, SIM_MAX_THREADS},
        {cudaDevAttrMaxSharedMemoryPerBlock, SIM_DEFAULT_SHARED},
        {cudaDevAttrWarpSize, SIM_WARP},
        {cudaDevAttrMultiProcessorCount, (int)sim.multiprocessors},
        {cudaDevAttrMemoryClockRate, card->memory_kilohertz},
        {cudaDevAttrGlobalMemoryBusWidth, card->bus_bits},
        {cudaDevAttrL2CacheSize, card->cache_bytes},
        {cudaDevAttrMaxThreadsPerMultiProcessor, card->resident_threads},
        {cudaDevAttrComputeCapabilityMajor, card->major},
        {cudaDevAttrComputeCapabilityMinor, card->minor},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card->block_shared + card->reserved_shared},
        {cudaDevAttrMaxRegistersPerMultiprocessor, 1 << 16},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, card->block_shared},
        {cudaDevAttrMaxBlocksPerMultiprocessor, card->resident_blocks},
        {cudaDevAttrReservedSharedMemoryPerBlock, card->reserved_shared},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (attributes[i].name == attr) {
            *value = attributes[i].value;
            return cudaSuccess;
        }
    return sim_error(cudaErrorInvalidValue);
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = sim.no_driver ? 0 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return "no error";
    case cudaErrorInvalidValue:
        return "invalid argument";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorInvalidConfiguration:
        return "invalid configuration argument";
    case cudaErrorInsufficientDriver:
        return "CUDA driver version is insufficient for CUDA runtime version";
    case cudaErrorInvalidDeviceFunction:
        return "invalid device function";
    case cudaErrorNoDevice:
        return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice:
        return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
        return "invalid resource handle";
    case cudaErrorNotReady:
        return "device not ready";
    default:
        return "unrecognized error code";
    }
}
