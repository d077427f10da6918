/* A progress bar on a terminal's last line, with the time left. */
#ifndef GBT_CLI_BAR_H
#define GBT_CLI_BAR_H

#include "outcome.h"

typedef struct bar {
    const char *label;
    int64_t total;            /* 0: unknown, and `done` is shown as bytes */
    bool counted;             /* shows done/total, and not a percentage */
    bool may_stop;            /* before the total */
    int64_t done, paced_done; /* the pace is measured from the latter */
    double done_at, paced_at; /* when they were reached */
    double first_at, drawn_at;
} bar;

/* Whether standard error is a terminal that can redraw a line. */
bool bar_fits_log(void);

bar bar_start(const char *label, int64_t total);

/* Draws the bar, and `tail` after it, if it is time to. Short work never shows one. The next line
 * of the log replaces it. */
void bar_update(bar *self, int64_t done, const char *tail);

#endif
