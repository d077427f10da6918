/* How the program tells its user what happened: the log, errors and exit statuses. */
#ifndef GBT_CLI_OUTCOME_H
#define GBT_CLI_OUTCOME_H

#include <gbt/gbt.h>

/* The exit statuses. Whoever makes a failing one has printed the reason. */
typedef enum outcome { DONE = 0, FAILED = 1, WRONG_CALL = 2 } outcome;

void print_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define COMPLAIN(result, ...) (print_error(__VA_ARGS__), (result))
#define NO_MEMORY() COMPLAIN(FAILED, "out of memory")

/* Prints the library's message if `status` is a failure. */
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

typedef enum log_level { LOG_NORMAL = 1, LOG_DETAIL = 2 } log_level;

void set_verbosity(int level);

/* Writes to standard error if the verbosity reaches `level`. */
void log_text(log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
