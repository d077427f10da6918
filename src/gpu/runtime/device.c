/* Finds, opens and drives one GPU through the CUDA runtime. */
#include "gpu/runtime/device.h"

#include <dlfcn.h>

#include "gpu/backend.h"
#include "gpu/kernels/all.h"

gbt_status gpu_count(int32_t *count) {
    int found = 0, driver = 0, runtime = 0;
    cudaError_t error = cudaGetDeviceCount(&found);
    *count = error == cudaSuccess ? found : 0;
    if (*count > 0)
        return GBT_OK;
    (void)cudaGetLastError();
    (void)cudaDriverGetVersion(&driver);
    (void)cudaRuntimeGetVersion(&runtime);
    if (driver == 0)
        return FAIL(
            GBT_ERROR_DEVICE,
            "no NVIDIA driver: libcuda.so.1 can't be loaded; install a driver for CUDA %d or "
            "later (in a container, pass the GPUs in), or use device=cpu",
            runtime / 1000);
    if (error == cudaErrorInsufficientDriver)
        return FAIL(
            GBT_ERROR_DEVICE,
            "the NVIDIA driver supports CUDA %d.%d, and this gbt was built for CUDA %d; update "
            "the driver, build with an older toolkit, or use device=cpu",
            driver / 1000, driver % 1000 / 10, runtime / 1000);
    return FAIL(
        GBT_ERROR_DEVICE,
        "the NVIDIA driver offers no GPU (%s); check nvidia-smi and CUDA_VISIBLE_DEVICES, or "
        "use device=cpu",
        cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error));
}

gbt_status gpu_describe(int32_t count, string_list *lines) {
    int driver = 0, runtime = 0;
    (void)cudaDriverGetVersion(&driver);
    (void)cudaRuntimeGetVersion(&runtime);
    TRY(string_list_format(lines, "CUDA: driver %d.%d, runtime %d.%d", driver / 1000,
                           driver % 1000 / 10, runtime / 1000, runtime % 1000 / 10));
    for (gpu each = {0}; each.ordinal < count; each.ordinal++) {
        struct cudaDeviceProp facts;
        TRY(gpu_check(&each, cudaGetDeviceProperties(&facts, each.ordinal), "describing itself"));
        TRY(string_list_format(lines, "GPU: cuda:%d is %s, sm_%d%d, %zu MiB", each.ordinal,
                               facts.name, facts.major, facts.minor, facts.totalGlobalMem >> 20));
    }
    return GBT_OK;
}

gbt_status gpu_check(const gpu *self, cudaError_t error, const char *doing) {
    if (error == cudaSuccess)
        return GBT_OK;
    (void)cudaGetLastError(); /* so that the calling program doesn't meet it again */
    if (error == cudaErrorMemoryAllocation)
        return FAIL(GBT_ERROR_MEMORY,
                    "cuda:%d ran out of memory while %s; use more GPUs, a lower max_depth, or "
                    "device=cpu",
                    self->ordinal, doing);
    return FAIL(GBT_ERROR_DEVICE, "cuda:%d failed while %s: %s", self->ordinal, doing,
                cudaGetErrorString(error));
}

/* CUDA loads a kernel at its first use, and may wait for the device to do so. That must not happen
 * later, behind a collective that is waiting for another rank. */
static gbt_status load_kernels(const gpu *self) {
#define ADDRESS(kernel) (const void *)(kernel),
    static const void *const kernels[] = {FOR_EACH_KERNEL(ADDRESS)};
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        struct cudaFuncAttributes attributes;
        TRY(gpu_check(self, cudaFuncGetAttributes(&attributes, kernels[k]),
                      "loading the kernels, which need sm_75 or later"));
    }
    return gpu_check(self,
                     cudaFuncSetAttribute((const void *)histogram_kernel,
                                          cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          sizeof(histogram_planes)),
                     "reserving 64 KB of shared memory");
}

/* Since CUDA 12, making a device current gives it a context, which takes hundreds of megabytes and
 * may lock other processes out. Only the driver, which the runtime has loaded, knows if it has one.
 */
static bool has_context(int ordinal) {
    int (*get_state)(int device, unsigned *flags, int *active), active = 1;
    unsigned flags;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *address = dlsym(driver ? driver : RTLD_DEFAULT, "cuDevicePrimaryCtxGetState");
    memcpy(&get_state, &address, sizeof address);
    if (get_state)
        (void)get_state(ordinal, &flags, &active);
    if (driver)
        (void)dlclose(driver);
    return active;
}

gbt_status gpu_enter(gpu *self, int ordinal) {
    *self = (gpu){.ordinal = ordinal, .callers_ordinal = -1, .hooks = memory_hooks};
    int current;
    TRY(gpu_check(self, cudaGetDevice(&current), "starting"));
    TRY(gpu_check(self, cudaSetDevice(ordinal), "starting"));
    self->callers_ordinal = current != ordinal && has_context(current) ? current : -1;
    return GBT_OK;
}

static gbt_status read_property(const gpu *self, enum cudaDeviceAttr which, int *value) {
    return gpu_check(self, cudaDeviceGetAttribute(value, which, self->ordinal), "starting");
}

gbt_status gpu_open(gpu *self, int ordinal) {
    int shared_bytes;
    TRY(gpu_enter(self, ordinal));
    TRY(read_property(self, cudaDevAttrMultiProcessorCount, &self->multiprocessors));
    TRY(read_property(self, cudaDevAttrMaxSharedMemoryPerMultiprocessor, &shared_bytes));
    self->tuning = gpu_tuning_for(shared_bytes);
    TRY(load_kernels(self));
    self->stream = gpu_add_stream(self, 0);
    return self->allocation;
}

static void release(const gpu *self, gpu_resource own) {
    const gbt_allocator *hooks = &self->hooks;
    if (own.kind == GPU_EVENT)
        (void)cudaEventDestroy(own.handle);
    else if (own.kind == PINNED_MEMORY && hooks->pinned_free)
        hooks->pinned_free(hooks->context, own.handle, own.bytes);
    else if (own.kind == PINNED_MEMORY)
        (void)cudaFreeHost(own.handle);
    else if (own.kind == DEVICE_MEMORY && hooks->device_free)
        hooks->device_free(hooks->context, own.handle, own.bytes, self->ordinal, self->stream);
    else if (own.kind == DEVICE_MEMORY)
        (void)cudaFree(own.handle);
}

void gpu_close(gpu *self) {
    const gpu_resource *all = self->resources;
    for (int64_t i = 0; i < self->resource_count; i++)
        if (all[i].kind == GPU_STREAM)
            (void)cudaStreamSynchronize(all[i].handle);
    for (int64_t i = 0; i < self->resource_count; i++)
        release(self, all[i]);
    if (self->stream) /* a pool takes memory back in its order */
        (void)cudaStreamSynchronize(self->stream);
    for (int64_t i = 0; i < self->resource_count; i++)
        if (all[i].kind == GPU_STREAM)
            (void)cudaStreamDestroy(all[i].handle);
    memory_free(self->resources);
    arena_free(&self->host);
    if (self->callers_ordinal >= 0)
        (void)cudaSetDevice(self->callers_ordinal);
}

gbt_status gpu_free_memory(const gpu *self, int64_t *bytes) {
    const gbt_allocator *hooks = &self->hooks;
    size_t unused, total;
    TRY(gpu_check(self, cudaMemGetInfo(&unused, &total), "allocating"));
    if (hooks->device_spare)
        unused += hooks->device_spare(hooks->context, self->ordinal);
    *bytes = (int64_t)unused;
    return GBT_OK;
}

/* Whether nothing has failed, and one more resource can be noted. */
static bool may_acquire(gpu *self) {
    if (self->allocation == GBT_OK)
        self->allocation =
            RESERVE(self->resources, self->resource_capacity, self->resource_count + 1);
    return self->allocation == GBT_OK;
}

static void *keep(gpu *self, gpu_resource made, cudaError_t error, const char *doing) {
    self->allocation = gpu_check(self, error, doing);
    if (self->allocation != GBT_OK)
        return NULL;
    self->resources[self->resource_count++] = made;
    return made.handle;
}

cudaEvent_t gpu_add_event(gpu *self) {
    cudaEvent_t event = NULL;
    if (!may_acquire(self))
        return NULL;
    const cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    return keep(self, (gpu_resource){GPU_EVENT, event, 0}, error, "creating an event");
}

cudaStream_t gpu_add_stream(gpu *self, int priority) {
    cudaStream_t stream = NULL;
    if (!may_acquire(self))
        return NULL;
    const cudaError_t error =
        cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority);
    return keep(self, (gpu_resource){GPU_STREAM, stream, 0}, error, "creating a stream");
}

void *gpu_allocate(gpu *self, int64_t count, size_t size, bool pinned) {
    const gbt_allocator *hooks = &self->hooks;
    gpu_resource made = {pinned ? PINNED_MEMORY : DEVICE_MEMORY, NULL,
                         (size_t)max_i64(count, 1) * size};
    *(pinned ? &self->asked_pinned : &self->asked) += (int64_t)made.bytes;
    if (!may_acquire(self))
        return NULL;
    cudaError_t error = cudaSuccess;
    if (pinned && hooks->pinned_allocate)
        made.handle = hooks->pinned_allocate(hooks->context, made.bytes);
    else if (!pinned && hooks->device_allocate)
        made.handle =
            hooks->device_allocate(hooks->context, made.bytes, self->ordinal, self->stream);
    else
        error = pinned ? cudaMallocHost(&made.handle, made.bytes)
                       : cudaMalloc(&made.handle, made.bytes);
    if (error == cudaSuccess && !made.handle)
        error = cudaErrorMemoryAllocation;
    return keep(self, made, error, pinned ? "pinning host memory" : "allocating");
}

void *gpu_upload(gpu *self, const void *items, int64_t count, size_t size) {
    void *block = items ? gpu_allocate(self, count, size, false) : NULL;
    if (block)
        self->allocation = gpu_copy(self, block, items, (size_t)count * size, true);
    return block;
}

gbt_status gpu_finish(const gpu *self) {
    return gpu_check(self, cudaStreamSynchronize(self->stream), "working");
}

gbt_status gpu_queue_copy(const gpu *self, void *to, const void *from, size_t bytes,
                          bool to_device) {
    if (bytes == 0)
        return GBT_OK;
    enum cudaMemcpyKind kind = to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    return gpu_check(self, cudaMemcpyAsync(to, from, bytes, kind, self->stream), "copying");
}

gbt_status gpu_copy(const gpu *self, void *to, const void *from, size_t bytes, bool to_device) {
    if (bytes == 0)
        return GBT_OK;
    TRY(gpu_queue_copy(self, to, from, bytes, to_device));
    return gpu_finish(self);
}

gbt_status gpu_clear(const gpu *self, void *memory, size_t bytes) {
    if (bytes == 0)
        return GBT_OK;
    return gpu_check(self, cudaMemsetAsync(memory, 0, bytes, self->stream), "clearing memory");
}

gbt_status gpu_launch(const gpu *self, const void *kernel, const char *name, int64_t blocks,
                      int threads, size_t shared_bytes, const void *args) {
    dim3 grid = {(unsigned)blocks, 1, 1}, block = {(unsigned)threads, 1, 1};
    void *arguments[] = {(void *)args};
    return gpu_check(
        self, cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, self->stream), name);
}

/* What fails here fails the launch too, which reports it. */
int64_t gpu_resident_blocks(const gpu *self, const void *kernel, int threads, size_t shared_bytes) {
    int each = 0;
    (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes);
    return (int64_t)self->multiprocessors * max_i32(each, 1);
}

gbt_status gpu_launch_over(const gpu *self, const void *kernel, const char *name, int64_t items,
                           size_t shared_bytes, const void *args) {
    int64_t blocks = max_i64(divide_up(items, ROW_THREADS), 1);
    if (blocks > self->multiprocessors)
        blocks = min_i64(blocks, gpu_resident_blocks(self, kernel, ROW_THREADS, shared_bytes));
    return gpu_launch(self, kernel, name, blocks, ROW_THREADS, shared_bytes, args);
}
