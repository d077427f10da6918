/* The commands, and the state that one run of a command works on. */
#ifndef GBT_CLI_COMMAND_H
#define GBT_CLI_COMMAND_H

#include "file_kind.h"
#include "paths.h"
#include "report.h"
#include "settings.h"

typedef struct job {
    const struct command *command;
    const char *topic; /* of help, or NULL for the overview */
    settings settings;
    gbt_params *params;
    report report;
    gbt_comm *comm;        /* NULL when the process is alone */
    int64_t rank, ranks;   /* of the processes; rank 0 writes the outputs */
    path_text model_path;  /* where train saves, and so where the others look for a model */
    gbt_model *model;      /* model_in, once it is loaded; then the one that train made */
    gbt_dataset *data;     /* once it is read */
    const char *data_path; /* whence */
} job;

typedef struct command {
    const char *name, *usage, *summary;
    const char *details;
    const char *const *keys; /* its main ones, ended by NULL */
    outcome (*run)(job *call);
    bool shards; /* the processes of a job share out its rows; otherwise rank 0 alone runs it */
    bool takes[FILE_KINDS]; /* as bare words, beside a config file */
} command;

extern const command commands[];
extern const int command_count;

/* NULL if there is none of that name. */
const command *command_find(const char *name);

/* Complains of a word that is no command, with the nearest one. */
outcome command_refuse(const char *word);

outcome run_train(job *call);
outcome run_predict(job *call);
outcome run_eval(job *call);
outcome run_cv(job *call);
outcome run_tune(job *call);
outcome run_importance(job *call);
outcome run_dump(job *call);
outcome run_export(job *call);
outcome run_bin(job *call);
outcome run_doctor(job *call);
outcome run_help(job *call);

#endif
