/* The CUDA runtime's calls that allocate and free. */
#include <string.h>

#include "sim/core.h"
#include "sim/devices.h"
#include "sim/memory.h"
#include "sim/stream.h"

/* On hardware the deadlock needs unlucky timing; here the possibility is enough. */
static void forbid_during_nccl(const char *call) {
    if (sim_communicators[sim_current_device()] > 0)
        sim_fault("%s while device %d has an unfinished NCCL collective can deadlock", call,
                  sim_current_device());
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

static sim_allocation *claim_block(void *pointer, bool pinned, const char *call) {
    forbid_during_nccl(call);
    sim_allocation *block = sim_allocation_near(pointer);
    if (!block || block->start != pointer || block->freeing ||
        pinned != (block->owner == PINNED_HOST))
        sim_fault("%s of %p, which is freed already or came from another call", call, pointer);
    block->freeing = true;
    return block;
}

static cudaError_t release(void *pointer, bool pinned, const char *call) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    if (!pointer)
        return cudaSuccess;
    sim_allocation *block = claim_block(pointer, pinned, call);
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

typedef struct ordered_block {
    sim_work work;
    sim_allocation *block;
} ordered_block;

/* What another stream wrote there too early is lost. */
static bool run_allocation(sim_work *work) {
    const sim_allocation *block = ((ordered_block *)work)->block;
    sim_expose(block->owner);
    memset(block->start, SIM_POISON, block->size);
    return true;
}

static bool run_release(sim_work *work) {
    sim_memory_return(((ordered_block *)work)->block);
    return true;
}

static void enqueue_block(sim_stream *stream, bool (*run)(sim_work *), const void *pointer) {
    ordered_block *queued = sim_allocate(sizeof *queued);
    *queued = (ordered_block){.work.run = run, .block = sim_allocation_near(pointer)};
    sim_enqueue(stream, &queued->work);
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream) {
    SIM_TRY(allocate(devPtr, size, sim_current_device(), __func__));
    SIM_LOCKED;
    SIM_TRY(sim_find_own_stream(hStream, &hStream));
    if (*devPtr)
        enqueue_block(hStream, run_allocation, *devPtr);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_own_stream(hStream, &hStream));
    if (!devPtr)
        return cudaSuccess;
    claim_block(devPtr, false, __func__);
    enqueue_block(hStream, run_release, devPtr);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    int owner = sim_owner(ptr);
    bool known = sim_owns(owner, ptr, 1);
    *attributes =
        (struct cudaPointerAttributes){.type = !known                 ? cudaMemoryTypeUnregistered
                                               : owner == PINNED_HOST ? cudaMemoryTypeHost
                                                                      : cudaMemoryTypeDevice,
                                       .device = !known ? -2 : owner % PINNED_HOST};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    *free = sim_memory_left(sim_current_device());
    *total = (size_t)sim.memory;
    return cudaSuccess;
}
