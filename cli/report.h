/* What a command did, and its JSON form for report=. */
#ifndef GBT_CLI_REPORT_H
#define GBT_CLI_REPORT_H

#include "outcome.h"

struct json_object;

/* Start from {0}. */
typedef struct report {
    int64_t rows, features, rounds;
    gbt_devices devices;
    gbt_model_facts model;       /* for its best round */
    struct json_object *history; /* set, then metric, then a score for each round; or NULL */
    bool failed;                 /* memory ran out */
    struct {
        double read, bin, boost, predict, save;
    } seconds;
} report;

/* Seconds since some fixed moment. */
double now(void);

void report_add_score(report *self, const gbt_score *score);
outcome report_write(report *self, const char *path);
void report_free(report *self);

#endif
