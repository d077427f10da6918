/* Writes the report as JSON. */
#include "report.h"

#include <json.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Gives `value` to `parent`, and returns it; either is NULL if memory ran out. */
static json_object *put(report *self, json_object *parent, const char *key, json_object *value) {
    if (parent && value && json_object_object_add(parent, key, value) == 0)
        return value;
    json_object_put(value);
    self->failed = true;
    return NULL;
}

static json_object *find_or_put(report *self, json_object *parent, const char *key,
                                json_object *(*make)(void)) {
    json_object *found;
    return json_object_object_get_ex(parent, key, &found) ? found : put(self, parent, key, make());
}

/* JSON has no NaN or infinity, so those are null. */
static json_object *score_value(report *self, double score) {
    json_object *value = isfinite(score) ? json_object_new_double(score) : NULL;
    self->failed |= isfinite(score) && !value;
    return value;
}

static json_object *table_at(json_object **table) {
    if (!*table)
        *table = json_object_new_object();
    return *table;
}

static void append(report *self, json_object **table, const gbt_score *score, double value) {
    json_object *set = find_or_put(self, table_at(table), score->set, json_object_new_object);
    json_object *list = find_or_put(self, set, score->metric, json_object_new_array);
    self->failed |= !list || json_object_array_add(list, score_value(self, value)) != 0;
}

void report_add_score(report *self, const gbt_score *score) {
    append(self, &self->history, score, score->value);
}

bool report_round(void *context, int64_t round, const gbt_score *scores, const double *deviations,
                  int64_t count) {
    report *self = context;
    self->failed |= !progress_round(&self->log, round, scores, deviations, count);
    for (int64_t i = 0; i < count; i++) {
        report_add_score(self, &scores[i]);
        if (deviations)
            append(self, &self->deviation, &scores[i], deviations[i]);
    }
    return true;
}

void report_log_best(const report *self) {
    if (self->model.has_best)
        log_text(LOG_NORMAL, "; best_iteration %lld, best_score %.6g",
                 (long long)self->model.best_iteration, self->model.best_score);
}

static double value_at(const json_object *table, const char *set, const char *metric,
                       int64_t round) {
    json_object *list = json_object_object_get(json_object_object_get(table, set), metric);
    json_object *value = json_object_array_get_idx(list, (size_t)round);
    return value ? json_object_get_double(value) : NAN;
}

void report_print_folds(const report *self, int64_t round) {
    puts("set,metric,mean,deviation");
    if (!self->history)
        return;
    json_object_iter set, metric;
    json_object_object_foreachC(self->history, set) {
        json_object_object_foreachC(set.val, metric) {
            printf("%s,%s,%.9g,%.9g\n", set.key, metric.key,
                   value_at(self->history, set.key, metric.key, round),
                   value_at(self->deviation, set.key, metric.key, round));
        }
    }
}

void report_add_importance(report *self, const char *feature, const char *measure, double value) {
    json_object *row =
        find_or_put(self, table_at(&self->importance), feature, json_object_new_object);
    put(self, row, measure, json_object_new_double(value));
}

static void put_seconds(report *self, json_object *parent, const char *phase, double seconds) {
    char text[32];
    snprintf(text, sizeof text, "%.6f", seconds);
    put(self, parent, phase, json_object_new_double_s(seconds, text));
}

static void fill(report *self, json_object *root) {
    put(self, root, "rows", json_object_new_int64(self->rows));
    put(self, root, "features", json_object_new_int64(self->features));
    put(self, root, "device", json_object_new_string(self->devices.kind));
    put(self, root, "ranks", json_object_new_int64(self->devices.ranks));
    put(self, root, "rounds", json_object_new_int64(self->rounds));
    if (self->model.has_best) {
        put(self, root, "best_iteration", json_object_new_int64(self->model.best_iteration));
        json_object *score = score_value(self, self->model.best_score);
        self->failed |= json_object_object_add(root, "best_score", score) != 0;
    }
    put(self, root, "history",
        self->history ? json_object_get(self->history) : json_object_new_object());
    if (self->deviation)
        put(self, root, "deviation", json_object_get(self->deviation));
    if (self->importance)
        put(self, root, "importance", json_object_get(self->importance));
    json_object *seconds = put(self, root, "seconds", json_object_new_object());
    put_seconds(self, seconds, "read", self->seconds.read);
    put_seconds(self, seconds, "bin", self->seconds.bin);
    put_seconds(self, seconds, "boost", self->seconds.boost);
    put_seconds(self, seconds, "predict", self->seconds.predict);
    put_seconds(self, seconds, "save", self->seconds.save);
    json_object *collective = put(self, root, "collective", json_object_new_object());
    put(self, collective, "calls", json_object_new_int64(self->collective.calls));
    put(self, collective, "bytes", json_object_new_int64(self->collective.bytes));
    put_seconds(self, collective, "seconds", self->collective.seconds);
}

static outcome write_line(const char *path, const char *text, gbt_output **output) {
    CALL(gbt_output_open(path, output));
    CALL(gbt_output_write(*output, text, (int64_t)strlen(text)));
    CALL(gbt_output_write(*output, "\n", 1));
    return checked(gbt_output_commit(*output));
}

outcome report_write(report *self, const char *path) {
    json_object *root = json_object_new_object();
    if (!root)
        return NO_MEMORY();
    fill(self, root);
    const char *text = json_object_to_json_string_ext(root, JSON_C_TO_STRING_SPACED |
                                                                JSON_C_TO_STRING_NOSLASHESCAPE);
    gbt_output *output = NULL;
    outcome result = text && !self->failed ? write_line(path, text, &output) : NO_MEMORY();
    gbt_output_free(output);
    json_object_put(root);
    return result;
}

void report_free(report *self) {
    json_object_put(self->history);
    json_object_put(self->deviation);
    json_object_put(self->importance);
}
