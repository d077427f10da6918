/* Decides where and when a training is saved, and finds the checkpoint to resume. */
#include "boost/checkpoint/checkpoint.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

void train_note(const train_request *request, const char *format, ...) {
    char line[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (request->on_note)
        request->on_note(request->context, line);
}

void checkpoints_free(checkpoints *self) {
    checkpoint_folder_close(&self->folder);
    memory_free(self->fingerprint.bytes);
    memory_free(self->scores.bytes);
    memory_free(self->loaded);
}

static bool is_first_worker(const train_request *request) {
    return worker_rank(request->params->cluster) == 0;
}

/* Where this worker keeps automatic checkpoints, or NULL. */
static const char *automatic_root(const train_request *request) {
    const recovery *keeper = request->recovery;
    return keeper && keeper->root[0] && !request->params->checkpoint && is_first_worker(request)
               ? keeper->root
               : NULL;
}

/* Trainings that differ get different automatic folders, so none is in another's way. */
static gbt_status take_fingerprint(checkpoints *self, trainer *loop) {
    const char *root = automatic_root(loop->run.request);
    byte_buffer *print = &self->fingerprint;
    if (print->size > 0)
        return GBT_OK;
    TRY(fingerprint_put(loop, print));
    if (root)
        (void)snprintf(self->path, sizeof self->path, "%s/%016llx", root,
                       (unsigned long long)digest_bytes(0, print->bytes, (size_t)print->size));
    return GBT_OK;
}

static gbt_status open_folder(checkpoints *self, const char *path) {
    const gbt_status status = checkpoint_folder_open(&self->folder, path);
    if (status != GBT_OK)
        checkpoint_folder_close(&self->folder);
    return status;
}

static gbt_status load_latest(checkpoints *self, const train_request *request, const char *path) {
    TRY(open_folder(self, path));
    string_list notes = {0};
    const gbt_status status = checkpoint_folder_load(&self->folder, request->params, &self->loaded,
                                                     &self->loaded_size, &notes);
    for (int64_t i = 0; status == GBT_OK && i < notes.count; i++)
        train_note(request, "%s", notes.items[i]);
    string_list_free(&notes);
    return status;
}

/* A training that uses the folder will report its faults. */
gbt_status checkpoints_peek(const params *settings, bool *format_1) {
    checkpoints seen = {.folder.path = settings->checkpoint};
    string_list notes = {0};
    gbt_status status = GBT_OK;
    if (settings->checkpoint && worker_rank(settings->cluster) == 0)
        status =
            checkpoint_folder_load(&seen.folder, settings, &seen.loaded, &seen.loaded_size, &notes);
    *format_1 = status == GBT_OK && checkpoint_has_format_1(&seen);
    string_list_free(&notes);
    memory_free(seen.loaded);
    return status == GBT_ERROR_MEMORY ? status
                                      : comm_any(settings->cluster, format_1, "choosing the cuts");
}

gbt_status checkpoints_open(checkpoints *self, train_request *request) {
    const char *named = request->params->checkpoint;
    (void)snprintf(self->path, sizeof self->path, "%s", named ? named : "");
    if (named && is_first_worker(request))
        TRY(load_latest(self, request, named));
    request->format_1 |= checkpoint_has_format_1(self);
    /* Even without a folder, as the workers have yet to compare their parameters. */
    return comm_any(request->params->cluster, &request->format_1, "comparing parameters");
}

static const char loading[] = "loading a checkpoint";

/* A fingerprint costs a pass over the rows, so it is taken only if there may be something to find.
 */
static gbt_status load_automatic(checkpoints *self, trainer *loop) {
    const train_request *request = loop->run.request;
    const char *root = automatic_root(request);
    bool has_root = root && access(root, F_OK) == 0;
    TRY(comm_broadcast(request->params->cluster, &has_root, sizeof has_root, loading));
    if (!has_root)
        return GBT_OK;
    TRY(take_fingerprint(self, loop));
    if (!root)
        return GBT_OK;
    if (access(self->path, F_OK) != 0) {
        train_note(request,
                   "notice: the checkpoints in %s are of other data or parameters, so training "
                   "starts from its first round",
                   root);
        return GBT_OK;
    }
    const gbt_status status = load_latest(self, request, self->path);
    if (status == GBT_OK || status == GBT_ERROR_MEMORY)
        return status;
    self->loaded_size = 0;
    train_note(request, "notice: training starts from its first round, as %.*s",
               (int)strcspn(failure_message(), ";"), failure_message());
    return GBT_OK;
}

static gbt_status share_loaded(checkpoints *self, const params *settings) {
    if (!self->loaded)
        TRY(checkpoint_allocate(settings, self->loaded_size, &self->loaded));
    for (int64_t at = 0; at < self->loaded_size; at += CHECKPOINT_PIECE) {
        const int64_t count = min_i64(self->loaded_size - at, CHECKPOINT_PIECE);
        TRY(comm_broadcast(settings->cluster, self->loaded + at, (size_t)count, loading));
        memory_set_aside(self->loaded);
    }
    return GBT_OK;
}

gbt_status checkpoints_resume(checkpoints *self, trainer *loop) {
    const train_request *request = loop->run.request;
    communicator *cluster = request->params->cluster;
    TRY(request->params->checkpoint ? take_fingerprint(self, loop) : load_automatic(self, loop));
    if (self->fingerprint.size > 0)
        TRY(comm_broadcast(cluster, &self->loaded_size, sizeof self->loaded_size, loading));
    if (self->loaded_size > 0) {
        TRY(share_loaded(self, request->params));
        TRY(checkpoint_replay(self, loop));
        recovery_note_checkpoint(request->recovery, &self->folder);
    }
    memory_free(self->loaded);
    self->loaded = NULL;
    const bool from_start = automatic_root(request) && self->loaded_size == 0;
    self->saved_at = from_start ? request->recovery->created_at : clock_seconds();
    return GBT_OK;
}

/* A model matters more than its checkpoint, if it is complete or a recovery looks after it. */
static gbt_status excuse(const trainer *loop, gbt_status written) {
    const train_request *request = loop->run.request;
    if (written == GBT_OK)
        return GBT_OK;
    if (trainer_is_complete(loop))
        train_note(request, "training is complete, but its last checkpoint is not saved: %s",
                   failure_message());
    else if (request->recovery)
        train_note(request, "notice: there is no checkpoint of round %d: %s", loop->rounds,
                   failure_message());
    else
        return written;
    return GBT_OK;
}

static gbt_status save(checkpoints *self, trainer *loop) {
    const train_request *request = loop->run.request;
    gbt_status written = take_fingerprint(self, loop);
    if (written == GBT_ERROR_DATA)
        return is_first_worker(request) ? excuse(loop, written) : GBT_OK;
    TRY(written);
    if (automatic_root(request) && !self->folder.path)
        written = open_folder(self, self->path);
    TRY(checkpoint_write(self, loop, &written));
    recovery_note_checkpoint(request->recovery, &self->folder);
    return excuse(loop, written);
}

/* One sum carries the workers' wishes to stop, and the first one's decisions. */
gbt_status checkpoints_end_round(checkpoints *self, trainer *loop) {
    enum { STOPS, SAVES, SAVES_AT_STOP, VOTES };
    const train_request *request = loop->run.request;
    const bool late = clock_seconds() - self->saved_at >= request->params->checkpoint_seconds;
    const bool complete = trainer_is_complete(loop);
    int64_t votes[VOTES] = {[STOPS] = loop->interrupted};
    if (self->folder.path && request->params->checkpoint) {
        votes[SAVES] = late || complete;
        votes[SAVES_AT_STOP] = true;
    } else if (automatic_root(request) && !complete) {
        votes[SAVES] = late;
        votes[SAVES_AT_STOP] = self->folder.latest > 0;
    }
    TRY(checkpoint_note_scores(self, loop));
    TRY(comm_allreduce(request->params->cluster, votes, VOTES, "ending a round"));
    loop->interrupted = votes[STOPS] > 0;
    if (!votes[SAVES] && !(votes[STOPS] && votes[SAVES_AT_STOP]))
        return GBT_OK;
    const gbt_status status = save(self, loop);
    self->saved_at = clock_seconds();
    return status;
}
