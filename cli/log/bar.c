/* Draws progress bars. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "log/log.h"

enum { MOST_CELLS = 20, USUAL_COLUMNS = 80, MOST_COLUMNS = 512 };

static const double redraw_seconds = 0.1;

bool bar_fits_log(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bar bar_start(const char *label, int64_t total) {
    return (bar){.label = label, .total = total, .drawn_at = now()};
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

static void draw(const bar *self, const char *tail) {
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const int columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    char text[MOST_COLUMNS] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    print_line(self, columns / 8 < MOST_CELLS ? columns / 8 : MOST_CELLS, line);
    fputs(tail, line);
    fclose(line);
    cut_to_fit(text, (size_t)columns);
    log_status(text);
}

void bar_update(bar *self, int64_t done, const char *tail) {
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
        draw(self, tail);
    }
}
