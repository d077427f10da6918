/* The rounds in the log: a line each, or on a terminal a bar with the time left. */
#ifndef GBT_CLI_PROGRESS_H
#define GBT_CLI_PROGRESS_H

#include "settings.h"

typedef struct progress {
    bool xgboost_form;
    bool bar;
    int64_t done, total;  /* rounds */
    double drawn_at;      /* or, before the first bar, when the first round ended */
    double paced_at;      /* the pace is measured from here, or 0 */
    int64_t paced_rounds; /* done by then */
    char *line;           /* the latest round's, or NULL */
} progress;

progress progress_start(const settings *keys);

/* `deviations` may be NULL. False if memory ran out. */
bool progress_round(progress *self, int64_t round, const gbt_score *scores,
                    const double *deviations, int64_t count);

/* Puts the last round's line in the bar's place. It may be called again. */
void progress_end(progress *self);

#endif
