/* Notes the signals that ask the process to end, so that it can keep its work first. */
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#include "commands/commands.h"

/* Those that terminals, schedulers and limits send. */
static const struct {
    int number;
    const char *cause;
} stop_signals[] = {{SIGINT, "interrupted"},         {SIGTERM, "stopped by SIGTERM"},
                    {SIGHUP, "stopped by SIGHUP"},   {SIGUSR1, "stopped by SIGUSR1"},
                    {SIGUSR2, "stopped by SIGUSR2"}, {SIGALRM, "stopped by SIGALRM"},
                    {SIGXCPU, "stopped by SIGXCPU"}};

enum { STOP_SIGNALS = sizeof stop_signals / sizeof *stop_signals };

static atomic_int noted, interrupts;
static int most_interrupts;
static sem_t arrivals;

static void note(int number) {
    const int error = errno;
    noted = number;
    if (number == SIGINT && ++interrupts >= most_interrupts)
        signal(SIGINT, SIG_DFL);
    sem_post(&arrivals);
    errno = error;
}

void signals_defer(int interrupts_to_note) {
    most_interrupts = interrupts_to_note;
    sem_init(&arrivals, 0, 0);
    for (int i = 0; i < STOP_SIGNALS; i++) {
        struct sigaction before, action = {.sa_handler = note, .sa_flags = SA_RESTART};
        if (sigaction(stop_signals[i].number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i].number, &action, NULL);
    }
}

int signal_noted(void) {
    return noted;
}

int interrupts_noted(void) {
    return interrupts;
}

void signal_await(void) {
    while (sem_wait(&arrivals) != 0)
        continue;
}

void signal_end_wait(void) {
    sem_post(&arrivals);
}

const char *signal_cause(int number) {
    int i = 0;
    while (i + 1 < STOP_SIGNALS && stop_signals[i].number != number)
        i++;
    return stop_signals[i].cause;
}
