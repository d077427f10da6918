/* The files of a call: keeping outputs off inputs. */
#ifndef GBT_CLI_FILES_H
#define GBT_CLI_FILES_H

#include "settings.h"

/* Refuses an output that names the config file, or any file that another key names. Only
 * model_out may be model_in, to continue a model in place. */
outcome check_overwrites_nothing(const settings *keys, const char *output_key, const char *path);

#endif
