/* A write to a closed pipe, or past the limit on a file's size, raises a signal that by default
 * ends the process. Between these two calls it only fails. A host that has a handler still gets it.
 */
#ifndef GBT_BASE_WRITE_SIGNALS_H
#define GBT_BASE_WRITE_SIGNALS_H

#include <signal.h>

/* Returns the calling thread's mask, for the release, which keeps errno. */
sigset_t write_signals_hold(void);
void write_signals_release(const sigset_t *before);

#endif
