/* The commands that show or convert a saved model: importance, dump and export. */
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"

outcome run_importance(job *call) {
    gbt_importance *items;
    int64_t count;
    STEP(load_model(call));
    STEP(load_importance(call, &items, &count));
    CALL(gbt_importance_sort(items, count,
                             settings_text_or_default(&call->settings, "importance_type")));
    call->report.importance = items;
    call->report.importance_count = count;
    puts("feature,weight,gain,cover,total_gain,total_cover");
    char spare[GBT_NAME_SIZE];
    for (const gbt_importance *item = items; item < items + count; item++)
        printf("%s,%.9g,%.9g,%.9g,%.9g,%.9g\n",
               quoted(gbt_feature_name(call->model, item->feature, spare), GBT_FOR_CSV),
               item->weight, item->gain, item->cover, item->total_gain, item->total_cover);
    return DONE;
}

static void log_written(job *call, double start, const char *path) {
    call->report.seconds.save = now() - start;
    if (strcmp(path, STANDARD_OUTPUT) != 0 && !call->settings.xgboost_form)
        log_text(LOG_NORMAL, "saved to %s\n", path);
}

outcome run_dump(job *call) {
    static const char *const formats[] = {"text", "json", "dot"};
    const settings *keys = &call->settings;
    const char *path = output_path(keys, "name_dump", "dump.txt");
    STEP(check_output(call, "name_dump", path));
    STEP(load_model(call));
    const gbt_dump request = {.format = formats[settings_number(keys, "dump_format")],
                              .stats = settings_number(keys, "dump_stats"),
                              .fmap = settings_text(keys, "fmap"),
                              .numbered = keys->xgboost_form};
    const double start = now();
    CALL(gbt_model_dump(call->model, &request, path));
    log_written(call, start, path);
    return DONE;
}

/* A training's config file names the model to read in model_out. A file that is meant for export
 * has model_in and model_format as well. */
static const char *choose_destination(job *call) {
    const settings *keys = &call->settings;
    const setting *out = settings_find(keys, "model_out"), *in = settings_find(keys, "model_in");
    const setting *format = settings_find(keys, "model_format");
    const bool export_config = in && !is_argument(in) && format && !is_argument(format);
    if (!out || !(is_argument(out) || export_config))
        return STANDARD_OUTPUT;
    call->model_path = saved_model_path(keys, out->hidden);
    return stream_or_path(out->value);
}

/* JSON escapes only some control characters, and XGBoost couldn't read the others' escapes. */
static gbt_status show_export(const gbt_model *model, const char *format) {
    gbt_bytes text;
    const gbt_status status = gbt_model_export_bytes(model, format, &text);
    if (status == GBT_OK)
        fputs(quoted(text.data, GBT_FOR_TERMINAL), stdout);
    gbt_bytes_free(&text);
    return status;
}

outcome run_export(job *call) {
    static const char *const formats[] = {"json", "ubj", "treelite", "xgboost1", "c"};
    const settings *keys = &call->settings;
    const char *path = choose_destination(call), *format = "";
    if (settings_text(keys, "model_format"))
        format = formats[settings_number(keys, "model_format")];
    const bool on_terminal = strcmp(path, STANDARD_OUTPUT) == 0 && isatty(STDOUT_FILENO);
    if (on_terminal && strcmp(format, "ubj") == 0)
        return COMPLAIN(WRONG_CALL, "UBJSON isn't text; add model_out=FILE");
    STEP(check_output(call, "model_out", path));
    STEP(load_model(call));
    CALL(gbt_model_set_missing(call->model, call->params));
    const double start = now();
    CALL(on_terminal ? show_export(call->model, format)
                     : gbt_model_export(call->model, format, path));
    log_written(call, start, path);
    return DONE;
}
