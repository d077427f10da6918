/* Saves the finished rounds when a signal or a failure ends a training. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "commands/keeping.h"

/* Copies of the model so far take at most one part in this many of a job's time. */
enum { COPY_PACE = 100 };

outcome keeper_create(keeper *self, const job *call) {
    *self = (keeper){.call = call, .lock = PTHREAD_MUTEX_INITIALIZER};
    return checked(gbt_recovery_create(automatic_checkpoints(call), &self->recovery));
}

/* ---- With the lock held ---- */

static gbt_recovery_facts facts_of(const keeper *self) {
    gbt_recovery_facts facts = {0};
    (void)gbt_recovery_describe(self->recovery, &facts);
    if (self->trained)
        facts.rounds = self->trained_rounds;
    return facts;
}

static outcome write_rounds(void *context, const char *path) {
    keeper *self = context;
    int64_t rounds = self->trained_rounds;
    CALL(self->trained ? gbt_model_save(self->trained, path)
                       : gbt_recovery_save(self->recovery, path, &rounds));
    self->rounds = rounds;
    return DONE;
}

/* Brings the model so far up to date. A failure leaves the earlier one. */
static outcome save_rounds(keeper *self) {
    const int64_t saved = self->rounds;
    if (self->call->rank > 0 || facts_of(self).rounds <= saved)
        return DONE;
    if (self->path && write_rounds(self, self->path) == DONE)
        return DONE;
    const char *path = save_aside(self->call, "interrupted", write_rounds, self);
    if (!path) {
        self->rounds = saved;
        return FAILED;
    }
    if (self->path && strcmp(self->path, path) != 0)
        unlink(self->path);
    self->path = path;
    return DONE;
}

static void remove_rounds(keeper *self) {
    if (self->path)
        unlink(self->path);
    self->path = NULL;
    self->rounds = 0;
}

static const char *count_rounds(int64_t rounds) {
    return text_of("%lld round%s", (long long)rounds, rounds == 1 ? "" : "s");
}

/* Saves the rounds, and gives the end of a message, which says where they are. */
static const char *save_and_tell(keeper *self) {
    const gbt_recovery_facts facts = facts_of(self);
    const char *text = "";
    if (save_rounds(self) != DONE)
        text = text_of("; no folder takes the model so far (%s)", complaint());
    if (self->path)
        text =
            text_of("%s; the model of %s is in %s", text, count_rounds(self->rounds), self->path);
    if (facts.checkpoint)
        return text_of("%s; run the same command again to resume after %s", text,
                       count_rounds(facts.checkpoint_rounds));
    return self->path ? text_of("%s; model_in= continues it", text) : text;
}

/* The training's thread may be stuck in the log, so this takes no lock and never waits. */
static void say(const char *text) {
    const char *line =
        text_of("%s%s\n", bar_fits_log() ? "\r\033[K" : "", quoted(text, GBT_FOR_TERMINAL));
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 1)
        (void)!write(STDERR_FILENO, line, strlen(line));
}

static void die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

/* SIGKILL may follow within a second, so the rounds are saved before the current one ends. That one
 * is waited for after a first Ctrl-C, for a checkpoint, and to stop other workers. */
static void answer(keeper *self, int number) {
    if (!self->has_rounds && !self->ended)
        die_of(number);
    const gbt_recovery_facts facts = facts_of(self);
    const bool saved = save_rounds(self) == DONE && self->path, alone = self->call->ranks == 1;
    if (interrupts_noted() > 1) {
        say(text_of("gbt: interrupted%s", save_and_tell(self)));
        die_of(SIGINT);
    }
    if (self->ended)
        return;
    if (saved && alone && number != SIGINT && !facts.checkpoint &&
        !settings_text(&self->call->settings, "checkpoint")) {
        say(text_of("gbt: %s; the model of %s is in %s; model_in= continues it",
                    signal_cause(number), count_rounds(self->rounds), self->path));
        _exit(SIGNALLED + number);
    }
    if (saved && settings_number(&self->call->settings, "verbosity") >= LOG_NORMAL)
        say(text_of("finishing the round; until then, %s has the earlier ones%s", self->path,
                    number == SIGINT && alone ? ". Ctrl-C again ends at once" : ""));
}

/* ---- Each of the rest takes the lock, or ends the watcher first ---- */

static void *watch(void *context) {
    keeper *self = context;
    for (signal_await(); !self->dismissed; signal_await()) {
        pthread_mutex_lock(&self->lock);
        answer(self, signal_noted());
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

/* A third Ctrl-C ends even a save that hangs. */
void keeper_watch(keeper *self) {
    signals_defer(2);
    self->watching = pthread_create(&self->watcher, NULL, watch, self) == 0;
}

/* A launcher may kill all processes without warning when it loses one, or its terminal. */
int keeper_round(keeper *self) {
    pthread_mutex_lock(&self->lock);
    self->has_rounds = true;
    const double start = now();
    if (self->call->ranks > 1 && start >= self->next_copy_at) {
        (void)save_rounds(self);
        self->next_copy_at = start + COPY_PACE * (now() - start);
    }
    pthread_mutex_unlock(&self->lock);
    return signal_noted();
}

void keeper_end_training(keeper *self, const gbt_model *trained, int64_t rounds) {
    pthread_mutex_lock(&self->lock);
    self->ended = true;
    self->trained = trained;
    self->trained_rounds = rounds;
    pthread_mutex_unlock(&self->lock);
}

static void dismiss_watcher(keeper *self) {
    if (!self->watching)
        return;
    self->dismissed = true;
    signal_end_wait();
    pthread_join(self->watcher, NULL);
    self->watching = false;
}

/* A scheduler's job with checkpoint= may be stopped many times, and needs no model of each. */
outcome keeper_stopped(keeper *self, int signal_number) {
    dismiss_watcher(self);
    const gbt_recovery_facts facts = facts_of(self);
    const outcome result = SIGNALLED + signal_number;
    const char *cause = signal_cause(signal_number);
    if (signal_number == SIGINT || !settings_text(&self->call->settings, "checkpoint") ||
        facts.checkpoint_rounds < facts.rounds)
        return COMPLAIN(result, "%s%s", cause, save_and_tell(self));
    remove_rounds(self);
    return COMPLAIN(result, "%s after %s, which %s holds; run the same command again to resume",
                    cause, count_rounds(facts.rounds), facts.checkpoint);
}

outcome keeper_failed(keeper *self, outcome failure) {
    dismiss_watcher(self);
    const char *reason = complaint();
    return self->has_rounds ? COMPLAIN(failure, "%s%s", reason, save_and_tell(self)) : failure;
}

void keeper_tidy(keeper *self, bool succeeded) {
    dismiss_watcher(self);
    remove_rounds(self);
    if (succeeded)
        (void)gbt_recovery_remove_checkpoints(self->recovery);
}

void keeper_free(keeper *self) {
    dismiss_watcher(self);
    gbt_recovery_free(self->recovery);
}
