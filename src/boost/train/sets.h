/* The data sets of one training run: which rows train, and which are scored. */
#ifndef GBT_BOOST_TRAIN_SETS_H
#define GBT_BOOST_TRAIN_SETS_H

#include "base/memory.h"
#include "boost/train/train.h"
#include "loss/ordered_rows.h"

/* How to give a set queries. */
#define QUERY_REMEDY "name their column with group_column, or give them as qid: or in a .group file"

typedef struct run_set {
    const char *name;
    const table *table;   /* joined */
    feature_rows own;     /* this host's rows; without values unless trees are walked on them */
    row_buffer room;      /* theirs, if the table doesn't hold them */
    double weight;        /* of all rows */
    double query_weight;  /* of all queries, each of which weighs as much as one of its rows */
    const float *margins; /* [rows][outputs] to start from, or NULL for the base score */
    bool uses_queries;
    curve *curves;       /* [outputs] if an area is measured on this set, or NULL */
    time_place *times;   /* [rows] if Cox's likelihood is needed, or NULL */
    int32_t *event_ends; /* [rows], with them */
} run_set;

typedef struct run_sets {
    run_set *items; /* the training rows, then the validation sets, then the held-out rows */
    int32_t count;
    table *given;         /* [1 + valid_count]: the request's tables, joined */
    table kept, held_out; /* parts of the first, where it isn't used whole */
    arena memory;
} run_sets;

/* Joins the request's tables with the other workers'. The caller frees `sets` even after a failure.
 */
gbt_status sets_join(const train_request *request, run_sets *sets);

/* Drops training rows of weight zero, holds out valid_fraction of the others (or of their queries),
 * and checks every set's labels and features against `start`, the model before the first new round.
 */
gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets);

/* Gives `own` of the sets from `first_set` on their values. */
gbt_status sets_hold_rows(run_sets *sets, int32_t first_set, int threads);

/* Gives the set its `times`, unless it has them. */
gbt_status set_order_times(run_sets *sets, run_set *set);

void sets_free(run_sets *sets);

#endif
