/* Notes SIGINT and SIGTERM. */
#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int noted; /* any thread may get the signal */

static void note(int number) {
    noted = number;
}

static void defer(int number, unsigned flags) {
    struct sigaction before, action = {.sa_handler = note, .sa_flags = (int)(SA_RESTART | flags)};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void signals_defer(bool sigterm) {
    defer(SIGINT, SA_RESETHAND);
    if (sigterm)
        defer(SIGTERM, 0);
}

int signals_noted(void) {
    return noted;
}
