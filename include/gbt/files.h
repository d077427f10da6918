/* Datasets from CSV and libsvm files. */
#ifndef GBT_FILES_H
#define GBT_FILES_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Reads a CSV or libsvm file to train on. Its content decides the columns' kinds, the categories
 * and the classes; `options` gives the objective and the input keys. */
gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset);

/* Reads a validation file, with the columns, categories and classes of a training set. */
gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset);

/* Likewise with those of a model: `labelled` to train it further, or not, to predict. */
gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset);

GBT_END_C

#endif
