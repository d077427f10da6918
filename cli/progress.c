/* Logs rounds. */
#include "progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report.h"

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80, MOST_COLUMNS = 512 };

static const double redraw_seconds = 0.1;

progress progress_start(const settings *keys) {
    const char *terminal = getenv("TERM");
    return (progress){.xgboost_form = keys->xgboost_form,
                      .bar = !keys->xgboost_form && isatty(STDERR_FILENO) &&
                             !(terminal && strcmp(terminal, "dumb") == 0),
                      .total = settings_number(keys, "num_round")};
}

static bool write_line(progress *self, int64_t round, const gbt_score *scores,
                       const double *deviations, int64_t count) {
    size_t size;
    free(self->line);
    self->line = NULL;
    FILE *line = open_memstream(&self->line, &size);
    if (!line)
        return false;
    fprintf(line, "[%lld]", (long long)round);
    for (int64_t i = 0; i < count; i++) {
        fprintf(line, self->xgboost_form ? "\t%s-%s:%.17f" : "\t%s-%s:%.6g", scores[i].set,
                scores[i].metric, scores[i].value);
        if (deviations)
            fprintf(line, "+%.6g", deviations[i]);
    }
    return fclose(line) == 0 && self->line;
}

/* The pace leaves out the time before the first bar, in which a checkpoint's rounds rush by. */
static void describe_time_left(progress *self, char *text, size_t size) {
    if (self->paced_at == 0) {
        self->paced_at = self->drawn_at;
        self->paced_rounds = self->done;
        return;
    }
    const double pace =
        (self->drawn_at - self->paced_at) / (double)(self->done - self->paced_rounds);
    const long long left = (long long)(pace * (double)(self->total - self->done) + 1);
    snprintf(text, size, ", %lld:%02lld:%02lld left", left / 3600, left / 60 % 60, left % 60);
}

static void draw_bar(progress *self) {
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const size_t columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    char text[MOST_COLUMNS], cells[BAR_CELLS + 1] = "", left[64] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i * self->total < self->done * BAR_CELLS ? '#' : '.';
    describe_time_left(self, left, sizeof left);
    snprintf(text, columns < sizeof text ? columns : sizeof text, "[%s] %lld/%lld%s%s", cells,
             (long long)self->done, (long long)self->total, left, strchrnul(self->line, '\t'));
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    log_status(text);
}

bool progress_round(progress *self, int64_t round, const gbt_score *scores,
                    const double *deviations, int64_t count) {
    if (!write_line(self, round, scores, deviations, count))
        return false;
    if (self->done++ == 0)
        self->drawn_at = now();
    if (self->xgboost_form)
        log_clock(LOG_ALWAYS);
    if (!self->bar) {
        log_text(self->xgboost_form ? LOG_ALWAYS : LOG_NORMAL, "%s\n", self->line);
    } else if (now() - self->drawn_at >= redraw_seconds) {
        self->drawn_at = now();
        draw_bar(self);
    }
    return true;
}

void progress_end(progress *self) {
    if (self->bar && self->line)
        log_text(LOG_NORMAL, "%s\n", self->line);
    free(self->line);
    self->line = NULL;
}
