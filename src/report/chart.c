/* Draws learning curves. Places are percentages of the plot, so that it stretches to any width
 * while its text keeps its size. */
#include <math.h>
#include <stdio.h>

#include "report/report.h"

enum { COLOURS = 6, MOST_STEPS = 400, MOST_POINTS = 2 * MOST_STEPS + 1 };

typedef struct axis {
    double low, high, step; /* the ticks are the multiples of `step` */
} axis;

typedef struct chart {
    byte_buffer *page;
    const gbt_history *scores;
    const char *metric;
    axis x, y;
} chart;

static double percent(axis self, double value) {
    return 100 * (value - self.low) / (self.high - self.low);
}

static double x_of(const chart *self, int64_t round) {
    return percent(self->x, (double)round);
}

static double y_of(const chart *self, double score) {
    return 100 - percent(self->y, score);
}

/* 1, 2 or 5 times a power of ten, of which `span` has at most six. */
static double round_step(double span) {
    const double power = pow(10, floor(log10(span / 6))), least = span / 6 / power;
    return power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10);
}

static bool shows(const chart *self, int64_t series) {
    return strcmp(self->scores->metrics[series], self->metric) == 0;
}

static bool is_finite(gbt_point at) {
    return isfinite(at.value + at.deviation);
}

static axis axis_of_scores(const chart *self) {
    const gbt_history *scores = self->scores;
    double low = INFINITY, high = -INFINITY;
    for (int64_t series = 0; series < scores->curves; series++)
        for (int64_t round = scores->first_round; shows(self, series) && history_has(scores, round);
             round++) {
            const gbt_point at = history_at(scores, series, round);
            low = is_finite(at) ? fmin(low, at.value - at.deviation) : low;
            high = is_finite(at) ? fmax(high, at.value + at.deviation) : high;
        }
    if (!isfinite(high - low))
        low = high = 0;
    if (high - low <= fmax(1e-5 * fabs(high), 1e-30)) {
        const double room = fabs(high) > 1e-30 ? fabs(high) / 10 : 1;
        low -= room;
        high += room;
    }
    const double step = round_step(high - low);
    return (axis){floor(low / step) * step, ceil(high / step) * step, step};
}

static int tick_count(axis self) {
    return (int)(floor(self.high / self.step + 1e-6) - ceil(self.low / self.step - 1e-6)) + 1;
}

static double tick(axis self, int index) {
    return (ceil(self.low / self.step - 1e-6) + index) * self.step;
}

static int widest_label(axis self) {
    int widest = 0;
    for (int i = 0; i < tick_count(self); i++) {
        const int width = snprintf(NULL, 0, "%.8g", tick(self, i));
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void add_axes(const chart *self) {
    for (int i = 0; i < tick_count(self->y); i++) {
        const double y = y_of(self, tick(self->y, i));
        buffer_format(self->page,
                      "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                      "<text x=\"-8\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%.8g</text>\n",
                      y, y, y, tick(self->y, i));
    }
    for (int i = 0; i < tick_count(self->x); i++)
        buffer_format(
            self->page,
            "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">%.0f</text>\n",
            percent(self->x, tick(self->x, i)), tick(self->x, i));
}

/* Of a long history, only the rounds that its outline needs are drawn: the last, and the lowest and
 * highest of each step. Lists them, and returns their number. */
static int outline(const gbt_history *scores, int64_t series, int64_t rounds[MOST_POINTS]) {
    const int64_t step = divide_up(scores->rounds, MOST_STEPS);
    int count = 0;
    for (int64_t first = scores->first_round; history_has(scores, first); first += step) {
        const int64_t end = min_i64(first + step, scores->first_round + scores->rounds);
        int64_t low = first, high = first;
        for (int64_t round = first; round < end; round++) {
            const double value = history_at(scores, series, round).value;
            low = value < history_at(scores, series, low).value ? round : low;
            high = value > history_at(scores, series, high).value ? round : high;
        }
        for (int64_t round = first; round < end; round++)
            if (round == low || round == high || !history_has(scores, round + 1))
                rounds[count++] = round;
    }
    return count;
}

/* Goes along the curve, `side` deviations above it, and backwards if that is below. The pen is
 * lifted over scores that aren't finite. */
static void trace(const chart *self, int64_t series, int side, char pen) {
    int64_t rounds[MOST_POINTS];
    const int count = outline(self->scores, series, rounds);
    for (int i = 0; i < count; i++) {
        const int64_t round = rounds[side < 0 ? count - 1 - i : i];
        const gbt_point at = history_at(self->scores, series, round);
        if (is_finite(at))
            buffer_format(self->page, "%c%.2f %.2f", pen, x_of(self, round),
                          y_of(self, at.value + side * at.deviation));
        pen = is_finite(at) || (side != 0 && pen == 'L') ? 'L' : 'M';
    }
}

static void add_curve(const chart *self, int64_t series, int colour) {
    byte_buffer *page = self->page;
    buffer_format(page,
                  "<g style=\"color:var(--c%d)\"><svg viewBox=\"0 0 100 100\" "
                  "preserveAspectRatio=\"none\">",
                  colour);
    if (self->scores->has_deviations) {
        buffer_add(page, "<path class=\"band\" d=\"");
        trace(self, series, 1, 'M');
        trace(self, series, -1, 'L');
        buffer_add(page, "\"/>");
    }
    buffer_add(page, "<path d=\"");
    trace(self, series, 0, 'M');
    buffer_add(page, "\"/></svg>");
    const int64_t best = self->scores->best_iteration; /* it may lie before the history */
    if (history_has(self->scores, best) && is_finite(history_at(self->scores, series, best)))
        buffer_format(page, "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"4.5\"/>", x_of(self, best),
                      y_of(self, history_at(self->scores, series, best).value));
    buffer_add(page, "</g>\n");
}

static void add_best(const chart *self) {
    const double x = x_of(self, self->scores->best_iteration);
    const char *anchor = x < 20 ? "start" : x > 80 ? "end" : "middle";
    buffer_format(
        self->page,
        "<line class=\"best\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"-4\" y2=\"100%%\"/>"
        "<text class=\"best\" x=\"%.2f%%\" y=\"-9\" text-anchor=\"%s\">best round %lld</text>\n",
        x, x, x, anchor, (long long)self->scores->best_iteration);
}

static void add_legend(const chart *self, int64_t series, int colour) {
    buffer_format(self->page, "<span><i style=\"color:var(--c%d)\"></i>", colour);
    html_name(self->page, "", self->scores->sets[series], "");
    if (history_has(self->scores, self->scores->best_iteration)) {
        const gbt_point at = history_at(self->scores, series, self->scores->best_iteration);
        buffer_format(self->page, " <b>%.6g</b>", at.value);
        if (self->scores->has_deviations)
            buffer_format(self->page, " &plusmn; %.6g", at.deviation);
    }
    buffer_add(self->page, "</span>");
}

static void each_curve(const chart *self, void (*print)(const chart *, int64_t, int)) {
    for (int64_t series = 0, shown = 0; series < self->scores->curves; series++)
        if (shows(self, series))
            print(self, series, (int)(shown++ % COLOURS));
}

static void add_figure(const chart *self) {
    html_name(self->page, "<figure><figcaption><h3>", self->metric, "</h3>");
    each_curve(self, add_legend);
    buffer_format(self->page,
                  "</figcaption>\n<div class=\"plot\" style=\"margin-left:%dch\">"
                  "<svg role=\"img\" aria-label=\"scores by round\">\n",
                  widest_label(self->y) + 2);
    add_axes(self);
    if (self->scores->has_best && history_has(self->scores, self->scores->best_iteration))
        add_best(self);
    each_curve(self, add_curve);
    buffer_add(self->page, "</svg></div></figure>\n");
}

/* Every set has the same metrics, so those of the first are all. */
void html_charts(byte_buffer *page, const gbt_history *scores) {
    const double first = (double)scores->first_round, span = fmax((double)scores->rounds - 1, 1);
    chart self = {page, scores, .x = {first, first + span, fmax(round_step(span), 1)}};
    for (int64_t i = 0; i < scores->curves && strcmp(scores->sets[i], scores->sets[0]) == 0; i++) {
        self.metric = scores->metrics[i];
        self.y = axis_of_scores(&self);
        add_figure(&self);
    }
}
