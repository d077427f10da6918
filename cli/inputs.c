/* Loads the model and the data of a call. */
#include "inputs.h"

#include <stddef.h>

outcome load_model(job *call) {
    const char *path = settings_text(&call->settings, "model_in");
    CALL(gbt_model_load(path ? path : settings_text_or_default(&call->settings, "model_out"),
                        &call->model));
    return checked(gbt_model_describe(call->model, &call->report.model));
}

outcome log_dataset(const gbt_dataset *dataset) {
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(dataset, &facts));
    for (int64_t i = 0; i < facts.note_count; i++)
        log_text(LOG_NORMAL, "%s\n", facts.notes[i]);
    return DONE;
}

outcome load_data(job *call, const char *path, bool labelled) {
    CALL(call->model ? gbt_dataset_read_for(path, call->params, call->model, labelled, &call->data)
                     : gbt_dataset_read(path, call->params, &call->data));
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(call->data, &facts));
    call->report.rows = facts.rows;
    call->report.features = facts.features;
    return log_dataset(call->data);
}

const char *find_test_data(const settings *keys) {
    const setting *test = settings_find(keys, "test:data"), *data = settings_find(keys, "data");
    if (test && (is_argument(test) || !data || !is_argument(data)))
        return test->value;
    return data ? data->value : NULL;
}

outcome load_model_and_data(job *call, const char *path, bool labelled) {
    CALL(gbt_devices_check(call->params, &call->report.devices));
    double start = now();
    STEP(load_model(call));
    STEP(load_data(call, path, labelled));
    call->report.seconds.read = now() - start;
    settings_log_notices(&call->settings);
    return DONE;
}
