/* Puts a pair of events around each launch. */
#include "launches.h"

#include <pthread.h>
#include <stdlib.h>

#include "bench.h"
#include "gpu/kernels/all.h"

typedef cudaError_t launcher(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared,
                             cudaStream_t stream);
launcher real_launch __asm__("__real_cudaLaunchKernel");
launcher timed_launch __asm__("__wrap_cudaLaunchKernel");

#define ROW(kernel) {.name = #kernel, .address = (const void *)(kernel)},
static kernel_time kernels[] = {FOR_EACH_KERNEL(ROW){.name = "others"}, {0}};

typedef struct launch {
    const void *kernel;
    cudaEvent_t before, after;
    struct launch *earlier;
} launch;

static bool recording;
static launch *latest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

cudaError_t timed_launch(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared,
                         cudaStream_t stream) {
    if (!recording)
        return real_launch(kernel, grid, block, args, shared, stream);
    launch *self = allocate(1, sizeof *self);
    self->kernel = kernel;
    check_cuda(cudaEventCreateWithFlags(&self->before, cudaEventDefault));
    check_cuda(cudaEventCreateWithFlags(&self->after, cudaEventDefault));
    check_cuda(cudaEventRecord(self->before, stream));
    const cudaError_t error = real_launch(kernel, grid, block, args, shared, stream);
    check_cuda(cudaEventRecord(self->after, stream));
    pthread_mutex_lock(&lock);
    self->earlier = latest;
    latest = self;
    pthread_mutex_unlock(&lock);
    return error;
}

void launches_start(void) {
    for (kernel_time *each = kernels; each < kernels + COUNT_OF(kernels); each++)
        *each = (kernel_time){.name = each->name, .address = each->address};
    recording = true;
}

static kernel_time *row_of(const void *address) {
    kernel_time *others = NULL;
    for (kernel_time *each = kernels; each < kernels + COUNT_OF(kernels) - 1; each++) {
        if (each->address == address)
            return each;
        others = each->address ? others : each;
    }
    return others;
}

static int slowest_first(const void *a, const void *b) {
    const kernel_time *first = a, *second = b;
    if (!first->launches || !second->launches)
        return !first->launches - !second->launches;
    return (first->seconds < second->seconds) - (first->seconds > second->seconds);
}

const kernel_time *launches_stop(void) {
    recording = false;
    while (latest) {
        launch *self = latest;
        float milliseconds;
        check_cuda(cudaEventElapsedTime(&milliseconds, self->before, self->after));
        kernel_time *row = row_of(self->kernel);
        row->launches++;
        row->seconds += 1e-3 * milliseconds;
        check_cuda(cudaEventDestroy(self->before));
        check_cuda(cudaEventDestroy(self->after));
        latest = self->earlier;
        free(self);
    }
    qsort(kernels, COUNT_OF(kernels) - 1, sizeof *kernels, slowest_first);
    return kernels;
}
