/* The data sets of one training run: which rows train, and which are scored. */
#ifndef GBT_BOOST_SETS_H
#define GBT_BOOST_SETS_H

#include "base/memory.h"
#include "boost/train.h"
#include "loss/auc.h"

typedef struct run_set {
    const char *name;
    const table *table;
    double weight;     /* of all rows */
    float *margins;    /* [rows][outputs] from the input model, or NULL */
    auc_curve *curves; /* [outputs] if AUC is measured on this set, or NULL */
} run_set;

typedef struct run_sets {
    run_set *items; /* the training rows, then the validation sets, then the held-out rows */
    int32_t count;
    table kept, held_out; /* parts of the request's table, where it isn't used whole */
    arena memory;
} run_sets;

/* Drops training rows of weight zero, holds out valid_fraction of the others, and checks every
 * set's labels and features against `start`, the model before the first new round. The caller frees
 * `sets` even after a failure. */
gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets);
void sets_free(run_sets *sets);

#endif
