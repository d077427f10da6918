/* Failures: a status to return, and a message kept for the calling thread. */
#ifndef GBT_BASE_STATUS_H
#define GBT_BASE_STATUS_H

#include "gbt/status.h"

enum { MESSAGE_SIZE = 2048 };

/* Sets this thread's message. The arguments may include failure_message(), to add context. */
void set_failure_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* This thread's latest message; valid until its next failure. */
const char *failure_message(void);

/* return FAIL(GBT_ERROR_DATA, "%s:%lld: what, and how to mend it", path, line); */
#define FAIL(status, ...) (set_failure_message(__VA_ARGS__), (status))

#define OUT_OF_MEMORY() FAIL(GBT_ERROR_MEMORY, "out of memory")

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        gbt_status tried = (call);                                                                 \
        if (tried != GBT_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
