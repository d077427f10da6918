/* The CUDA runtime's calls about kernels: their attributes, and checked launches. */
#include "base/portable.h"
#include "sim/core.h"
#include "sim/grid.h"
#include "sim/stream.h"

enum { MAX_GRID_HEIGHT = 65535, MAX_BLOCK_DEPTH = 64 };

typedef struct queued_launch {
    sim_work work;
    sim_launch launch;
    alignas(16) char args[];
} queued_launch;

sim_kernel *sim_kernels;

void sim_register_kernel(sim_kernel *kernel) {
    for (int device = 0; device < SIM_MAX_DEVICES; device++)
        kernel->shared_limit[device] = SIM_DEFAULT_SHARED;
    kernel->next = sim_kernels;
    sim_kernels = kernel;
}

static cudaError_t find_kernel(const void *address, sim_kernel **kernel) {
    SIM_TRY(sim_check_driver());
    for (*kernel = sim_kernels; *kernel; *kernel = (*kernel)->next)
        if ((*kernel)->address == address)
            return cudaSuccess;
    return cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    SIM_LOCKED;
    sim_kernel *kernel;
    SIM_TRY(find_kernel(func, &kernel));
    if (attr == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100)
        return cudaSuccess;
    if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
        value > sim_card()->block_shared)
        return sim_error(cudaErrorInvalidValue);
    kernel->shared_limit[sim_current_device()] = value;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    SIM_LOCKED;
    sim_kernel *kernel;
    SIM_TRY(find_kernel(func, &kernel));
    *attr = (struct cudaFuncAttributes){
        .maxThreadsPerBlock = kernel->max_threads,
        .numRegs = kernel->registers,
        .maxDynamicSharedSizeBytes = kernel->shared_limit[sim_current_device()],
        .ptxVersion = 10 * sim_card()->major + sim_card()->minor,
        .binaryVersion = 10 * sim_card()->major + sim_card()->minor,
    };
    return cudaSuccess;
}

/* A warp takes its registers, in steps, from one of a multiprocessor's partitions. */
static int resident_warps(const sim_kernel *kernel) {
    enum { PARTITIONS = 4, PARTITION_REGISTERS = 1 << 14, STEP = 256 };
    const int steps = max_i32(1, (int)divide_up(kernel->registers * SIM_WARP, STEP));
    return min_i32(sim_card()->resident_threads / SIM_WARP,
                   PARTITION_REGISTERS / STEP / steps * PARTITIONS);
}

static int blocks_in_shared_memory(size_t bytes) {
    const sim_profile *card = sim_card();
    const int step = card->major < 8 ? 256 : 128;
    const int steps = max_i32(1, (int)divide_up((int64_t)bytes + card->reserved_shared, step));
    return (card->block_shared + card->reserved_shared) / step / steps;
}

static int resident_blocks(const sim_kernel *kernel, int threads, size_t shared_bytes) {
    const int by_warps = resident_warps(kernel) / (int)divide_up(threads, SIM_WARP);
    return min_i32(min_i32(by_warps, sim_card()->resident_blocks),
                   blocks_in_shared_memory(shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize) {
    SIM_LOCKED;
    sim_kernel *kernel;
    SIM_TRY(find_kernel(func, &kernel));
    if (blockSize <= 0)
        return sim_error(cudaErrorInvalidValue);
    *numBlocks = resident_blocks(kernel, blockSize, dynamicSMemSize);
    if (blockSize > kernel->max_threads ||
        dynamicSMemSize > (size_t)kernel->shared_limit[sim_current_device()])
        *numBlocks = 0;
    return cudaSuccess;
}

static cudaError_t check_shape(const sim_kernel *kernel, dim3 grid, dim3 block, size_t shared) {
    if (!grid.x || !grid.y || !grid.z || grid.x > INT32_MAX || grid.y > MAX_GRID_HEIGHT ||
        grid.z > MAX_GRID_HEIGHT)
        return cudaErrorInvalidConfiguration;
    if (block.x > SIM_MAX_THREADS || block.y > SIM_MAX_THREADS || block.z > MAX_BLOCK_DEPTH)
        return cudaErrorInvalidConfiguration;
    int threads = (int)(block.x * block.y * block.z);
    if (threads == 0 || threads > SIM_MAX_THREADS)
        return cudaErrorInvalidConfiguration;
    if (threads > kernel->max_threads ||
        shared > (size_t)kernel->shared_limit[sim_current_device()])
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static bool run_launch(sim_work *work) {
    sim_run_grid(&((queued_launch *)work)->launch);
    return true;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    SIM_LOCKED;
    sim_kernel *kernel;
    SIM_TRY(find_kernel(func, &kernel));
    SIM_TRY(sim_find_own_stream(stream, &stream));
    SIM_TRY(check_shape(kernel, gridDim, blockDim, sharedMem));
    kernel->counts.launches++;
    queued_launch *queued = sim_allocate(sizeof *queued + kernel->args_bytes);
    queued->work.run = run_launch;
    queued->launch = (sim_launch){
        .kernel = kernel,
        .args = memcpy(queued->args, args[0], kernel->args_bytes),
        .device = stream->device,
        .grid = {gridDim.x, gridDim.y, gridDim.z},
        .block = {blockDim.x, blockDim.y, blockDim.z},
        .shared_bytes = sharedMem,
        .resident_blocks =
            resident_blocks(kernel, (int)(blockDim.x * blockDim.y * blockDim.z), sharedMem),
        /* Not from a global count, which would depend on the timing of the ranks. */
        .seed = (uint64_t)sim.seed * 0x9E3779B97F4A7C15U + (uint64_t)stream->queued,
    };
    sim_host.overlapped_launches += stream->follows < sim_collectives[stream->device];
    sim_enqueue(stream, &queued->work);
    return cudaSuccess;
}
