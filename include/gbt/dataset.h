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

GBT_END_C

#endif
