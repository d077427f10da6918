/* Notes SIGINT and SIGTERM. */
#include "signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include "bar.h"

static atomic_int noted; /* any thread may get the signal */
static bool on_terminal;

static void note(int number) {
    static const char hint[] = "\r\033[Kfinishing the round; Ctrl-C again ends at once\n";
    const int error = errno;
    noted = number;
    /* The signal also ends a `tee` that reads the log, which mustn't cost the model. */
    signal(SIGPIPE, SIG_IGN);
    if (number == SIGINT && on_terminal)
        (void)!write(STDERR_FILENO, hint, sizeof hint - 1);
    errno = error;
}

static void defer(int number, unsigned flags) {
    struct sigaction before, action = {.sa_handler = note, .sa_flags = (int)(SA_RESTART | flags)};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void signals_defer(bool sigterm) {
    on_terminal = bar_fits_log();
    defer(SIGINT, SA_RESETHAND);
    if (sigterm)
        defer(SIGTERM, 0);
}

int signals_noted(void) {
    return noted;
}
