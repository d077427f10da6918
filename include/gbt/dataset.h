/* What any dataset offers, wherever its rows came from. */
#ifndef GBT_DATASET_H
#define GBT_DATASET_H

#include "gbt/types.h"

GBT_BEGIN_C

void gbt_dataset_free(gbt_dataset *dataset);

/* The pointers last as long as the dataset. */
typedef struct gbt_dataset_facts {
    int64_t rows, features;
    const char *const *notes; /* [note_count] lines that say what was understood of a file */
    int64_t note_count;
} gbt_dataset_facts;

gbt_status gbt_dataset_describe(const gbt_dataset *dataset, gbt_dataset_facts *facts);

/* The pointers last as long as the dataset. */
typedef struct gbt_column {
    const char *name; /* or NULL */
    /* "feature", "label", "weight", "query", "base margin", "lower bound", "upper bound" or
     * "ignored". The fields below are set for features, labels and bounds. */
    const char *role;
    int64_t feature; /* its index among the features, or -1 */
    bool categorical;
    const char *const *levels; /* [level_count]: its categories or classes, if they have names */
    int64_t level_count;
    int64_t missing; /* cells */
    float low, high; /* of its numbers; NaN if it has none, or only their bins */
} gbt_column;

/* Sets `count` to the number of columns, and describes the first `capacity`: those of a CSV file in
 * its order, or else the labels and then the features. It takes a pass over the rows, and is
 * collective if `options` has a communicator. */
gbt_status gbt_dataset_columns(const gbt_dataset *dataset, const gbt_params *options,
                               gbt_column *items, int64_t capacity, int64_t *count);

/* A new dataset of the `count` rows with these numbers, in this order; a row may be named more than
 * once. It is a copy, with their labels, weights and base margins. The chosen rows of a query must
 * be neighbours in `rows`. A dataset of bins has no subsets. `options` give the threads. */
gbt_status gbt_dataset_subset(const gbt_dataset *dataset, const gbt_params *options,
                              const int64_t *rows, int64_t count, gbt_dataset **subset);

/* A new dataset of bins alone, at `max_bin` of `options`. It needs nothing of `dataset`, and every
 * training with that max_bin starts at once and gives the same model. It serves an existing model
 * only if each of that one's thresholds is among its cuts. */
gbt_status gbt_dataset_bin(const gbt_dataset *dataset, const gbt_params *options,
                           gbt_dataset **binned);

/* Writes the binned cache, binning first unless that is done; gbt_dataset_read maps it. `options`
 * are those that the dataset was read with. A failure leaves an existing file as it was. */
gbt_status gbt_dataset_save(const gbt_dataset *dataset, const gbt_params *options,
                            const char *path);

GBT_END_C

#endif
