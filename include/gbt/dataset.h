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
