/* Turns a host's description of a training into the library's. */
#ifndef GBT_API_TRAINING_H
#define GBT_API_TRAINING_H

#include "api/handles.h"
#include "boost/train/train.h"

/* Start from {0}, and don't move it. */
typedef struct hosted_training {
    train_request request; /* has its own list of validation sets, and their names */
    gbt_round_callback *on_round;
    gbt_model_callback *on_model;
    gbt_line_callback *on_note;
    void *context;
    float_mode hosts_mode; /* in which the callback runs */
    gbt_score *scores;     /* room for every metric on every set */
    arena memory;          /* for the caller to free, even after a failure */
} hosted_training;

gbt_status training_translate(const gbt_training *training, hosted_training *self);

/* NULL unless the training has parameters that join it with other workers. */
communicator *training_hosts(const gbt_training *training);

void scores_translate(const round_score *scores, int32_t count, gbt_score *result);

#endif
