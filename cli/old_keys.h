/* Keys and values in the spelling of XGBoost's former command line. */
#ifndef GBT_CLI_OLD_KEYS_H
#define GBT_CLI_OLD_KEYS_H

#include "command.h"

/* Restates them in today's keys, or marks them as idle. It follows settings_check. */
outcome translate_old_keys(settings *keys);

/* Sets iteration_end from ntree_limit, once the job has its model. */
outcome apply_tree_limit(job *call);

#endif
