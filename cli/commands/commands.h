/* The commands, the state that one run of a command works on, and the steps that they share. */
#ifndef GBT_CLI_COMMANDS_COMMANDS_H
#define GBT_CLI_COMMANDS_COMMANDS_H

#include "options/options.h"

typedef struct job {
    const struct command *command;
    const char *topic; /* of help, or NULL for the overview */
    settings settings;
    gbt_params *params;
    progress log;
    gbt_report report; /* what the command did, so far; it borrows from the job */
    gbt_history history;
    gbt_trials *trials;
    gbt_comm *comm;         /* NULL when the process is alone */
    int64_t rank, ranks;    /* of the processes; rank 0 writes the outputs */
    const char *model_path; /* where train saves, and so where the others look for a model */
    gbt_model *model;       /* model_in, once it is loaded; then the one that train made */
    gbt_model_facts facts;  /* of that */
    gbt_output *output;     /* for the predictions, and then for the report */
    gbt_dataset *data;      /* once it is read */
} job;

typedef struct command {
    const char *name, *usage, *summary;
    const char *details;
    const char *const *keys; /* its main ones, ended by NULL */
    outcome (*run)(job *call);
    bool limited; /* it keeps to max_memory */
    bool shards;  /* the processes of a job share out its rows; otherwise rank 0 alone runs it */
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

/* Each writes to standard output: roff for gbt(1), and a script for bash. */
void print_man_page(void);
outcome print_completion(void);

/* ---- Loading the model and the data into the job, and telling the log and the report ---- */

/* Refuses devices that can't be had, and gives the report those of the whole job. */
outcome check_devices(job *call);

/* model_in, or else where train would save; empty if that is nowhere. */
const char *input_model_path(const job *call);
outcome load_model(job *call);

/* Lists the `count` features that the job's model splits on, by index. */
outcome load_importance(const job *call, gbt_importance **items, int64_t *count);

/* Reads the file for the job's model, or if there is none, to train on. */
outcome load_data(job *call, const char *path);

/* Gives the report the size of the job's data, and logs what was understood of it. */
outcome report_data(job *call);

/* Logs what the reader understood. */
outcome log_dataset(const gbt_dataset *dataset);

/* ---- Outputs. In a job of several, rank 0 alone checks them ---- */

/* Refuses an output that can't be written, or that names the config file or any file that another
 * key names, shards and side files included. */
outcome check_output(const job *call, const char *key, const char *path);

/* Likewise for the models that train saves. They may replace model_in, to continue it in place. */
outcome check_saved_models(const job *call);

/* Refuses an argument that names an output of another command. */
outcome check_output_keys(const job *call);

/* Refuses a name whose ending promises another content than that key's. */
outcome check_output_ending(const char *key, const char *path);

/* ---- The signals that ask a process to end ---- */

/* From now on they are only noted, and so are that many Ctrl-Cs; the next ends the process. One
 * that the program was started to ignore, as by nohup, stays ignored. Call it once. */
void signals_defer(int interrupts_to_note);

/* The latest signal, or 0; and the number of Ctrl-Cs. */
int signal_noted(void);
int interrupts_noted(void);

/* Returns once for each signal that is noted, and for each call of signal_end_wait. */
void signal_await(void);
void signal_end_wait(void);

/* Such as "stopped by SIGTERM". */
const char *signal_cause(int number);

/* ---- The processes that mpirun or srun started. One that is alone is rank 0 of 1 ---- */

/* Joins the others, and makes sure that all were asked for the same. `requested` is the outcome of
 * reading the call, which is returned if it is a failure. All but rank 0 fall silent. For a command
 * that doesn't share out rows they part again, and only rank 0 is to run it. */
outcome ranks_join(job *call, outcome requested);

/* Shares the outcome, has one rank print the complaint, and parts from the others. */
outcome ranks_leave(job *call, outcome result);

typedef enum reduction { SUM, MAXIMUM } reduction;

/* Collective: replaces `value`. */
outcome ranks_reduce(const job *call, reduction kind, int64_t *value);

/* Collective: refuses the job's model, from `path`, unless every rank has the same. */
outcome ranks_check_model(const job *call, const char *path);

#endif
