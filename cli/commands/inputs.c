/* Loads the model and the data of a call. */
#include <string.h>

#include "commands/commands.h"

outcome check_devices(job *call) {
    CALL(gbt_devices_check(call->params, &call->report.devices));
    return ranks_reduce(call, SUM, &call->report.devices.ranks);
}

const char *input_model_path(const job *call) {
    const char *path = settings_text(&call->settings, "model_in");
    return path ? path : call->model_path;
}

outcome load_model(job *call) {
    const char *path = input_model_path(call);
    if (!path[0] || strcmp(path, STANDARD_OUTPUT) == 0)
        return COMPLAIN(WRONG_CALL, "there is no model, as model_out is %s; add model_in=FILE",
                        path[0] ? "standard output" : "NONE");
    const double start = now();
    CALL(gbt_model_load(path, &call->model));
    STEP(ranks_check_model(call, path));
    call->report.seconds.read += now() - start;
    call->report.subject = path;
    return checked(gbt_model_describe(call->model, &call->facts));
}

outcome load_importance(const job *call, gbt_importance **items, int64_t *count) {
    CALL(gbt_model_importance(call->model, NULL, 0, count));
    *items = allocate(*count, sizeof **items);
    return checked(gbt_model_importance(call->model, *items, *count, count));
}

outcome log_dataset(const gbt_dataset *dataset) {
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(dataset, &facts));
    for (int64_t i = 0; i < facts.note_count; i++)
        log_text(LOG_NORMAL, "%s\n", facts.notes[i]);
    return DONE;
}

outcome report_data(job *call) {
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(call->data, &facts));
    call->report.rows = facts.rows;
    STEP(ranks_reduce(call, SUM, &call->report.rows));
    return log_dataset(call->data);
}

outcome load_data(job *call, const char *path) {
    call->report.subject = path;
    const double start = now();
    CALL(call->model ? gbt_dataset_read_for(path, call->params, call->model, true, &call->data)
                     : gbt_dataset_read(path, call->params, &call->data));
    call->report.seconds.read += now() - start;
    return report_data(call);
}
