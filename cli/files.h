/* The files of a call: keeping outputs off inputs. In a job of several, rank 0 alone checks. */
#ifndef GBT_CLI_FILES_H
#define GBT_CLI_FILES_H

#include "command.h"

/* Refuses an output that can't be written, or that names the config file or any file that another
 * key names, shards and side files included. */
outcome check_output(const job *call, const char *key, const char *path);

/* Likewise for the models that train saves. They may replace model_in, to continue it in place. */
outcome check_saved_models(const job *call);

#endif
