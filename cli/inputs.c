/* Loads the model and the data of a call. */
#include "inputs.h"

#include <string.h>

#include "old_keys.h"
#include "ranks.h"

outcome check_devices(job *call) {
    CALL(gbt_devices_check(call->params, &call->report.devices));
    return ranks_reduce(call, SUM, &call->report.devices.ranks);
}

const char *input_model_path(const job *call) {
    const char *path = settings_text(&call->settings, "model_in");
    return path ? path : call->model_path.text;
}

outcome load_model(job *call) {
    report *done = &call->report;
    const char *path = input_model_path(call);
    if (!path[0] || strcmp(path, STANDARD_OUTPUT) == 0)
        return COMPLAIN(WRONG_CALL, "there is no model, as model_out is %s; add model_in=FILE",
                        path[0] ? "standard output" : "NONE");
    const double start = now();
    CALL(gbt_model_load(path, &call->model));
    STEP(ranks_check_file(call, path));
    done->seconds.read += now() - start;
    CALL(gbt_model_describe(call->model, &done->model));
    done->features = done->model.features;
    return DONE;
}

outcome load_model_to_predict(job *call) {
    STEP(check_devices(call));
    STEP(load_model(call));
    return apply_tree_limit(call);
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
    call->report.features = facts.features;
    STEP(ranks_reduce(call, SUM, &call->report.rows));
    return log_dataset(call->data);
}

outcome load_data(job *call, const char *path) {
    call->data_path = path;
    const double start = now();
    CALL(call->model ? gbt_dataset_read_for(path, call->params, call->model, true, &call->data)
                     : gbt_dataset_read(path, call->params, &call->data));
    call->report.seconds.read += now() - start;
    return report_data(call);
}
