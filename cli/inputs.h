/* Loads the model and the data of a call into its job, and tells the log and the report. */
#ifndef GBT_CLI_INPUTS_H
#define GBT_CLI_INPUTS_H

#include "command.h"

/* Refuses devices that can't be had, and gives the report those of the whole job. */
outcome check_devices(job *call);

/* model_in, or else where train would save; empty if that is nowhere. */
const char *input_model_path(const job *call);
outcome load_model(job *call);

/* Likewise, to predict with: it checks the devices first, and applies ntree_limit. */
outcome load_model_to_predict(job *call);

/* Reads the file for the job's model, or if there is none, to train on. */
outcome load_data(job *call, const char *path);

/* Gives the report the size of the job's data, and logs what was understood of it. */
outcome report_data(job *call);

/* Logs what the reader understood. */
outcome log_dataset(const gbt_dataset *dataset);

#endif
