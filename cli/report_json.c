/* Prints the report as JSON. */
#include <json.h>
#include <math.h>

#include "report.h"

/* Gives `value` to `parent`, and returns it; either is NULL if memory ran out. */
static json_object *put(bool *failed, json_object *parent, const char *key, json_object *value) {
    if (parent && value && json_object_object_add(parent, key, value) == 0)
        return value;
    json_object_put(value);
    *failed = true;
    return NULL;
}

static json_object *object_at(bool *failed, json_object *parent, const char *key) {
    json_object *found;
    return json_object_object_get_ex(parent, key, &found)
               ? found
               : put(failed, parent, key, json_object_new_object());
}

/* JSON has no NaN or infinity, so those are null. */
static json_object *score_value(bool *failed, double score) {
    json_object *value = isfinite(score) ? json_object_new_double(score) : NULL;
    *failed |= isfinite(score) && !value;
    return value;
}

static void put_curves(bool *failed, json_object *table, const history *scores, bool deviations) {
    for (int64_t i = 0; i < scores->curves; i++) {
        json_object *list = put(failed, object_at(failed, table, scores->sets[i]),
                                scores->metrics[i], json_object_new_array());
        for (int64_t round = scores->first_round; list && history_has(scores, round); round++) {
            const point at = history_at(scores, i, round);
            json_object *value = score_value(failed, deviations ? at.deviation : at.value);
            *failed |= json_object_array_add(list, value) != 0;
        }
    }
}

static void put_importance(bool *failed, json_object *table, const report *self) {
    for (int64_t i = 0; i < self->importance.count; i++) {
        const gbt_importance *item = &self->importance.items[i];
        numbered_name spare;
        json_object *row =
            object_at(failed, table, feature_name(&self->model, item->feature, &spare));
        for (measure kind = 0; kind < MEASURES; kind++)
            put(failed, row, measure_names[kind], json_object_new_double(measure_of(item, kind)));
    }
}

static void put_seconds(bool *failed, json_object *parent, const char *phase, double seconds) {
    char text[32];
    snprintf(text, sizeof text, "%.6f", seconds);
    put(failed, parent, phase, json_object_new_double_s(seconds, text));
}

static void fill(bool *failed, json_object *root, const report *self) {
    put(failed, root, "rows", json_object_new_int64(self->rows));
    put(failed, root, "features", json_object_new_int64(self->features));
    put(failed, root, "device", json_object_new_string(self->devices.kind));
    put(failed, root, "ranks", json_object_new_int64(self->devices.ranks));
    put(failed, root, "rounds", json_object_new_int64(self->rounds));
    if (self->model.has_best) {
        put(failed, root, "best_iteration", json_object_new_int64(self->model.best_iteration));
        json_object *score = score_value(failed, self->model.best_score);
        *failed |= json_object_object_add(root, "best_score", score) != 0;
    }
    put_curves(failed, object_at(failed, root, "history"), &self->scores, false);
    if (self->scores.has_deviations)
        put_curves(failed, object_at(failed, root, "deviation"), &self->scores, true);
    if (self->importance.count > 0)
        put_importance(failed, object_at(failed, root, "importance"), self);
    json_object *seconds = object_at(failed, root, "seconds");
    put_seconds(failed, seconds, "read", self->seconds.read);
    put_seconds(failed, seconds, "bin", self->seconds.bin);
    put_seconds(failed, seconds, "boost", self->seconds.boost);
    put_seconds(failed, seconds, "predict", self->seconds.predict);
    put_seconds(failed, seconds, "save", self->seconds.save);
    json_object *collective = object_at(failed, root, "collective");
    put(failed, collective, "calls", json_object_new_int64(self->collective.calls));
    put(failed, collective, "bytes", json_object_new_int64(self->collective.bytes));
    put_seconds(failed, collective, "seconds", self->collective.seconds);
}

outcome report_print_json(const report *self, FILE *text) {
    json_object *root = json_object_new_object();
    if (!root)
        return NO_MEMORY();
    bool failed = false;
    fill(&failed, root, self);
    const char *json = json_object_to_json_string_ext(root, JSON_C_TO_STRING_SPACED |
                                                                JSON_C_TO_STRING_NOSLASHESCAPE);
    if (json)
        fprintf(text, "%s\n", json);
    json_object_put(root);
    return json && !failed ? DONE : NO_MEMORY();
}
