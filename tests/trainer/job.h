/* Runs a drawn case as a job whose workers are threads, each with a drawn share of the rows. */
#ifndef GBT_TESTS_TRAINER_JOB_H
#define GBT_TESTS_TRAINER_JOB_H

#include <stdlib.h>

#include "support/fit.h"

enum { MOST_WORKERS = 4, TEXT_SIZE = 4096 };

typedef struct worker {
    const struct job *job;
    int rank;
    const char *keys;       /* its own, after the job's; may be NULL */
    int64_t stop_after;     /* rounds of the model, at which its callback says so; 0: never */
    gbt_recovery *recovery; /* borrowed; may be NULL */
    gbt_comm *comm;         /* NULL in a job of one */
    gbt_training call;      /* ready for gbt_train */
    int64_t first, rows;    /* its share of the training rows */

    /* What it saw. */
    gbt_status status;
    char message[TEXT_SIZE], notes[TEXT_SIZE];
    char *model; /* as JSON */
    gbt_training_summary summary;
    double scores[MOST_SCORES];
    int64_t score_count, rounds_seen;
} worker;

/* Only `data` is required. */
typedef struct job {
    const training_case *data;
    const char *keys; /* after the case's */
    const gbt_model *model_in;
    int size;                                            /* 0 means 1 */
    uint64_t seed;                                       /* of the shares, which may be empty */
    bool binned;                                         /* the training rows */
    gbt_status (*work)(worker *self, gbt_model **model); /* in place of gbt_train */
    void (*after_round)(worker *self, int64_t rounds);
    worker workers[MOST_WORKERS];
} job;

/* Each runs a copy of `plan`, for job_free. job_succeed asserts that all workers saw the same. */
job *job_run(const job *plan);
job *job_succeed(const job *plan);
void job_free(job *self);

/* Asserts that both have the same model and scores, and frees `other`. */
void assert_same_results(const job *expected, job *other);

/* Asserts that every worker fails with a message that holds `part`. */
void assert_job_fails(const job *plan, const char *part);

#endif
