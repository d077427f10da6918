/* Lends a GPU's streams and memory to the collective. */
#include "gpu/runtime/port.h"

#include "gpu/runtime/device.h"

static gbt_status enter_gpu(int32_t ordinal) {
    gpu entered;
    return gpu_enter(&entered, ordinal);
}

static gbt_status copy(void *context, void *to, const void *from, size_t bytes, bool to_device) {
    const gpu_link *self = context;
    return gpu_copy(self->device, to, from, bytes, to_device);
}

static gbt_status check(const gpu_link *self, cudaError_t error) {
    return gpu_check(self->device, error, "working");
}

static gbt_status follow_mark(void *context, void **stream) {
    const gpu_link *self = context;
    *stream = self->device->stream;
    if (!self->marked || self->marked == *stream)
        return GBT_OK;
    return check(self, cudaStreamWaitEvent(*stream, self->mark, 0));
}

static gbt_status mark(void *context) {
    gpu_link *self = context;
    self->marked = self->device->stream;
    return check(self, cudaEventRecord(self->mark, self->marked));
}

static gbt_status await_mark(void *context) {
    const gpu_link *self = context;
    return check(self, cudaEventSynchronize(self->mark));
}

gbt_status gpu_link_open(gpu_link *self, gpu *device, device_link *link) {
    static const device_link_ops ops = {enter_gpu, copy, follow_mark, mark, await_mark};
    *self = (gpu_link){device, gpu_add_event(device), NULL};
    *link = (device_link){&ops, self, device->ordinal};
    return device->allocation;
}

typedef struct port {
    gpu_link link;
    gpu device;
} port;

static gbt_status open_port(int32_t ordinal, size_t bytes, device_link *link, char **memory) {
    port *self = link->context = ALLOCATE_ZEROED(port, 1);
    if (!self)
        return OUT_OF_MEMORY();
    TRY(gpu_open(&self->device, ordinal));
    TRY(gpu_link_open(&self->link, &self->device, link));
    *memory = GPU_ARRAY(&self->device, char, (int64_t)bytes);
    return self->device.allocation;
}

static void close_port(void *context) {
    port *self = context;
    gpu_close(&self->device);
    memory_free(self);
}

const device_port gpu_port = {open_port, close_port};
