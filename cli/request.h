/* Makes sense of the program's words. */
#ifndef GBT_CLI_REQUEST_H
#define GBT_CLI_REQUEST_H

#include "command.h"

/* Gives the job its command, settings and parameters, from the words after the program's name. It
 * prints nothing and touches no output, as the process doesn't know its rank yet. */
outcome read_request(job *call, int count, char **words);

#endif
