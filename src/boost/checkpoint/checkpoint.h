/* Saves a training, and takes it up again. A checkpoint holds each round's trees and scores, and
 * the margins after the last. Resuming replays those rounds through the trainer, which so rebuilds
 * early stopping and dropout by itself. Only the first host touches the folder. Without
 * `checkpoint` in the settings, no function here does anything. */
#ifndef GBT_BOOST_CHECKPOINT_CHECKPOINT_H
#define GBT_BOOST_CHECKPOINT_CHECKPOINT_H

#include "boost/checkpoint/folder.h"
#include "boost/train/trainer.h"

/* Start from {0}. */
typedef struct checkpoints {
    checkpoint_folder folder;
    byte_buffer fingerprint;
    byte_buffer rounds; /* all of this training's so far */
    double saved_at;    /* the time of the last save, or else when boosting began */
} checkpoints;

/* Takes the folder for this job, so that a bad one is refused before any work is done. Free `self`
 * even after a failure. */
gbt_status checkpoints_open(checkpoints *self, const params *settings);
void checkpoints_free(checkpoints *self);

/* The rest are collective. */

/* Brings a trainer that was just opened to the latest whole checkpoint, if there is one, or to the
 * earlier round at which num_round or the callback stops it. */
gbt_status checkpoints_resume(checkpoints *self, trainer *loop);

/* Follows every round that was trained. Saves if it is time, or if the trainer is done. */
gbt_status checkpoints_keep_round(checkpoints *self, trainer *loop);

#endif
