/* Loads the model and the data of a call into its job, and tells the log and the report. */
#ifndef GBT_CLI_INPUTS_H
#define GBT_CLI_INPUTS_H

#include "command.h"

/* Loads model_in, or else model_out. */
outcome load_model(job *call);

/* Reads the file for the job's model, or if there is none, to train on. */
outcome load_data(job *call, const char *path, bool labelled);

/* The file that predict and eval work on, or NULL: an argument before the config file, and then
 * test:data before data. */
const char *find_test_data(const settings *keys);

/* Checks the devices, and loads the model and such a file. */
outcome load_model_and_data(job *call, const char *path, bool labelled);

/* Logs what the reader understood. */
outcome log_dataset(const gbt_dataset *dataset);

#endif
