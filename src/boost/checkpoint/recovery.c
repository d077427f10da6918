/* Keeps a training's finished rounds within reach of other threads, and beyond a failure. */
#include "boost/checkpoint/checkpoint.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/model_file.h"

gbt_status recovery_init(recovery *self, const char *root) {
    *self = (recovery){.created_at = clock_seconds(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (root && snprintf(self->root, sizeof self->root, "%s", root) >= (int)sizeof self->root)
        return FAIL(GBT_ERROR_ARGUMENT, "the path of the automatic checkpoints is too long");
    return GBT_OK;
}

void recovery_free(recovery *self) {
    model_free(&self->kept);
    pthread_mutex_destroy(&self->lock);
}

void recovery_reset(recovery *self) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    model_free(&self->kept);
    self->kept_rounds = self->saved_rounds = 0;
    self->outgrown = false;
    pthread_mutex_unlock(&self->lock);
}

void recovery_follow(recovery *self, trainer *loop) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->loop = loop;
    loop->model_lock = &self->lock;
    pthread_mutex_unlock(&self->lock);
}

void recovery_note_checkpoint(recovery *self, const checkpoint_folder *folder) {
    if (!self || !folder->path)
        return;
    pthread_mutex_lock(&self->lock);
    if (self->saved_rounds == 0)
        (void)snprintf(self->folder, sizeof self->folder, "%s", folder->path);
    self->saved_rounds = (int32_t)folder->latest;
    pthread_mutex_unlock(&self->lock);
}

/* Rounds that only came from a checkpoint are safe there. */
static int32_t rounds_at_stake(const trainer *loop) {
    return loop->rounds > loop->replayed ? loop->rounds : 0;
}

void recovery_release(recovery *self, trainer *loop, bool failed) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->loop = NULL;
    loop->model_lock = NULL;
    self->outgrown = !loop->run.request->params->checkpoint && self->saved_rounds > 0 &&
                     loop->rounds >= self->saved_rounds;
    if (failed && (self->kept_rounds = rounds_at_stake(loop)) > 0)
        trainer_take_model(loop, &self->kept);
    pthread_mutex_unlock(&self->lock);
}

void recovery_keep(recovery *self, model *trained, int32_t rounds) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->kept = *trained;
    self->kept_rounds = rounds;
    *trained = (model){0};
    pthread_mutex_unlock(&self->lock);
}

static int32_t rounds_held(const recovery *self) {
    return self->loop ? rounds_at_stake(self->loop) : self->kept_rounds;
}

void recovery_describe(recovery *self, gbt_recovery_facts *facts) {
    pthread_mutex_lock(&self->lock);
    *facts = (gbt_recovery_facts){rounds_held(self), self->saved_rounds ? self->folder : NULL,
                                  self->saved_rounds};
    pthread_mutex_unlock(&self->lock);
}

gbt_status recovery_save(recovery *self, const char *path, int64_t *rounds) {
    pthread_mutex_lock(&self->lock);
    *rounds = rounds_held(self);
    const gbt_status status = *rounds == 0 ? FAIL(GBT_ERROR_ARGUMENT, "there is no round to save")
                              : self->loop ? trainer_save_model(self->loop, path)
                                           : model_save(&self->kept, path);
    pthread_mutex_unlock(&self->lock);
    return status;
}

void recovery_remove_checkpoints(recovery *self) {
    pthread_mutex_lock(&self->lock);
    if (self->outgrown) {
        checkpoint_folder_remove(self->folder);
        (void)rmdir(self->root);
        self->saved_rounds = 0;
        self->outgrown = false;
    }
    pthread_mutex_unlock(&self->lock);
}
