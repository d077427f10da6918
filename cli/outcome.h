/* How the program tells its user what happened: the log, errors and exit statuses. */
#ifndef GBT_CLI_OUTCOME_H
#define GBT_CLI_OUTCOME_H

#include <gbt/gbt.h>

/* The exit statuses. Whoever makes another than DONE has set the complaint. */
typedef enum outcome {
    DONE = 0,
    FAILED = 1,
    WRONG_CALL = 2,
    INTERRUPTED = 130, /* by SIGINT */
    TERMINATED = 143,  /* by SIGTERM */
} outcome;

/* The reason that the program ends with. The arguments may include complaint(). */
void set_complaint(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *complaint(void);

/* Prints it after `speaker`, with the command that helps if there is one. */
void print_complaint(const char *speaker);

#define COMPLAIN(result, ...) (set_complaint(__VA_ARGS__), (result))
#define NO_MEMORY() COMPLAIN(FAILED, "out of memory")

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

/* Below 0, nothing is logged. */
void set_verbosity(int level);

/* Writes to standard error if the verbosity reaches `level`. */
void log_text(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Shows text on a terminal's last line, until the log goes on. */
void log_status(const char *text);

/* Takes that text away. */
void log_clear(void);

/* Starts a line as XGBoost does, with the time of day. */
void log_clock(log_level level);

/* Seconds since some fixed moment. */
double now(void);

#endif
