/* Lays out the report's page. */
#include "page.h"

#include <math.h>
#include <string.h>

#include "chart.h"
#include "grid.h"
#include "html.h"
#include "inputs.h"

enum { OPEN_FEATURES = 15, MOST_FEATURES = 1000 };

static bool trains(const job *call) {
    return call->command->run == run_train || call->command->run == run_cv ||
           call->command->run == run_tune;
}

static void print_head(const job *call, FILE *page) {
    const char *subject = call->data_path ? call->data_path
                          : call->model   ? input_model_path(call)
                                          : "this machine";
    const char *objective =
        call->model ? call->report.model.objective : settings_text(&call->settings, "objective");
    fprintf(page,
            "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
            "<style>\n%s</style>\n<title>gbt %s: ",
            html_style, call->command->name);
    html_text(page, subject);
    html_name(page, "</title>\n<header><h1>", subject, "</h1>");
    fprintf(page, "<p>gbt %s", call->command->name);
    if (objective)
        html_name(page, " &middot; ", objective, "");
    if (call->command->run == run_train && call->model_path.text[0])
        html_name(page, " &middot; saved to ", call->model_path.text, "");
    fputs("</p></header>\n", page);
}

static void print_count_tile(FILE *page, const char *title, int64_t count) {
    fprintf(page, "<div><dt>%s<dd>", title);
    html_count(page, count);
    fputs("</div>\n", page);
}

static void print_best_tiles(const job *call, FILE *page) {
    const report *done = &call->report;
    const int64_t curve = report_watched_curve(done, &call->settings);
    if (curve >= 0) {
        html_name(page, "<div><dt>Best ", done->scores.sets[curve], "-");
        html_name(page, "", done->scores.metrics[curve], "");
    } else {
        fputs("<div><dt>Best score", page);
    }
    fprintf(page, "<dd>%.6g</div>\n", done->model.best_score);
    print_count_tile(page, "Best round", done->model.best_iteration);
}

static void print_tiles(const job *call, FILE *page) {
    const report *done = &call->report;
    const history *scores = &done->scores;
    fputs("<dl>\n", page);
    if (done->model.has_best && trains(call))
        print_best_tiles(call, page);
    for (int64_t i = 0; !trains(call) && i < scores->curves; i++) {
        html_name(page, "<div><dt>", scores->metrics[i], "<dd>");
        fprintf(page, "%.6g</div>\n", history_at(scores, i, scores->first_round).value);
    }
    if (trains(call))
        print_count_tile(page, "Rounds trained", done->rounds);
    else if (call->model)
        print_count_tile(page, "Rounds", done->model.rounds);
    if (call->data)
        print_count_tile(page, "Rows", done->rows);
    print_count_tile(page, "Features", done->features);
    fputs("</dl>\n", page);
}

static void print_trials(const report *done, FILE *page) {
    fputs("<section><h2>Combinations</h2><p>The rest of the page is about the best.</p><table>\n",
          page);
    int64_t trial = -1;
    for (const char *at = done->trials; *at; trial++) {
        fputs(trial == done->winner ? "<tr class=\"won\">" : "<tr>", page);
        do {
            char cell[sizeof(grid_value)];
            const size_t length = strcspn(at, ",\n");
            snprintf(cell, sizeof cell, "%.*s", (int)length, at);
            fputs(trial < 0 ? "<th>" : "<td>", page);
            html_text(page, cell);
            at += length;
        } while (*at++ == ',');
        fputs("\n", page);
    }
    fputs("</table></section>\n", page);
}

static void print_curves(const report *done, FILE *page) {
    fputs("<section><h2>Learning curves</h2><p>", page);
    if (done->scores.curves == 0) {
        fputs("No round was scored. Add valid_fraction=0.2, eval[NAME]=FILE or eval_train=1."
              "</p></section>\n",
              page);
        return;
    }
    fprintf(page, "Scores by round, from 0%s. The figures are those of the %s round.</p>\n",
            done->scores.has_deviations ? ": the mean over the folds, and their deviation" : "",
            done->model.has_best ? "best" : "last");
    fputs("<div class=\"pair\">\n", page);
    chart_print_all(page, done);
    fputs("</div></section>\n", page);
}

static void print_bar(FILE *page, double length, double longest) {
    fprintf(page, "<td><div class=\"bar\" style=\"width:%.1f%%\"></div><td class=\"n\">",
            longest > 0 ? 100 * fmax(length, 0) / longest : 0);
}

static void print_features(const report *done, const feature_list *all, int64_t first, int64_t end,
                           FILE *page) {
    double total = 0;
    for (int64_t i = 0; i < all->count; i++)
        total += all->items[i].total_gain;
    fputs("<table class=\"fixed bars\">"
          "<tr><th>Feature<th><th class=\"n\">Gain<th class=\"n\">Splits\n",
          page);
    for (int64_t i = first; i < end && i < all->count; i++) {
        const gbt_importance *item = &all->items[i];
        numbered_name spare;
        html_name(page, "<tr><td>", feature_name(&done->model, item->feature, &spare), "");
        print_bar(page, item->total_gain, all->items[0].total_gain);
        fprintf(page, "%.1f%%<td class=\"n\">", total > 0 ? 100 * item->total_gain / total : 0);
        html_count(page, (int64_t)item->weight);
        fputs("\n", page);
    }
    fputs("</table>\n", page);
}

static void print_shares(const report *done, const feature_list *all, FILE *page) {
    fputs("<section><h2>Feature importance</h2><p>Each feature's share of the total gain. "
          "The trees split on ",
          page);
    html_count(page, all->count);
    fputs(" of ", page);
    html_count(page, done->model.features);
    fputs(".</p>\n", page);
    if (all->count > 0)
        print_features(done, all, 0, OPEN_FEATURES, page);
    if (all->count > OPEN_FEATURES) {
        fprintf(page, "<details><summary>%lld more</summary>",
                (long long)(all->count < MOST_FEATURES ? all->count : MOST_FEATURES) -
                    OPEN_FEATURES);
        print_features(done, all, OPEN_FEATURES, MOST_FEATURES, page);
        fputs("</details>\n", page);
    }
    fputs("</section>\n", page);
}

static outcome print_importance(const job *call, FILE *page) {
    feature_list all = {0};
    const outcome result = feature_list_make(call->model, TOTAL_GAIN, &all);
    if (result == DONE)
        print_shares(&call->report, &all, page);
    feature_list_free(&all);
    return result;
}

static void print_key(FILE *page, const char *key, const char *value, const char *idle) {
    html_name(page, "<tr><td>", key, "");
    html_name(page, "<td>", value, idle ? " <span class=\"soft\">(no effect)</span>\n" : "\n");
}

/* A continued model brings its own loss. */
static bool is_inherited(const job *call, const gbt_key *key) {
    return call->model && settings_text(&call->settings, "model_in") &&
           strcmp(key->name, "seed") != 0 && strcmp(key->name, "num_round") != 0 &&
           strstr("Task Objective Ranking", key->group);
}

static void print_defaults(const job *call, FILE *page) {
    const settings *keys = &call->settings;
    fputs("<details><summary>Left at their defaults</summary><table class=\"fixed\">\n", page);
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++)
        if (shapes_model(&key) && key.default_value && !settings_find(keys, key.name))
            print_key(page, key.name,
                      is_inherited(call, &key) ? "as in model_in" : key.default_value, NULL);
    fputs("</table></details>\n", page);
}

static void print_parameters(const job *call, FILE *page) {
    const settings *keys = &call->settings;
    fputs("<section><h2>Parameters</h2><p>As given", page);
    if (keys->config)
        html_name(page, ", with those of ", keys->config, "");
    fputs(".</p><table class=\"fixed\">\n", page);
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (item->value)
            print_key(page, item->key, item->value, item->idle);
    fputs("</table>\n", page);
    if (trains(call))
        print_defaults(call, page);
    fputs("</section>\n", page);
}

static void print_seconds(FILE *page, double seconds) {
    if (seconds < 1)
        fprintf(page, "%.1f ms", 1000 * seconds);
    else
        fprintf(page, seconds < 100 ? "%.2f s" : "%.0f s", seconds);
}

static void print_timings(const report *done, FILE *page) {
    enum { PHASES = 5 };
    static const char *const names[PHASES] = {"Reading", "Binning", "Boosting", "Predicting",
                                              "Saving"};
    const double seconds[PHASES] = {done->seconds.read, done->seconds.bin, done->seconds.boost,
                                    done->seconds.predict, done->seconds.save};
    double total = 0, longest = 0;
    for (int i = 0; i < PHASES; i++) {
        total += seconds[i];
        longest = fmax(longest, seconds[i]);
    }
    fputs("<section><h2>Timings</h2><p>", page);
    print_seconds(page, total);
    fprintf(page, " in all, on %s with %lld rank%s.</p><table class=\"fixed bars\">\n",
            strcmp(done->devices.kind, "cpu") == 0 ? "the CPU" : "CUDA",
            (long long)done->devices.ranks, done->devices.ranks == 1 ? "" : "s");
    for (int i = 0; i < PHASES; i++) {
        if (seconds[i] <= 0)
            continue;
        fprintf(page, "<tr><td>%s", names[i]);
        print_bar(page, seconds[i], longest);
        print_seconds(page, seconds[i]);
        fputs("\n", page);
    }
    fputs("</table></section>\n", page);
}

outcome page_print(const job *call, FILE *page) {
    print_head(call, page);
    print_tiles(call, page);
    if (call->report.trials)
        print_trials(&call->report, page);
    if (trains(call))
        print_curves(&call->report, page);
    if (call->model)
        STEP(print_importance(call, page));
    if (call->data)
        STEP(page_print_columns(call, page));
    fputs("<div class=\"pair\">\n", page);
    print_parameters(call, page);
    print_timings(&call->report, page);
    fprintf(page, "</div>\n<footer>gbt %s</footer>\n</html>\n", gbt_version());
    return DONE;
}
