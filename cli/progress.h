/* The log of long work. Rounds get a line each; a terminal gets bars, for reading too. */
#ifndef GBT_CLI_PROGRESS_H
#define GBT_CLI_PROGRESS_H

#include "bar.h"
#include "settings.h"

typedef struct progress {
    bool xgboost_form;
    bool has_bars;
    bar work;
    int64_t rounds; /* so far */
    char *line;     /* the latest round's, or NULL */
    int64_t lines;  /* of the file that is being parsed, or 0 */
    bool predicting;
} progress;

/* `self` then follows what is read with `params`, and must outlive that. */
outcome progress_start(progress *self, const settings *keys, gbt_params *params);

void progress_start_rounds(progress *self, const settings *keys);

/* `deviations` may be NULL. False if memory ran out. */
bool progress_round(progress *self, int64_t round, const gbt_score *scores,
                    const double *deviations, int64_t count);

/* Puts the last round's line in the bar's place. */
void progress_end_rounds(progress *self);

/* Shows how many rows of the file that is being read are predicted. */
void progress_predicted(progress *self, int64_t rows);

#endif
