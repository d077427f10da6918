/* The commands, and the state that one run of a command works on. */
#ifndef GBT_CLI_COMMAND_H
#define GBT_CLI_COMMAND_H

#include "report.h"
#include "settings.h"

typedef struct job {
    settings settings;
    gbt_params *params;
    report report;
    gbt_model *model;  /* model_in, once it is loaded */
    gbt_dataset *data; /* likewise */
} job;

typedef struct command {
    const char *name, *usage, *summary;
    const char *details;
    const char *const *keys;   /* its main ones, ended by NULL */
    outcome (*run)(job *call); /* NULL for help, which takes no keys */
} command;

extern const command commands[];
extern const int command_count;

/* NULL if there is none of that name. */
const command *command_find(const char *name);

outcome run_train(job *call);
outcome run_predict(job *call);
outcome run_eval(job *call);
outcome run_cv(job *call);
outcome run_importance(job *call);
outcome run_doctor(job *call);

/* A NULL topic gives the overview. */
outcome run_help(const char *topic);

#endif
