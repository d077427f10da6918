/* The words of a call. */
#ifndef GBT_CLI_ARGUMENTS_H
#define GBT_CLI_ARGUMENTS_H

#include "command.h"

/* Gathers the words after the command: at most one config file, and keys that override it. A bare
 * data or model file stands for data= or model_in=, if the command takes one. `taker` is NULL in
 * XGBoost's form, which takes neither. */
outcome arguments_gather(const command *taker, int count, char **words, settings *keys);

/* A word with '=' is, unless it starts with no key and names a file, as year=2020/rows.csv may. */
bool is_key_and_value(const char *word);

#endif
