/* Lays out the report's page. */
#include <math.h>

#include "params/table.h"
#include "report/report.h"

enum { OPEN_FEATURES = 15 };

static bool trains(const report *self) {
    const char *action = self->run.action;
    return strcmp(action, "train") == 0 || strcmp(action, "cv") == 0 || strcmp(action, "tune") == 0;
}

static const char *given_value(const report *self, const char *key) {
    for (int64_t i = 0; i < self->run.setting_count; i++)
        if (strcmp(self->run.settings[i].key, key) == 0)
            return self->run.settings[i].value;
    return NULL;
}

static void add_head(const report *self, byte_buffer *page) {
    const char *subject = self->run.subject ? self->run.subject : "report";
    const char *task = self->run.model ? self->model.objective : given_value(self, "objective");
    buffer_add(page, "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none';style-src 'unsafe-inline'\">\n<style>\n");
    buffer_add(page, html_style);
    buffer_add(page, "</style>\n<title>gbt ");
    html_text(page, self->run.action);
    buffer_add(page, ": ");
    html_text(page, subject);
    html_name(page, "</title>\n<header><h1>", subject, "</h1><p>gbt ");
    html_text(page, self->run.action);
    if (task)
        html_name(page, " &middot; ", task, "");
    if (self->run.saved_to)
        html_name(page, " &middot; saved to ", self->run.saved_to, "");
    buffer_add(page, "</p></header>\n");
}

static void add_count_tile(byte_buffer *page, const char *title, int64_t count) {
    buffer_format(page, "<div><dt>%s<dd>", title);
    html_count(page, count);
    buffer_add(page, "</div>\n");
}

static void add_best_tiles(const report *self, byte_buffer *page) {
    const int64_t series = history_watched_curve(&self->scores, self->settings);
    if (series >= 0) {
        html_name(page, "<div><dt>Best ", self->scores.sets[series], "-");
        html_name(page, "", self->scores.metrics[series], "");
    } else {
        buffer_add(page, "<div><dt>Best score");
    }
    buffer_format(page, "<dd>%.6g</div>\n", self->scores.best_score);
    add_count_tile(page, "Best round", self->scores.best_iteration);
}

static void add_tiles(const report *self, byte_buffer *page) {
    const gbt_history *scores = &self->scores;
    buffer_add(page, "<dl>\n");
    if (self->scores.has_best && trains(self))
        add_best_tiles(self, page);
    for (int64_t i = 0; !trains(self) && i < scores->curves; i++) {
        html_name(page, "<div><dt>", scores->metrics[i], "<dd>");
        buffer_format(page, "%.6g</div>\n", history_at(scores, i, scores->first_round).value);
    }
    if (trains(self))
        add_count_tile(page, "Rounds trained", self->run.rounds);
    else if (self->run.model)
        add_count_tile(page, "Rounds", self->model.rounds);
    if (self->run.data)
        add_count_tile(page, "Rows", self->run.rows);
    add_count_tile(page, "Features", self->features);
    buffer_add(page, "</dl>\n");
}

/* A list of num_round gets no column of its own, as each trial says how many rounds it needs. */
static void add_cells(const gbt_trials *trials, const char *tag, const char *const *cells,
                      byte_buffer *page) {
    for (int64_t k = 0; k < trials->key_count; k++)
        if (strcmp(trials->keys[k], "num_round") != 0) {
            buffer_add(page, tag);
            html_text(page, cells[k]);
        }
}

static void add_trials(const gbt_trials *trials, byte_buffer *page) {
    buffer_add(page, "<section><h2>Combinations</h2><p>The rest of the page is about the best.</p>"
                     "<table>\n<tr>");
    add_cells(trials, "<th>", trials->keys, page);
    buffer_add(page, "<th>num_round<th>");
    html_text(page, trials->metric);
    buffer_add(page, "<th>deviation\n");
    for (const gbt_trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        buffer_add(page, trial - trials->items == trials->best ? "<tr class=\"won\">" : "<tr>");
        add_cells(trials, "<td>", trial->values, page);
        buffer_format(page, "<td>%lld<td>%.9g<td>%.9g\n", (long long)trial->rounds,
                      trial->score.value, trial->score.deviation);
    }
    buffer_add(page, "</table></section>\n");
}

static void add_curves(const report *self, byte_buffer *page) {
    buffer_add(page, "<section><h2>Learning curves</h2><p>");
    if (self->scores.curves == 0) {
        buffer_add(page,
                   "No round was scored. Add valid_fraction=0.2, 'eval[NAME]=FILE' or eval_train=1."
                   "</p></section>\n");
        return;
    }
    buffer_format(page, "Scores by round, from 0%s. The figures are those of the %s round.</p>\n",
                  self->scores.has_deviations ? ": the mean over the folds, and their deviation"
                                              : "",
                  self->scores.has_best ? "best" : "last");
    buffer_add(page, "<div class=\"pair\">\n");
    html_charts(page, &self->scores);
    buffer_add(page, "</div></section>\n");
}

static void add_bar(byte_buffer *page, double length, double longest) {
    buffer_format(page, "<td><div class=\"bar\" style=\"width:%.1f%%\"></div><td class=\"n\">",
                  longest > 0 ? 100 * fmax(length, 0) / longest : 0);
}

static void add_features(const report *self, int64_t first, int64_t end, byte_buffer *page) {
    double total = 0;
    for (int64_t i = 0; i < self->share_count; i++)
        total += self->shares[i].total_gain;
    buffer_add(page, "<table class=\"fixed bars\">"
                     "<tr><th>Feature<th><th class=\"n\">Gain<th class=\"n\">Splits\n");
    for (int64_t i = first; i < end && i < self->share_count; i++) {
        const gbt_importance *item = &self->shares[i];
        char spare[GBT_NAME_SIZE];
        html_name(page, "<tr><td>", feature_label(&self->model, item->feature, spare), "");
        add_bar(page, item->total_gain, self->shares[0].total_gain);
        buffer_format(page, "%.1f%%<td class=\"n\">",
                      total > 0 ? 100 * item->total_gain / total : 0);
        html_count(page, (int64_t)item->weight);
        buffer_add(page, "\n");
    }
    buffer_add(page, "</table>\n");
}

static void add_shares(const report *self, byte_buffer *page) {
    buffer_add(page,
               "<section><h2>Feature importance</h2><p>Each feature's share of the total gain. "
               "The trees split on ");
    html_count(page, self->share_count);
    buffer_add(page, " of ");
    html_count(page, self->model.features);
    buffer_add(page, ".</p>\n");
    if (self->share_count > 0)
        add_features(self, 0, OPEN_FEATURES, page);
    if (self->share_count > OPEN_FEATURES) {
        buffer_format(
            page, "<details><summary>%lld more</summary>",
            (long long)(self->share_count < MOST_LISTED ? self->share_count : MOST_LISTED) -
                OPEN_FEATURES);
        add_features(self, OPEN_FEATURES, MOST_LISTED, page);
        buffer_add(page, "</details>\n");
    }
    buffer_add(page, "</section>\n");
}

static void add_key(byte_buffer *page, const char *key, const char *value, bool idle) {
    html_name(page, "<tr><td>", key, "");
    html_name(page, "<td>", value, idle ? " <span class=\"soft\">(no effect)</span>\n" : "\n");
}

/* A continued model brings its own loss. */
static bool is_inherited(const report *self, const param *key) {
    return self->run.model && given_value(self, "model_in") && strcmp(key->name, "seed") != 0 &&
           strcmp(key->name, "num_round") != 0 && strstr("Task Objective Ranking", key->group);
}

static void add_defaults(const report *self, byte_buffer *page) {
    buffer_add(page, "<details><summary>Left at their defaults</summary><table class=\"fixed\">\n");
    byte_buffer value = {0};
    for (const param *key = param_table; key < param_table + param_count; key++) {
        if (!param_shapes_model(key) || !(key->start || key->unset) ||
            given_value(self, key->name) || self->settings->given[key - param_table])
            continue;
        value.size = 0;
        if (key->start && !is_inherited(self, key))
            param_format(self->settings, key, &value); /* it may follow from other keys */
        else
            buffer_add(&value, is_inherited(self, key) ? "as in model_in" : key->unset);
        buffer_append(&value, "", 1);
        if (value.status == GBT_OK)
            add_key(page, key->name, value.bytes, false);
    }
    buffer_fail(page, value.status);
    memory_free(value.bytes);
    buffer_add(page, "</table></details>\n");
}

static void add_parameters(const report *self, byte_buffer *page) {
    buffer_add(page, "<section><h2>Parameters</h2><p>As given");
    if (self->run.config)
        html_name(page, ", with those of ", self->run.config, "");
    buffer_add(page, ".</p><table class=\"fixed\">\n");
    for (int64_t i = 0; i < self->run.setting_count; i++) {
        const gbt_setting *item = &self->run.settings[i];
        add_key(page, item->key, item->value, item->idle);
    }
    buffer_add(page, "</table>\n");
    if (trains(self))
        add_defaults(self, page);
    buffer_add(page, "</section>\n");
}

static void add_seconds(byte_buffer *page, double seconds) {
    if (seconds < 1)
        buffer_format(page, "%.1f ms", 1000 * seconds);
    else
        buffer_format(page, seconds < 100 ? "%.2f s" : "%.0f s", seconds);
}

static void add_timings(const gbt_report *run, byte_buffer *page) {
    enum { PHASES = 5 };
    static const char *const names[PHASES] = {"Reading", "Binning", "Boosting", "Predicting",
                                              "Saving"};
    const double seconds[PHASES] = {run->seconds.read, run->seconds.bin, run->seconds.boost,
                                    run->seconds.predict, run->seconds.save};
    double total = 0, longest = 0;
    for (int i = 0; i < PHASES; i++) {
        total += seconds[i];
        longest = fmax(longest, seconds[i]);
    }
    buffer_add(page, "<section><h2>Timings</h2><p>");
    add_seconds(page, total);
    buffer_format(page, " in all, on %s with %lld rank%s.</p><table class=\"fixed bars\">\n",
                  strcmp(run->devices.kind, "cpu") == 0 ? "the CPU" : "CUDA",
                  (long long)run->devices.ranks, run->devices.ranks == 1 ? "" : "s");
    for (int i = 0; i < PHASES; i++) {
        if (seconds[i] <= 0)
            continue;
        buffer_format(page, "<tr><td>%s", names[i]);
        add_bar(page, seconds[i], longest);
        add_seconds(page, seconds[i]);
        buffer_add(page, "\n");
    }
    buffer_add(page, "</table></section>\n");
}

void report_page(const report *self, byte_buffer *page) {
    add_head(self, page);
    add_tiles(self, page);
    if (self->run.trials)
        add_trials(self->run.trials, page);
    if (trains(self))
        add_curves(self, page);
    if (self->run.model)
        add_shares(self, page);
    if (self->run.data)
        html_columns(page, self);
    buffer_add(page, "<div class=\"pair\">\n");
    add_parameters(self, page);
    add_timings(&self->run, page);
    buffer_add(page, "</div>\n<footer>gbt " GBT_VERSION "</footer>\n</html>\n");
}
