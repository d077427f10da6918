/* How gbt train keeps its finished rounds, and the model that it would replace. */
#ifndef GBT_CLI_COMMANDS_KEEPING_H
#define GBT_CLI_COMMANDS_KEEPING_H

#include <pthread.h>
#include <stdatomic.h>

#include "commands/commands.h"

/* ---- model_files.c: saves models so that no file is lost. Rank 0 alone calls these ---- */

typedef outcome model_saver(void *context, const char *path);

/* Saves under a new name, such as model.MARK.json: beside the job's model, or else in the first
 * other folder that takes it. Returns that name, or complains and returns NULL. */
const char *save_aside(const job *call, const char *mark, model_saver *save, void *context);

/* Saves where the job says. If that fails, the complaint says where the model is instead, and
 * `safe` whether it is anywhere. */
outcome save_final_model(const job *call, const gbt_model *model, bool *safe);

/* The folder for the job's automatic checkpoints. */
const char *automatic_checkpoints(const job *call);

/* ---- stopping.c: saves the finished rounds when a signal or a failure ends training ---- */

/* Start from {0}, and don't move it. There is one in a process. */
typedef struct keeper {
    const job *call;
    gbt_recovery *recovery;
    pthread_t watcher; /* acts on signals, however long a round takes */
    bool watching;
    atomic_bool dismissed; /* the watcher is to end */
    double next_copy_at;

    pthread_mutex_t lock;     /* guards the rest */
    bool has_rounds;          /* training has finished one */
    bool ended;               /* gbt_train has returned */
    const gbt_model *trained; /* what it gave, or NULL */
    int64_t trained_rounds;
    const char *path; /* of the model so far, or NULL */
    int64_t rounds;   /* in that */
} keeper;

/* The wait for the first automatic checkpoint starts here. Free it even after a failure. */
outcome keeper_create(keeper *self, const job *call);
void keeper_free(keeper *self);

/* Takes over the signals that ask a process to end. */
void keeper_watch(keeper *self);

/* Follows each round. Returns the signal for which training should stop, or 0. */
int keeper_round(keeper *self);

/* Follows gbt_train. `trained` is NULL if that failed, and is borrowed. */
void keeper_end_training(keeper *self, const gbt_model *trained, int64_t rounds);

/* Each saves the finished rounds, and has the complaint say where they are. */
outcome keeper_stopped(keeper *self, int signal_number);
outcome keeper_failed(keeper *self, outcome failure);

/* Removes the model so far, as the final one is safe; and if that is where it belongs, the
 * automatic checkpoints too. */
void keeper_tidy(keeper *self, bool succeeded);

#endif
