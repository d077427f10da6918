/* Datasets from files. A path is any value of data=: a CSV, libsvm or cache file, a folder, a
 * pattern, or "-". With a communicator, every worker reads the same path and gets its own part. */
#ifndef GBT_FILES_H
#define GBT_FILES_H

#include "gbt/machine.h"
#include "gbt/progress.h"
#include "gbt/types.h"

GBT_BEGIN_C

/* Reads a CSV or libsvm file to train on. Its content decides which columns are categorical, and
 * the categories and classes. `options` gives the objective, and the parameters of the group Input,
 * such as label_column. Large labelled files are read again whenever their features are needed, and
 * a call that finds one changed fails. */
gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset);

/* Reads a validation file, with the columns, categories and classes of a training set. */
gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset);

/* Reads a file with the columns, categories and classes of a model. Set `labelled` to read the
 * labels too, as you must to score the model or to train it further. Prediction needs none. */
gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset);

/* Is called with each batch of rows, on the thread that called gbt_dataset_read_batches. `batch`
 * has at least one row, and is valid only during the call. Any result other than GBT_OK ends the
 * reading, and gbt_dataset_read_batches returns that result. */
typedef gbt_status gbt_batch_callback(void *context, const gbt_dataset *batch);

/* Reads rows to predict, one batch at a time, so that memory doesn't grow with the file. A worker
 * gets only the batches of its own part of the file, so the callback must make no collective call.
 * A fault in the file may be found after earlier batches were delivered. `summary` receives a
 * dataset that holds no rows: gbt_dataset_describe on it gives the number of rows that were read,
 * and the notes for the log. */
gbt_status gbt_dataset_read_batches(const char *path, const gbt_params *options,
                                    const gbt_model *booster, gbt_batch_callback *on_batch,
                                    void *context, gbt_dataset **summary);

/* Calls `on_file` with the path of every file that reading `path` would open, side files included,
 * without opening any. It isn't called for standard input. Fails if `path` matches no file. */
gbt_status gbt_data_files(const char *path, gbt_line_callback *on_file, void *context);

GBT_END_C

#endif
