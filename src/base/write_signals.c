/* Keeps the signals that a failed write raises from ending the host. */
#include "base/write_signals.h"

#include <errno.h>
#include <time.h>

#include "base/base.h"

static const int raised[] = {SIGPIPE, SIGXFSZ};

sigset_t write_signals_hold(void) {
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(raised); i++)
        sigaddset(&held, raised[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

void write_signals_release(const sigset_t *before) {
    const int error = errno;
    sigset_t pending, one;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(raised); i++) {
        struct sigaction action;
        if (!sigismember(&pending, raised[i]) || sigaction(raised[i], NULL, &action) != 0 ||
            action.sa_handler != SIG_DFL)
            continue;
        sigemptyset(&one);
        sigaddset(&one, raised[i]);
        (void)sigtimedwait(&one, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, before, NULL);
    errno = error;
}
