/* Counts the blocks of each kind, and checks how they are asked for and returned. */
#include "api/allocator.h"

#include <cuda_runtime_api.h>
#include <dirent.h>
#include <stdlib.h>

#include "support/cases.h"

atomic_llong calls, failing_call, device_calls, live_blocks, live_bytes, wrong_calls;

static bool grant(size_t bytes) {
    wrong_calls += bytes == 0;
    if (++calls == failing_call)
        return false;
    live_blocks++;
    live_bytes += (long long)bytes;
    return true;
}

static void take_back(size_t bytes) {
    live_blocks--;
    live_bytes -= (long long)bytes;
}

static void *allocate(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    return grant(bytes) && posix_memalign(&block, 64, bytes) == 0 ? block : NULL;
}

static void release(void *context, void *block, size_t bytes) {
    (void)context;
    take_back(bytes);
    free(block);
}

static void check_device(int device, const void *stream) {
    int current;
    wrong_calls += cudaGetDevice(&current) != cudaSuccess || current != device || !stream;
}

static void *device_allocate(void *context, size_t bytes, int device, void *stream) {
    (void)context;
    check_device(device, stream);
    device_calls++;
    void *block = NULL;
    wrong_calls += grant(bytes) && cudaMallocAsync(&block, bytes, stream) != cudaSuccess;
    return block;
}

static void device_release(void *context, void *block, size_t bytes, int device, void *stream) {
    (void)context;
    check_device(device, stream);
    take_back(bytes);
    wrong_calls += cudaFreeAsync(block, stream) != cudaSuccess;
}

static void *pinned_allocate(void *context, size_t bytes) {
    (void)context;
    device_calls++;
    void *block = NULL;
    wrong_calls += grant(bytes) && cudaMallocHost(&block, bytes) != cudaSuccess;
    return block;
}

static void pinned_release(void *context, void *block, size_t bytes) {
    (void)context;
    take_back(bytes);
    wrong_calls += cudaFreeHost(block) != cudaSuccess;
}

void install_allocator(void) {
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = allocate,
                                                 .free = release,
                                                 .device_allocate = device_allocate,
                                                 .device_free = device_release,
                                                 .pinned_allocate = pinned_allocate,
                                                 .pinned_free = pinned_release}));
}

int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    return folder && closedir(folder) == 0 ? count : -1;
}
