/* Datasets from files. A path is any value of data=: a CSV, libsvm or cache file, a folder, a
 * pattern, or "-". With a communicator, every worker reads the same path and gets its own part. */
#ifndef GBT_FILES_H
#define GBT_FILES_H

#include "gbt/machine.h"
#include "gbt/progress.h"
#include "gbt/types.h"

GBT_BEGIN_C

/* Reads a CSV or libsvm file to train on. Its content decides the columns' kinds, the categories
 * and the classes; `options` gives the objective and the input keys. Large labelled files are read
 * again whenever their features are needed, so they must not change while the dataset is in use. */
gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset);

/* Reads a validation file, with the columns, categories and classes of a training set. */
gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset);

/* Likewise with those of a model: `labelled` to train it further, or not, to predict. */
gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset);

/* Takes the next rows, at least one, on the calling thread. `batch` lasts as long as the call. Any
 * result but GBT_OK ends the reading, which then returns it. */
typedef gbt_status gbt_batch_callback(void *context, const gbt_dataset *batch);

/* Reads rows to predict in constant memory. A worker of a job gets those of its own part, so the
 * callback must make no collective call. A fault may come to light after earlier batches were
 * given. `summary` has no rows to use: it tells how many there were, and has the notes. */
gbt_status gbt_dataset_read_batches(const char *path, const gbt_params *options,
                                    const gbt_model *booster, gbt_batch_callback *on_batch,
                                    void *context, gbt_dataset **summary);

/* Names every file that reading `path` would open, side files included, and opens none. Standard
 * input has no name. Fails if there is no such file. */
gbt_status gbt_data_files(const char *path, gbt_line_callback *on_file, void *context);

GBT_END_C

#endif
