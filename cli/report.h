/* What a command did: for its closing lines, and for report=. */
#ifndef GBT_CLI_REPORT_H
#define GBT_CLI_REPORT_H

#include <stdio.h>

#include "feature_list.h"
#include "history.h"
#include "progress.h"

typedef struct report_traffic {
    int64_t calls, bytes;
    double seconds;
} report_traffic;

/* Start from {0}. */
typedef struct report {
    int64_t rows, features, rounds;
    gbt_devices devices;
    gbt_model_facts model; /* for its best round */
    history scores;
    feature_list importance; /* only if it was asked for */
    char *trials;            /* what tune printed: lines of cells without quotes; or NULL */
    int64_t winner;          /* the best of them, from 0 after the header */
    progress log;
    bool failed; /* memory ran out */
    struct {
        double read, bin, boost, predict, save;
    } seconds;
    report_traffic collective; /* of rank 0 */
} report;

/* The best round, or without early stopping the last. */
int64_t report_chosen_round(const report *self);

/* The curve that early stopping follows, or would: never eval_train's. -1 if there is none. */
int64_t report_watched_curve(const report *self, const settings *keys);

/* Ends the log's line on the rounds that were trained, and adds one on the best. */
void report_log_best(const report *self, const settings *keys);

void report_free(report *self);

/* In report_json.c. */
outcome report_print_json(const report *self, FILE *text);

#endif
