/* The processes that mpirun or srun started. A process that is alone is rank 0 of 1. */
#ifndef GBT_CLI_RANKS_H
#define GBT_CLI_RANKS_H

#include "command.h"

/* Joins the others, and makes sure that all were asked for the same. `requested` is the outcome of
 * read_request, which is returned if it is a failure. All but rank 0 fall silent. For a command
 * that doesn't share out rows they part again, and only rank 0 is to run it. */
outcome ranks_join(job *call, outcome requested);

/* Shares the outcome, has one rank print the complaint, and parts from the others. */
outcome ranks_leave(job *call, outcome result);

typedef enum reduction { SUM, MAXIMUM } reduction;

/* Collective: replaces `value`. */
outcome ranks_reduce(const job *call, reduction kind, int64_t *value);

/* Collective: refuses a file that isn't the same on every rank's machine. */
outcome ranks_check_file(const job *call, const char *path);

#endif
