/* Bins rows where they lie on the GPU, or a window at a time as they arrive. */
#include "gpu/state.h"

#include "data/binned.h"
#include "gpu/kernels/binning_kernels.h"
#include "gpu/runtime/transfer.h"

typedef struct binning {
    const gpu *device;
    binning_args args;
    int64_t first; /* of the rank's rows, among the table's own */
    float *window;
} binning;

static gbt_status bin_window(const binning *self, int64_t first, feature_rows rows) {
    binning_args args = self->args;
    args.rows = rows;
    args.matrix =
        bin_matrix_view(&args.matrix, first - self->first, first - self->first + rows.count);
    return LAUNCH_OVER(self->device, bin_rows_kernel, rows.count * args.feature_count, 0, &args);
}

static size_t bytes_of(feature_rows rows) {
    return (size_t)(rows.count * rows.width) * sizeof(float);
}

static gbt_status bin_from_host(void *context, int64_t first, feature_rows rows) {
    const binning *self = context;
    TRY(gpu_queue_copy(self->device, self->window, rows.values, bytes_of(rows), true));
    rows.values = self->window;
    return bin_window(self, first, rows);
}

static gbt_status copy_and_bin(const binning *self, const strided *cells, int64_t step) {
    const gpu *device = self->device;
    for (int64_t first = 0; first < cells->rows; first += step) {
        feature_rows rows =
            rows_slice(packed_rows(*cells), first, min_i64(step, cells->rows - first));
        TRY(gpu_check(device,
                      cudaMemcpyPeerAsync(self->window, device->ordinal, rows.values,
                                          cells->where.ordinal, bytes_of(rows), device->stream),
                      "receiving rows"));
        rows.values = self->window;
        TRY(bin_window(self, self->first + first, rows));
    }
    return GBT_OK;
}

/* False if the cards can't have it, or have it already. */
static bool enable_peer_access(int peer) {
    if (cudaDeviceEnablePeerAccess(peer, 0) == cudaSuccess)
        return true;
    (void)cudaGetLastError();
    return false;
}

/* Without peer access, the driver takes the rows through host memory. It is left as it was found:
 * it slows the peer's allocations down, and fails the calling program's own call to enable it.
 * Ranks that share a GPU would end it under each other's copies, so they go without. */
static gbt_status bin_from_peer(const binning *self, const training_job *job, int64_t step) {
    const int peer = job->resident.where.ordinal;
    const bool enabled = job->place.sharers == 1 && enable_peer_access(peer);
    const gbt_status queued = copy_and_bin(self, &job->resident, step);
    const gbt_status finished = gpu_finish(self->device);
    if (enabled)
        (void)cudaDeviceDisablePeerAccess(peer);
    return queued != GBT_OK ? queued : finished;
}

gbt_status gpu_bin_rows(const training_job *job, const gpu *owner, bin_matrix matrix) {
    enum { WINDOW_SHARE = 32 }; /* of the free memory; the budget leaves twice as much */
    const bin_layout *layout = job->layout;
    if (matrix.rows == 0 || layout->feature_count == 0)
        return GBT_OK;
    PHASE("binning");
    TRY(gpu_finish(owner));
    SCOPED_GPU device;
    TRY(gpu_open(&device, owner->ordinal));
    binning self = {.device = &device,
                    .args = {.feature_count = layout->feature_count, .matrix = matrix},
                    .first = job->loss.sets[0].first_row - job->floats->rows_before};
    self.args.features = GPU_COPY(&device, layout->features, layout->feature_count);
    self.args.edges = GPU_COPY(&device, layout->edges, layout->total_bins);
    TRY(device.allocation);
    const strided *cells = &job->resident;
    if (cells->where.on_gpu && cells->where.ordinal == device.ordinal) {
        TRY(bin_window(&self, self.first, packed_rows(*cells)));
        return gpu_finish(&device);
    }
    int64_t free_bytes;
    TRY(gpu_free_memory(&device, &free_bytes));
    const int32_t width = job->floats->schema.features;
    const staging_request request = {
        job->floats, self.first, self.first + matrix.rows, job->place.threads,
        staging_step(matrix.rows, width, free_bytes / WINDOW_SHARE / job->place.sharers)};
    self.window = GPU_ARRAY(&device, float, request.step *width);
    TRY(device.allocation);
    return cells->where.on_gpu ? bin_from_peer(&self, job, request.step)
                               : gpu_stage_rows(&device, request, bin_from_host, &self);
}
