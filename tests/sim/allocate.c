/* The CUDA runtime's calls that allocate and free. */
#include "sim/core.h"
#include "sim/devices.h"
#include "sim/memory.h"
#include "sim/stream.h"

/* On hardware the deadlock needs unlucky timing; here the possibility is enough. */
static void forbid_during_nccl(const char *call) {
    if (sim_communicators[sim_current_device()] > 0)
        sim_fault("%s while device %d has an NCCL communicator can deadlock against a collective",
                  call, sim_current_device());
}

static cudaError_t allocate(void **pointer, size_t bytes, int owner, const char *call) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    forbid_during_nccl(call);
    if (sim.failing_allocation > 0 && --sim.failing_allocation == 0)
        return sim_error(cudaErrorMemoryAllocation);
    void *block = bytes ? sim_memory_take(owner, bytes) : NULL;
    if (bytes && !block)
        return sim_error(cudaErrorMemoryAllocation);
    *pointer = block;
    return cudaSuccess;
}

static cudaError_t release(void *pointer, bool pinned, const char *call) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    if (!pointer)
        return cudaSuccess;
    forbid_during_nccl(call);
    sim_allocation *block = sim_allocation_near(pointer);
    if (!block || block->start != pointer || pinned != (block->owner == PINNED_HOST))
        sim_fault("%s of %p, which is freed already or came from another call", call, pointer);
    sim_finish_device(pinned ? sim_current_device() : block->owner, call);
    sim_memory_return(block);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    return allocate(devPtr, size, sim_current_device(), __func__);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    return allocate(ptr, size, PINNED_HOST, __func__);
}

cudaError_t cudaFree(void *devPtr) {
    return release(devPtr, false, __func__);
}

cudaError_t cudaFreeHost(void *ptr) {
    return release(ptr, true, __func__);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    *free = sim_memory_left(sim_current_device());
    *total = (size_t)sim.memory;
    return cudaSuccess;
}
