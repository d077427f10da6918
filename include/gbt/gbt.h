/* gbt: gradient-boosted trees on CPUs and GPUs. These headers document the C API.
 *
 *     float x[4][2] = {{0, 1}, {1, 1}, {2, 0}, {3, 0}}, y[4] = {0, 0, 5, 5}, predicted[4];
 *     gbt_matrix rows = {.rows = 4, .columns = 2, .values = &x[0][0]};
 *     gbt_dataset *data = NULL;
 *     gbt_model *model = NULL;
 *     if (gbt_dataset_create(&(gbt_arrays){.features = rows, .labels = y}, &data) ||
 *         gbt_train(&(gbt_training){.data = data}, &model, NULL) ||
 *         gbt_predict(model, NULL, &rows, predicted, 4))
 *         fprintf(stderr, "%s\n", gbt_last_error());
 *     gbt_model_free(model);
 *     gbt_dataset_free(data);
 *
 * Rules for every function:
 * - A call that can fail returns a gbt_status, which is zero for success. After a failure, any
 *   handle that the call should have made is set to NULL, and gbt_last_error says what went wrong
 *   and where.
 * - The library uses an argument only during the call. The exceptions are a trainer's datasets and
 *   callback, an attached gbt_comm, and the features that are given to gbt_dataset_borrow and
 *   gbt_dataset_from_arrow. Each _free function accepts NULL.
 * - Any number of threads may use a dataset or a model at once. Only gbt_dataset_name_codes and
 *   the gbt_model_set_ calls change one, and no other thread may use it during those calls. Threads
 *   may also share a gbt_params, as long as none of them changes it.
 * - A NULL gbt_params stands for the defaults. Initialise every struct to zero, as above.
 * - The library never prints or exits, leaves locale and signals alone, and gives the same results
 *   whatever the caller's floating-point mode.
 *
 * The "caller" is your program. A "key" is the name of a parameter. A comment such as
 * [rows][columns] gives the shape of an array. gbt/comm.h explains "worker" and "collective". */
#ifndef GBT_GBT_H
#define GBT_GBT_H

#include "gbt/arrays.h"
#include "gbt/arrow.h"
#include "gbt/comm.h"
#include "gbt/dataset.h"
#include "gbt/files.h"
#include "gbt/machine.h"
#include "gbt/memory.h"
#include "gbt/model.h"
#include "gbt/output.h"
#include "gbt/params.h"
#include "gbt/predict.h"
#include "gbt/progress.h"
#include "gbt/quoting.h"
#include "gbt/recovery.h"
#include "gbt/report.h"
#include "gbt/training.h"
#include "gbt/tuning.h"

#endif
