/* The public functions on histories, names and reports. */
#include <locale.h>

#include "api/handles.h"
#include "report/report.h"

gbt_status gbt_history_add(gbt_history *history, int64_t round, const gbt_score *scores,
                           const double *deviations, int64_t count) {
    NOT_NULL(history);
    REQUIRE(count == 0 || (count > 0 && scores), "scores doesn't hold count scores");
    REQUIRE(round >= 0 && round <= INT32_MAX, "round is out of range");
    REQUIRE(history->rounds == 0 ||
                (count == history->curves && round == history->first_round + history->rounds),
            "a round must follow the last, and have as many scores");
    for (int64_t i = 0; i < count; i++)
        REQUIRE(scores[i].set && scores[i].metric, "a score lacks its set or its metric");
    return history_add(history, round, scores, deviations, count);
}

const gbt_point *gbt_history_at(const gbt_history *history, int64_t round) {
    if (!history || !history_has(history, round))
        return NULL;
    return history->points + (round - history->first_round) * history->curves;
}

void gbt_history_free(gbt_history *history) {
    if (history)
        history_free(history);
}

const char *gbt_feature_name(const gbt_model *booster, int64_t feature, char spare[GBT_NAME_SIZE]) {
    gbt_model_facts facts;
    const bool exists =
        spare && !gbt_model_describe(booster, &facts) && feature >= 0 && feature < facts.features;
    return exists ? feature_label(&facts, feature, spare) : NULL;
}

int64_t gbt_quote(const char *text, gbt_quoting purpose, char *buffer, int64_t capacity) {
    const float_mode saved = float_mode_enter();
    const int64_t length = quote_text(text ? text : "", purpose, buffer, buffer ? capacity : 0);
    float_mode_leave(saved);
    return length;
}

gbt_status gbt_prediction_names(const gbt_model *booster, const gbt_params *options,
                                gbt_line_callback *on_name, void *context) {
    NOT_NULL(booster);
    NOT_NULL(on_name);
    gbt_model_facts facts;
    int64_t width;
    TRY(gbt_model_describe(booster, &facts));
    TRY(gbt_prediction_size(booster, options, &width));
    byte_buffer name = {0};
    for (int64_t column = 0; name.status == GBT_OK && column < width; column++) {
        name.size = 0;
        name_output(&facts, settings_of(options)->output, column, width, &name);
        if (name.status == GBT_OK)
            on_name(context, name.bytes);
    }
    memory_free(name.bytes);
    return name.status;
}

gbt_status gbt_importance_sort(gbt_importance *items, int64_t count, const char *type) {
    REQUIRE(count == 0 || (count > 0 && items), "items doesn't hold count items");
    NOT_NULL(type);
    int64_t order;
    TRY(gbt_key_number("importance_type", type, &order));
    importance_sort(items, count, (importance_type)order);
    return GBT_OK;
}

static gbt_status describe_run(const gbt_report *run, report *self) {
    *self = (report){.run = *run, .settings = settings_of(run->params)};
    if (run->history)
        self->scores = *run->history;
    if (!run->devices.kind)
        self->run.devices = (gbt_devices){"cpu", 1};
    if (run->model)
        TRY(gbt_model_describe(run->model, &self->model));
    if (run->data)
        TRY(gbt_dataset_describe(run->data, &self->data));
    self->features = run->data ? self->data.features : self->model.features;
    history_note_best(&self->scores, self->model.has_best, self->model.best_iteration,
                      self->model.best_score);
    bool valid = run->setting_count >= 0 && run->importance_count >= 0;
    for (int64_t i = 0; valid && i < run->setting_count; i++)
        valid = run->settings && run->settings[i].key && run->settings[i].value;
    for (int64_t i = 0; valid && i < run->importance_count; i++)
        valid = run->importance && run->importance[i].feature >= 0 &&
                run->importance[i].feature < self->model.features;
    return valid ? GBT_OK
                 : FAIL(GBT_ERROR_ARGUMENT, "gbt_report_write: a setting lacks its key or value, "
                                            "or an importance isn't of the model's features");
}

static gbt_status list_set_keys(report *self, arena *memory) {
    gbt_setting *list = ARENA_ARRAY(memory, gbt_setting, MAX_PARAMS);
    const gbt_params *options = self->run.params;
    gbt_key key;
    self->run.settings = list;
    for (int64_t i = 0, size; list && gbt_key_at(i, &key); i++) {
        if (!gbt_params_is_set(options, key.name))
            continue;
        TRY(gbt_params_get(options, key.name, NULL, 0, &size));
        char *value = ARENA_ZEROED(memory, char, size + 1);
        TRY(gbt_params_get(options, key.name, value, size, &size));
        list[self->run.setting_count++] =
            (gbt_setting){key.name, value, gbt_params_notice(options, key.name) != NULL};
    }
    return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
}

static gbt_status describe_for_page(report *self, arena *memory) {
    const gbt_report *run = &self->run;
    const bool lists_columns = run->data && strcmp(run->action, "predict") != 0;
    if (!run->settings)
        TRY(list_set_keys(self, memory));
    if (run->model)
        TRY(gbt_model_importance(run->model, NULL, 0, &self->share_count));
    self->shares = ARENA_ARRAY(memory, gbt_importance, self->share_count);
    self->columns = lists_columns ? ARENA_ARRAY(memory, gbt_column, MOST_LISTED) : NULL;
    if (memory->failed)
        return OUT_OF_MEMORY();
    if (run->model)
        TRY(gbt_model_importance(run->model, self->shares, self->share_count, &self->share_count));
    importance_sort(self->shares, self->share_count, BY_TOTAL_GAIN);
    return lists_columns ? gbt_dataset_columns(run->data, run->params, self->columns, MOST_LISTED,
                                               &self->column_count)
                         : GBT_OK;
}

static gbt_status write_report(const gbt_report *run, const char *format, arena *memory,
                               byte_buffer *text) {
    if (!run || !run->action || !format)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_report_write: report, its action or format is NULL");
    const bool is_page = strcmp(format, "html") == 0;
    if (!is_page && strcmp(format, "json") != 0)
        return FAIL(GBT_ERROR_ARGUMENT, "a report's format is json or html, not '%s'", format);
    report self;
    TRY(describe_run(run, &self));
    if (is_page)
        TRY(describe_for_page(&self, memory));
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return OUT_OF_MEMORY();
    const locale_t callers = uselocale(plain);
    (is_page ? report_page : report_json)(&self, text);
    uselocale(callers);
    freelocale(plain);
    buffer_append(text, "", 1);
    return text->status;
}

gbt_status gbt_report_write(const gbt_report *run, const char *format, gbt_line_callback *on_text,
                            void *context) {
    arena memory = {0};
    byte_buffer text = {0};
    gbt_status status = on_text ? IN_DEFAULT_MODE(write_report(run, format, &memory, &text))
                                : FAIL(GBT_ERROR_ARGUMENT, "%s: on_text is NULL", __func__);
    status = comm_conclude(run ? settings_of(run->params)->cluster : NULL, status, __func__);
    if (status == GBT_OK && on_text)
        on_text(context, text.bytes);
    memory_free(text.bytes);
    arena_free(&memory);
    return status;
}
