/* What a command did, and its JSON form for report=. */
#ifndef GBT_CLI_REPORT_H
#define GBT_CLI_REPORT_H

#include "progress.h"

struct json_object;

typedef struct report_traffic {
    int64_t calls, bytes;
    double seconds;
} report_traffic;

/* Start from {0}. */
typedef struct report {
    int64_t rows, features, rounds;
    gbt_devices devices;
    gbt_model_facts model;          /* for its best round */
    struct json_object *history;    /* set, then metric, then a score for each round; or NULL */
    struct json_object *deviation;  /* likewise, over the folds */
    struct json_object *importance; /* feature, then measure; or NULL */
    progress log;
    bool failed; /* memory ran out */
    struct {
        double read, bin, boost, predict, save;
    } seconds;
    report_traffic collective; /* of rank 0 */
} report;

/* Seconds since some fixed moment. */
double now(void);

void report_add_score(report *self, const gbt_score *score);

/* Logs and adds a round's scores, and their deviations unless those are NULL. It is a
 * gbt_folds_callback, whose context is the report. */
bool report_round(void *context, int64_t round, const gbt_score *scores, const double *deviations,
                  int64_t count);

/* Continues the log's line with the best round, if there is one. */
void report_log_best(const report *self);

/* Prints the set, metric, mean and deviation of each score of a round, as CSV. */
void report_print_folds(const report *self, int64_t round);

void report_add_importance(report *self, const char *feature, const char *measure, double value);

outcome report_write(report *self, const char *path);
void report_free(report *self);

#endif
