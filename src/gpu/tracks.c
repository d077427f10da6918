/* The streams on which a round's trees grow side by side. */
#include "gpu/state.h"

static gpu_state *next_of(const gpu_state *track) {
    return gpu_of(track->base.next_track);
}

static gbt_status check(const gpu_state *self, cudaError_t error) {
    return gpu_check(&self->device, error, "ordering its streams");
}

gbt_status gpu_open_tracks(gpu_state *self) {
    for (gpu_state *track = self; track; track = next_of(track)) {
        if (track != self)
            TRY(check(self,
                      cudaStreamCreateWithFlags(&track->device.stream, cudaStreamNonBlocking)));
        TRY(check(self, cudaEventCreateWithFlags(&track->reached, cudaEventDisableTiming)));
        TRY(mailbox_open(&track->mail, &self->device));
    }
    return GBT_OK;
}

void gpu_close_tracks(gpu_state *self) {
    for (gpu_state *track = self; track; track = next_of(track)) {
        if (track != self && track->device.stream) {
            (void)cudaStreamSynchronize(track->device.stream);
            (void)cudaStreamDestroy(track->device.stream);
        }
        if (track->reached)
            (void)cudaEventDestroy(track->reached);
        mailbox_close(&track->mail);
    }
}

gbt_status gpu_fork_tracks(backend *base) {
    const gpu_state *self = gpu_of(base);
    TRY(check(self, cudaEventRecord(self->reached, self->device.stream)));
    for (const gpu_state *track = next_of(self); track; track = next_of(track))
        TRY(check(self, cudaStreamWaitEvent(track->device.stream, self->reached, 0)));
    return GBT_OK;
}

gbt_status gpu_join_tracks(backend *base) {
    const gpu_state *self = gpu_of(base);
    for (const gpu_state *track = next_of(self); track; track = next_of(track)) {
        TRY(check(self, cudaEventRecord(track->reached, track->device.stream)));
        TRY(check(self, cudaStreamWaitEvent(self->device.stream, track->reached, 0)));
    }
    return GBT_OK;
}
