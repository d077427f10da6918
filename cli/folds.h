/* What cv and tune share. */
#ifndef GBT_CLI_FOLDS_H
#define GBT_CLI_FOLDS_H

#include "command.h"

/* Checks the call, and reads its data. */
outcome folds_prepare(job *call);

/* Cross-validates the job's parameters. The report gets the times added, and the rounds and the
 * best of them. */
outcome folds_run(job *call, gbt_folds_callback *on_round, void *context);

#endif
