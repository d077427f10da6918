/* Completion of commands, keys and values at the shell's prompt. */
#ifndef GBT_CLI_COMPLETION_H
#define GBT_CLI_COMPLETION_H

#include "outcome.h"

/* Writes a script for bash to standard output. */
outcome print_completion(void);

#endif
