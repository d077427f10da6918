/* The files of a call: keeping outputs off inputs, and logging what was read. */
#ifndef GBT_CLI_FILES_H
#define GBT_CLI_FILES_H

#include "settings.h"

/* Refuses an output that names the config file, or any file that another key names. Only
 * model_out may be model_in, to continue a model in place. */
outcome check_overwrites_nothing(const settings *keys, const char *output_key, const char *path);

/* Logs what the reader understood, and fills `facts`. */
outcome log_dataset(const gbt_dataset *dataset, gbt_dataset_facts *facts);

#endif
