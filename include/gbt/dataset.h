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
    /* [level_count]: the names of its categories or classes, if they have any. */
    const char *const *levels;
    int64_t level_count;
    int64_t missing; /* the number of missing cells */
    /* The range of its numbers. NaN if it has no numbers, or if the dataset holds only bins. */
    float low, high;
} gbt_column;

/* Sets `count` to the number of columns, and describes the first `capacity`: those of a CSV file in
 * its order, or else the labels and then the features. It takes a pass over the rows, and is
 * collective if `options` has a communicator. */
gbt_status gbt_dataset_columns(const gbt_dataset *dataset, const gbt_params *options,
                               gbt_column *items, int64_t capacity, int64_t *count);

/* Makes a new dataset of the `count` rows whose indices are in `rows`, in that order; a row may be
 * listed more than once. The rows are copied, with their labels, weights and base margins. Rows of
 * the same query must be next to each other in `rows`. A binned dataset is refused. `options` gives
 * the number of threads. */
gbt_status gbt_dataset_subset(const gbt_dataset *dataset, const gbt_params *options,
                              const int64_t *rows, int64_t count, gbt_dataset **subset);

/* Makes a new dataset that holds the features only as bins, with the max_bin of `options`. You may
 * then free `dataset`. A training with that max_bin skips the binning, and gives the same model as
 * on `dataset`. You can use the result to predict with, score or continue a model only if each
 * threshold of that model is one of its cuts. */
gbt_status gbt_dataset_bin(const gbt_dataset *dataset, const gbt_params *options,
                           gbt_dataset **binned);

/* Writes a binned cache, which gbt_dataset_read can open by mapping it into memory. If the dataset
 * isn't binned yet, this bins it. Pass the `options` that the dataset was read with. A failure
 * leaves an existing file as it was. */
gbt_status gbt_dataset_save(const gbt_dataset *dataset, const gbt_params *options,
                            const char *path);

GBT_END_C

#endif
