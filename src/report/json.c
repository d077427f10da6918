/* Writes the report as JSON. */
#include <math.h>
#include <stdio.h>

#include "model/json/document.h"
#include "report/report.h"

/* Starts the next member of an object, or with a NULL key the next item of an array. */
static void add_key(byte_buffer *text, const char *key) {
    const bool first = text->size > 0 && strchr("{[", text->bytes[text->size - 1]);
    buffer_add(text, first ? " " : ", ");
    if (key) {
        put_quoted(text, key, strlen(key));
        buffer_add(text, ": ");
    }
}

static void add_member(byte_buffer *text, const char *key, const char *value) {
    add_key(text, key);
    buffer_add(text, value);
}

/* JSON has no NaN or infinity, so those are null. A whole number keeps the look of a real one. */
static void add_real(byte_buffer *text, const char *key, double value) {
    char digits[32] = "null";
    if (isfinite(value))
        snprintf(digits, sizeof digits, "%.17g", value);
    add_member(text, key, digits);
    buffer_add(text, strpbrk(digits, ".en") ? "" : ".0");
}

static void add_curves(byte_buffer *text, const gbt_history *scores, bool deviations) {
    add_member(text, deviations ? "deviation" : "history", "{");
    for (int64_t i = 0; i < scores->curves; i++) {
        if (i == 0 || strcmp(scores->sets[i], scores->sets[i - 1]) != 0) {
            buffer_add(text, i > 0 ? " }" : "");
            add_member(text, scores->sets[i], "{");
        }
        add_member(text, scores->metrics[i], "[");
        for (int64_t round = scores->first_round; history_has(scores, round); round++) {
            const gbt_point at = history_at(scores, i, round);
            add_real(text, NULL, deviations ? at.deviation : at.value);
        }
        buffer_add(text, " ]");
    }
    buffer_add(text, scores->curves > 0 ? " } }" : " }");
}

static void add_importance(byte_buffer *text, const report *self) {
    static const char *const names[IMPORTANCE_TYPES] = {"weight", "gain", "cover", "total_gain",
                                                        "total_cover"};
    add_member(text, "importance", "{");
    for (int64_t i = 0; i < self->run.importance_count; i++) {
        const gbt_importance *item = &self->run.importance[i];
        char spare[GBT_NAME_SIZE];
        add_member(text, feature_label(&self->model, item->feature, spare), "{");
        for (importance_type type = 0; type < IMPORTANCE_TYPES; type++)
            add_real(text, names[type], importance_of(item, type));
        buffer_add(text, " }");
    }
    buffer_add(text, " }");
}

void report_json(const report *self, byte_buffer *text) {
    const gbt_report *run = &self->run;
    buffer_format(text, "{ \"rows\": %lld, \"features\": %lld, \"device\": ", (long long)run->rows,
                  (long long)self->features);
    put_quoted(text, run->devices.kind, strlen(run->devices.kind));
    buffer_format(text, ", \"ranks\": %lld, \"rounds\": %lld", (long long)run->devices.ranks,
                  (long long)run->rounds);
    if (self->scores.has_best) {
        buffer_format(text, ", \"best_iteration\": %lld", (long long)self->scores.best_iteration);
        add_real(text, "best_score", self->scores.best_score);
    }
    add_curves(text, &self->scores, false);
    if (self->scores.has_deviations)
        add_curves(text, &self->scores, true);
    if (run->importance_count > 0)
        add_importance(text, self);
    buffer_format(text,
                  ", \"seconds\": { \"read\": %.6f, \"bin\": %.6f, \"boost\": %.6f, \"predict\": "
                  "%.6f, \"save\": %.6f }, \"collective\": { \"calls\": %lld, \"bytes\": %lld, "
                  "\"seconds\": %.6f } }\n",
                  run->seconds.read, run->seconds.bin, run->seconds.boost, run->seconds.predict,
                  run->seconds.save, (long long)run->collective.calls,
                  (long long)run->collective.bytes, run->collective.seconds);
}
