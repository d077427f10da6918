/* Reads a config file, in the grammar of XGBoost's former command line. */
#ifndef GBT_CLI_CONFIG_H
#define GBT_CLI_CONFIG_H

#include "settings.h"

outcome config_read(const char *path, settings *result);

#endif
