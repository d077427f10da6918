/* Turns a caller's description of a training into the library's. */
#ifndef GBT_API_TRAINING_H
#define GBT_API_TRAINING_H

#include "api/handles.h"
#include "boost/train/run.h"

/* Start from {0}, and don't move it. */
typedef struct caller_training {
    train_request request; /* has its own list of validation sets, and their names */
    gbt_round_callback *on_round;
    gbt_model_callback *on_model;
    gbt_line_callback *on_note;
    void *context;
    gbt_history *history;    /* NULL unless gbt_train fills one */
    gbt_status recorded;     /* of adding the latest round to that */
    float_mode callers_mode; /* in which the callback runs */
    arena memory;            /* for the caller to free, even after a failure */
} caller_training;

gbt_status training_translate(const gbt_training *training, caller_training *self);

/* NULL unless the training has parameters that join it with other workers. */
communicator *training_cluster(const gbt_training *training);

#endif
