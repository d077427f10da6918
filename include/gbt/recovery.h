/* Keeping the finished rounds of a training that is stopped, fails or is killed. */
#ifndef GBT_RECOVERY_H
#define GBT_RECOVERY_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Goes into the field `recovery` of gbt_training, and serves one call of gbt_train at a time. Any
 * thread may describe or save it during that call. No function here is collective. */
typedef struct gbt_recovery gbt_recovery;

/* `folder` is for automatic checkpoints, and may be NULL. Without the parameter `checkpoint`,
 * gbt_train saves one there each time that checkpoint_seconds have passed, counted from this call.
 * It resumes from those of the same training, and leaves those of others alone. The folder is made
 * only when it is needed, and only the first worker's is used.
 *
 * With a recovery, a checkpoint of either kind that can't be written is told to on_note, and
 * training goes on. */
gbt_status gbt_recovery_create(const char *folder, gbt_recovery **handle);
void gbt_recovery_free(gbt_recovery *handle);

typedef struct gbt_recovery_facts {
    /* The rounds that gbt_recovery_save would save, beyond those of model_in. It is 0 until a new
     * round is finished, and once gbt_train has succeeded. */
    int64_t rounds;
    /* On the first worker: the folder that has the training's latest checkpoint, or NULL, and the
     * rounds of that one. The text is valid until the next gbt_train. */
    const char *checkpoint;
    int64_t checkpoint_rounds;
} gbt_recovery_facts;

gbt_status gbt_recovery_describe(gbt_recovery *handle, gbt_recovery_facts *facts);

/* Like gbt_model_save, for the model of the finished rounds: while gbt_train runs, or after it has
 * failed. It doesn't wait for the current round, and the next waits for it. `rounds` receives their
 * number. It fails if there are none. */
gbt_status gbt_recovery_save(gbt_recovery *handle, const char *path, int64_t *rounds);

/* Removes the training's automatic checkpoints: call it once the final model is saved. They stay if
 * they have more rounds than gbt_train was asked for. */
gbt_status gbt_recovery_remove_checkpoints(gbt_recovery *handle);

GBT_END_C

#endif
