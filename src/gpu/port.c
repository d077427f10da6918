/* Lends a GPU's stream and memory to the collective. */
#include "gpu/port.h"

#include "gpu/device.h"

static gbt_status link_copy(void *context, void *to, const void *from, size_t bytes,
                            bool to_device) {
    return gpu_copy(context, to, from, bytes, to_device);
}

static gbt_status link_poll(void *context, bool *idle) {
    const gpu *device = context;
    cudaError_t error = cudaStreamQuery(device->stream);
    *idle = error == cudaSuccess;
    return error == cudaErrorNotReady ? GBT_OK : gpu_check(device, error, "working");
}

device_link gpu_link(gpu *device) {
    return (device_link){device, device->stream, link_copy, link_poll};
}

static gbt_status open_port(int32_t ordinal, size_t bytes, device_link *link, char **memory) {
    gpu *device = ALLOCATE(gpu, 1);
    if (!device)
        return OUT_OF_MEMORY();
    gbt_status status = gpu_open(device, ordinal);
    *link = gpu_link(device);
    TRY(status);
    *memory = GPU_ARRAY(device, char, (int64_t)bytes);
    return device->allocation;
}

static void close_port(void *context) {
    gpu_close(context);
    memory_free(context);
}

const device_port gpu_port = {open_port, close_port};
