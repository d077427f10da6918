/* Training: from tables and parameters to a model, on whichever devices the parameters name. */
#ifndef GBT_BOOST_TRAIN_TRAIN_H
#define GBT_BOOST_TRAIN_TRAIN_H

#include "collective/collective.h"
#include "data/bins.h"
#include "data/table.h"
#include "gbt/training.h"
#include "model/model.h"
#include "params/params.h"

typedef struct named_table {
    const char *name;
    const table *table;
} named_table;

/* May take `so_far`, leaving zeros. Clearing `proceed` ends training. */
typedef gbt_status model_callback(void *context, int32_t round, model *so_far, bool *proceed);

typedef struct train_request {
    const params *params;
    const table *data;
    const named_table *valid; /* [valid_count] */
    int32_t valid_count;
    const model *model_in; /* NULL, or the model to continue; it isn't changed */
    /* May be NULL. The sets are the validation sets, "valid" of valid_fraction, then "train". */
    gbt_round_callback *on_round;
    model_callback *on_model;   /* called by train() after every model_period rounds */
    int64_t model_period;       /* 0: never */
    gbt_line_callback *on_note; /* may be NULL */
    void *context;
    bool custom_metric; /* early stopping follows the host's score, so it needs no set or metric */
    bool custom_is_higher; /* and a higher one is better */
    bool custom_gradients; /* a round may come with the host's gradients */
    bool any_thread;       /* rounds may be asked for from another thread than the first call */
    bool evaluate_only;    /* no tree will be grown, so no cuts are needed */
    int32_t later_runs;    /* that will open on the same GPU while this one lives */
    int64_t shared_bytes;  /* of host memory that the folds' common table holds */
    /* NULL, or how to bin tables that are selections of one that the workers have joined already.
     */
    const bin_layout *layout;
} train_request;

/* Checks everything that depends on more than one parameter or on the data: labels, metrics,
 * early stopping, and that the tables and the input model agree. The caller frees `result`,
 * whether or not this succeeds. */
gbt_status train(const train_request *request, model *result, gbt_training_summary *summary);

#endif
