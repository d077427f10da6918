/* The CUDA runtime's copies and fills, and the peer access that copies between devices may use. */
#include <string.h>

#include "sim/core.h"
#include "sim/counts.h"
#include "sim/memory.h"
#include "sim/stream.h"

typedef struct transfer {
    sim_work work;
    int device;
    int source_device; /* of a copy between two */
    void *to;
    const void *from; /* NULL for a fill */
    int filler;
    size_t bytes;
    char staged[];
} transfer;

static bool is_freed(const void *address, size_t bytes) {
    return sim_owner(address) != NO_DEVICE && !sim_owns(sim_owner(address), address, bytes);
}

static bool run_transfer(sim_work *work) {
    transfer *job = (transfer *)work;
    if (is_freed(job->to, job->bytes) || is_freed(job->from, job->bytes))
        sim_fault("a copy or a fill ran after its memory was freed");
    const void *from = job->from;
    if (job->source_device != job->device) {
        sim_expose(job->source_device);
        from = memcpy(job->staged, from, job->bytes);
    }
    sim_expose(job->device);
    if (from)
        memcpy(job->to, from, job->bytes);
    else
        memset(job->to, job->filler, job->bytes);
    return true;
}

static transfer *create_transfer(void *to, size_t bytes, size_t staged_bytes) {
    transfer *job = sim_allocate(sizeof *job + staged_bytes);
    job->work.run = run_transfer;
    job->device = job->source_device = sim_current_device();
    job->to = to;
    job->bytes = bytes;
    return job;
}

static bool on_device(const void *address, size_t bytes) {
    return sim_owns(sim_current_device(), address, bytes);
}

static bool on_host(const void *address, size_t bytes) {
    return address && (sim_owner(address) == NO_DEVICE || sim_owns(PINNED_HOST, address, bytes));
}

static bool is_valid_copy(const void *to, const void *from, size_t bytes,
                          enum cudaMemcpyKind kind) {
    bool any = kind == cudaMemcpyDefault;
    if (on_device(to, bytes) && on_device(from, bytes))
        return (any || kind == cudaMemcpyDeviceToDevice) &&
               ((const char *)to + bytes <= (const char *)from ||
                (const char *)from + bytes <= (const char *)to);
    if (on_device(to, bytes))
        return (any || kind == cudaMemcpyHostToDevice) && on_host(from, bytes);
    return (any || kind == cudaMemcpyDeviceToHost) && on_host(to, bytes) && on_device(from, bytes);
}

static void count_copy(const void *to, const void *from, size_t bytes) {
    sim_host.copies++;
    if (!on_device(from, bytes)) {
        sim_host.bytes_to_device += (int64_t)bytes;
        sim_host.bytes_to_each[sim_current_device()] += (int64_t)bytes;
    }
    sim_host.bytes_to_host += on_device(to, bytes) ? 0 : (int64_t)bytes;
    if (sim_owner(to) == NO_DEVICE || sim_owner(from) == NO_DEVICE)
        sim_host.pageable_bytes += (int64_t)bytes;
}

/* A pageable source is read at once, and a pageable destination is waited for. Pinned memory is
 * touched only when the stream gets there. */
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_own_stream(stream, &stream));
    if (count == 0)
        return cudaSuccess;
    if (!is_valid_copy(dst, src, count, kind))
        return sim_error(cudaErrorInvalidValue);
    count_copy(dst, src, count);
    bool staged = sim_owner(src) == NO_DEVICE;
    transfer *job = create_transfer(dst, count, staged ? count : 0);
    job->from = staged ? memcpy(job->staged, src, count) : src;
    sim_enqueue(stream, &job->work);
    if (sim.eager_copies)
        sim_advance(stream, stream->queued);
    if (sim_owner(dst) == NO_DEVICE)
        sim_finish(stream, stream->queued, "cudaMemcpyAsync to pageable memory");
    return cudaSuccess;
}

static bool has_access[SIM_MAX_DEVICES][SIM_MAX_DEVICES]; /* of a device, to a peer's memory */

static cudaError_t set_access(int peer, bool wanted, cudaError_t if_unchanged) {
    SIM_LOCKED;
    SIM_TRY(sim_check_driver());
    const int device = sim_current_device();
    if (sim.no_peer_access || peer < 0 || peer >= sim.devices || peer == device)
        return sim_error(cudaErrorInvalidDevice);
    if (has_access[device][peer] == wanted)
        return sim_error(if_unchanged);
    has_access[device][peer] = wanted;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags) {
    return flags ? sim_error(cudaErrorInvalidValue)
                 : set_access(peerDevice, true, cudaErrorPeerAccessAlreadyEnabled);
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
    return set_access(peerDevice, false, cudaErrorPeerAccessNotEnabled);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_own_stream(stream, &stream));
    if (!sim_owns(dstDevice, dst, count) || !sim_owns(srcDevice, src, count))
        return sim_error(cudaErrorInvalidValue);
    sim_host.copies++;
    sim_host.peer_bytes += (int64_t)count;
    if (!has_access[dstDevice][srcDevice] && !has_access[srcDevice][dstDevice])
        sim_host.staged_peer_bytes += (int64_t)count;
    transfer *job = create_transfer(dst, count, count);
    job->device = dstDevice;
    job->source_device = srcDevice;
    job->from = src;
    sim_enqueue(stream, &job->work);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    SIM_LOCKED;
    SIM_TRY(sim_find_own_stream(stream, &stream));
    if (count == 0)
        return cudaSuccess;
    if (!on_device(devPtr, count))
        return sim_error(cudaErrorInvalidValue);
    sim_host.fills++;
    sim_host.filled_bytes += (int64_t)count;
    transfer *job = create_transfer(devPtr, count, 0);
    job->filler = value;
    sim_enqueue(stream, &job->work);
    return cudaSuccess;
}
