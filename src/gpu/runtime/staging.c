/* Passes rows through two pinned buffers in turn. */
#include "gpu/runtime/transfer.h"

enum {
    BUFFER_BYTES = 8 << 20, /* pinning takes time too, and a larger copy is no faster */
    TASK_VALUES = 1 << 15,
};

typedef struct staging {
    gpu *device;
    staging_request request;
    window_visitor *send;
    void *context;
    float *buffers[2];
    cudaEvent_t sent[2];
    int turn;
    feature_rows window;
} staging;

int64_t staging_step(int64_t rows, int32_t width, int64_t bytes) {
    return max_i64(1, min_i64(rows, min_i64(bytes, BUFFER_BYTES) / width / (int64_t)sizeof(float)));
}

static void copy_part(void *context, int64_t task, int thread) {
    (void)thread;
    const staging *self = context;
    const int64_t first = task * TASK_VALUES, all = self->window.count * self->window.width;
    memcpy(self->buffers[self->turn] + first, self->window.values + first,
           (size_t)min_i64(TASK_VALUES, all - first) * sizeof(float));
}

static gbt_status check(const staging *self, cudaError_t error) {
    return gpu_check(self->device, error, "receiving rows");
}

static gbt_status stage_windows(void *context, int64_t first, feature_rows rows) {
    staging *self = context;
    for (int64_t done = 0; done < rows.count; done += self->request.step, self->turn ^= 1) {
        self->window = rows_slice(rows, done, min_i64(self->request.step, rows.count - done));
        TRY(check(self, cudaEventSynchronize(self->sent[self->turn])));
        parallel_for(self->request.threads, divide_up(self->window.count * rows.width, TASK_VALUES),
                     copy_part, self);
        self->window.values = self->buffers[self->turn];
        TRY(self->send(self->context, first + done, self->window));
        TRY(check(self, cudaEventRecord(self->sent[self->turn], self->device->stream)));
    }
    return GBT_OK;
}

gbt_status gpu_stage_rows(gpu *device, staging_request request, window_visitor *send,
                          void *context) {
    staging self = {.device = device, .request = request, .send = send, .context = context};
    for (int i = 0; i < 2; i++) {
        self.buffers[i] = PINNED_ARRAY(device, float, request.step *request.data->schema.features);
        self.sent[i] = gpu_add_event(device);
    }
    TRY(gpu_allocated(device));
    const strided cells = table_cells(request.data);
    if (cells.values && !cells.where.on_gpu)
        TRY(stage_windows(
            &self, request.first,
            packed_rows(strided_slice(cells, request.first, request.end - request.first))));
    else
        TRY(table_windows(request.data, request.first, request.end, request.threads, stage_windows,
                          &self));
    return gpu_finish(device);
}
