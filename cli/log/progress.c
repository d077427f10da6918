/* Logs reading, rounds and predicting: as lines, or as a bar on a terminal's last line. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "log/log.h"
#include "log/memory.h"

enum { MOST_CELLS = 20, USUAL_COLUMNS = 80, MOST_COLUMNS = 512, SHARES = 10000 };

static const double redraw_seconds = 0.1;

bool bar_fits_log(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void print_time_left(const bar *self, FILE *line) {
    const int64_t done = self->done;
    const double seconds = self->done_at - self->paced_at;
    if (done <= self->paced_done || seconds < redraw_seconds)
        return;
    const double pace = seconds / (double)(done - self->paced_done);
    const long long left = (long long)fmin(ceil(pace * (double)(self->total - done)), 1e12);
    fputs(self->may_stop ? ", at most " : ", ", line);
    if (left >= 3600)
        fprintf(line, "%lld:%02lld:%02lld left", left / 3600, left / 60 % 60, left % 60);
    else
        fprintf(line, "%lld:%02lld left", left / 60, left % 60);
}

static void print_line(const bar *self, int cells, FILE *line) {
    const int64_t done = self->done;
    if (self->total == 0) {
        fprintf(line, "%s: %lld MB", self->label, (long long)(done / 1000000));
        return;
    }
    fputc('[', line);
    for (int i = 0; i < cells; i++)
        fputc(i * self->total < done * cells ? '#' : '.', line);
    if (self->counted)
        fprintf(line, "] %s %lld/%lld", self->label, (long long)done, (long long)self->total);
    else
        fprintf(line, "] %s %lld%%", self->label, (long long)(100 * done / self->total));
    print_time_left(self, line);
}

/* A line that wraps can't be redrawn, and a number that is cut would mislead. No character takes
 * more columns than it has bytes. */
static void cut_to_fit(char *text, size_t columns) {
    size_t length = strnlen(text, columns - 1);
    while (length > 0 && (unsigned char)text[length] > ' ')
        length--;
    text[length] = '\0';
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
}

/* Writes what follows the bar on its line. */
typedef void tail_printer(const progress *self, FILE *line);

static void draw(const progress *self, tail_printer *print_tail) {
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const int columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    char text[MOST_COLUMNS] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    print_line(&self->work, columns / 8 < MOST_CELLS ? columns / 8 : MOST_CELLS, line);
    if (print_tail)
        print_tail(self, line);
    fclose(line);
    cut_to_fit(text, (size_t)columns);
    log_status(text);
}

/* Draws the bar, if it is time to. Short work never shows one. The next line
 * of the log replaces it. */
static void bar_update(progress *owner, int64_t done, tail_printer *print_tail) {
    bar *self = &owner->work;
    const double time = now();
    done = self->total > 0 && done > self->total ? self->total : done;
    self->first_at = self->first_at > 0 ? self->first_at : time;
    self->done_at = done != self->done ? time : self->done_at;
    self->done = done;
    /* The pace leaves out the first moments, in which a checkpoint's rounds rush by. */
    if (time - self->first_at < redraw_seconds) {
        self->paced_at = time;
        self->paced_done = done;
    }
    if (time - self->drawn_at >= redraw_seconds) {
        self->drawn_at = time;
        draw(owner, print_tail);
    }
}

static void follow_reading(void *context, gbt_reading_stage stage, int64_t done, int64_t total) {
    static const char *const labels[] = {
        [GBT_UNPACKING] = "unpacking", [GBT_SCANNING] = "scanning", [GBT_PARSING] = "reading"};
    progress *self = context;
    if (!self->has_bars || self->predicting)
        return;
    if (done == 0)
        self->work = (bar){total > 0 ? labels[stage] : "receiving", total, .drawn_at = now()};
    self->lines = stage == GBT_PARSING ? total : 0;
    bar_update(self, done, NULL);
}

outcome progress_start(progress *self, bool xgboost_form, const gbt_history *scores,
                       gbt_params *params) {
    *self = (progress){.xgboost_form = xgboost_form,
                       .has_bars = !xgboost_form && bar_fits_log(),
                       .scores = scores};
    return checked(gbt_params_set_progress(params, follow_reading, self));
}

void progress_start_rounds(progress *self, int64_t rounds, int64_t patience) {
    self->work =
        (bar){"round", rounds, .drawn_at = now(), .counted = true, .may_stop = patience > 0};
    if (self->has_bars)
        log_status("binning, and training the first round");
}

void progress_start_shares(progress *self) {
    self->work = (bar){"training", SHARES, .drawn_at = now()};
    if (self->has_bars)
        log_status("binning, and training the first round");
}

void progress_share(progress *self, double done) {
    if (self->has_bars)
        bar_update(self, (int64_t)(done * SHARES), NULL);
}

static void print_scores(const progress *self, FILE *line) {
    const gbt_history *scores = self->scores;
    const gbt_point *latest = gbt_history_at(scores, scores->first_round + scores->rounds - 1);
    for (int64_t i = 0; i < scores->curves; i++) {
        fprintf(line, self->xgboost_form ? "\t%s-%s:%.17f" : "\t%s-%s:%.6g",
                quoted(scores->sets[i], GBT_FOR_TERMINAL), scores->metrics[i], latest[i].value);
        if (scores->has_deviations)
            fprintf(line, "+%.6g", latest[i].deviation);
    }
}

static void log_round(const progress *self) {
    if (self->xgboost_form)
        log_clock(LOG_ALWAYS);
    FILE *line = log_stream(self->xgboost_form ? LOG_ALWAYS : LOG_NORMAL);
    if (!line)
        return;
    fprintf(line, "[%lld]", (long long)self->round);
    print_scores(self, line);
    fputc('\n', line);
}

void progress_round(progress *self, int64_t round) {
    self->round = round;
    if (self->has_bars)
        bar_update(self, ++self->rounds, print_scores);
    else
        log_round(self);
}

void progress_end_rounds(const progress *self) {
    if (self->has_bars && self->scores->curves > 0)
        log_round(self);
}

void progress_log_best(const progress *self, double seconds, int64_t patience) {
    const gbt_history *scores = self->scores;
    const gbt_point *best = gbt_history_at(scores, scores->best_iteration);
    if (self->has_bars)
        log_text(LOG_NORMAL, " in %.2f s", seconds);
    log_text(LOG_NORMAL, "\n");
    if (!scores->has_best)
        return;
    log_text(LOG_NORMAL, "best_iteration %lld", (long long)scores->best_iteration);
    for (int64_t i = 0; best && i < scores->curves; i++)
        log_text(LOG_NORMAL, "%s%s-%s %.6g", i ? ", " : ": ", scores->sets[i], scores->metrics[i],
                 best[i].value);
    if (!best)
        log_text(LOG_NORMAL, ": %.6g, which no new round beat", scores->best_score);
    else if (!gbt_history_at(scores, scores->best_iteration + patience))
        log_text(LOG_NORMAL, "; the rounds ran out, so a higher num_round may do better");
    log_text(LOG_NORMAL, "\n");
}

static void print_round(const progress *self, FILE *line) {
    fprintf(line, "; round %lld", (long long)self->round);
}

void progress_trial(progress *self, int64_t round) {
    self->round = round;
    if (self->tried == 0 && round == 0)
        self->work = (bar){"tried", self->trials, .drawn_at = now(), .counted = true};
    if (self->has_bars)
        bar_update(self, self->tried, print_round);
}

void progress_predicted(progress *self, int64_t rows) {
    if (!self->predicting)
        self->work = (bar){"predicting", self->lines, .drawn_at = now()};
    self->predicting = true;
    if (self->has_bars && self->lines > 0)
        bar_update(self, rows, NULL);
}
