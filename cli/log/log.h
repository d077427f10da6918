/* How the program tells its user what happened: exit statuses, errors, the log and progress. */
#ifndef GBT_CLI_LOG_LOG_H
#define GBT_CLI_LOG_LOG_H

#include <gbt/gbt.h>
#include <stdio.h>

/* The exit statuses. Whoever makes another than DONE has set the complaint. */
typedef enum outcome {
    DONE = 0,
    FAILED = 1,
    WRONG_CALL = 2,
    SIGNALLED = 128, /* plus the number of the signal that stopped the work */
} outcome;

/* Zeroed items, and a formatted text. Both last until free_all, and the program ends if it can't
 * have them. Any thread may ask. The library's handles hold all that grows with the data. */
void *allocate(int64_t count, size_t size);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
void free_all(void);

/* The reason that the program ends with. It is borrowed, and each thread has its own. */
void set_complaint(const char *text);
const char *complaint(void);

/* Prints it after `speaker`, with the command that helps if there is one. */
void print_complaint(const char *speaker);

#define COMPLAIN(result, ...) (set_complaint(text_of(__VA_ARGS__)), (result))

/* Complains with the library's message if `status` is a failure. */
static inline outcome checked(gbt_status status) {
    if (status == GBT_OK)
        return DONE;
    return COMPLAIN(status == GBT_ERROR_ARGUMENT ? WRONG_CALL : FAILED, "%s", gbt_last_error());
}

/* Each returns from the calling function if `call` fails: one of ours, or the library's. */
#define STEP(call)                                                                                 \
    do {                                                                                           \
        outcome stepped = (call);                                                                  \
        if (stepped != DONE)                                                                       \
            return stepped;                                                                        \
    } while (0)
#define CALL(call) STEP(checked(call))

typedef enum log_level { LOG_ALWAYS = 0, LOG_NORMAL = 1, LOG_DETAIL = 2 } log_level;

/* Comes before any other call here. What standard error doesn't take is dropped, so a log that has
 * lost its reader ends nothing. Any other broken pipe ends the process. */
void log_open(void);

/* Below 0, nothing is logged. */
void set_verbosity(int level);

/* Standard error, cleared of any status; or NULL if the verbosity doesn't reach `level`. */
FILE *log_stream(log_level level);

/* Writes to standard error if the verbosity reaches `level`. */
void log_text(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The library's on_note. */
void log_note(void *context, const char *line);

/* Shows text on a terminal's last line, until the log goes on. */
void log_status(const char *text);

/* Takes that text away. */
void log_clear(void);

/* Starts a line as XGBoost does, with the time of day. */
void log_clock(log_level level);

/* Seconds since some fixed moment. */
double now(void);

/* ---- Long work. Rounds get a line each; a terminal gets bars, for reading too ---- */

/* Whether standard error is a terminal that can redraw a line. */
bool bar_fits_log(void);

typedef struct bar {
    const char *label;
    int64_t total;            /* 0: unknown, and `done` is shown as bytes */
    bool counted;             /* shows done/total, and not a percentage */
    bool may_stop;            /* before the total */
    int64_t done, paced_done; /* the pace is measured from the latter */
    double done_at, paced_at; /* when they were reached */
    double first_at, drawn_at;
} bar;

typedef struct progress {
    bool xgboost_form;
    bool has_bars;
    bar work;
    const gbt_history *scores; /* whose last round is the latest */
    int64_t rounds, round;     /* so far; and the number that the latest is shown with */
    int64_t tried, trials;     /* of tune */
    int64_t lines;             /* of the file that is being parsed, or 0 */
    bool predicting;
} progress;

/* `self` then follows what is read with `params`, and must outlive that. */
outcome progress_start(progress *self, bool xgboost_form, const gbt_history *scores,
                       gbt_params *params);

/* Here and below, `patience` is early_stopping_rounds. */
void progress_start_rounds(progress *self, int64_t rounds, int64_t patience);
void progress_round(progress *self, int64_t round);

/* For a training whose rounds aren't known: `done` goes from 0 to 1. */
void progress_start_shares(progress *self);
void progress_share(progress *self, double done);

/* Puts the last round's line in the bar's place. */
void progress_end_rounds(const progress *self);

/* Ends the log's line on the rounds that were trained, and adds one on the best. */
void progress_log_best(const progress *self, double seconds, int64_t patience);

/* Shows how many of tune's trials are done, and the round of the next. */
void progress_trial(progress *self, int64_t round);

/* Shows how many rows of the file that is being read are predicted. */
void progress_predicted(progress *self, int64_t rows);

#endif
