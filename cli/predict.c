/* gbt predict. */
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "files.h"

/* All that the command owns. */
typedef struct prediction {
    gbt_model *model;
    gbt_dataset *data;
    float *values; /* [rows][outputs] */
    gbt_output *output;
} prediction;

/* An argument comes before the config file, and then test:data before data. */
static const setting *find_data(const settings *keys) {
    const setting *test = settings_find(keys, "test:data"), *data = settings_find(keys, "data");
    return test && (is_argument(test) || !data || !is_argument(data)) ? test : data;
}

static outcome read_inputs(job *call, const char *data, prediction *self) {
    const char *model = settings_text(&call->settings, "model_in");
    CALL(gbt_model_load(model ? model : settings_text_or_default(&call->settings, "model_out"),
                        &self->model));
    CALL(gbt_model_describe(self->model, &call->report.model));
    CALL(gbt_dataset_read_for(data, call->params, self->model, false, &self->data));
    gbt_dataset_facts facts;
    STEP(log_dataset(self->data, &facts));
    call->report.rows = facts.rows;
    call->report.features = facts.features;
    return DONE;
}

static outcome predict_and_write(job *call, prediction *self) {
    report *done = &call->report;
    const setting *data = find_data(&call->settings);
    if (!data)
        return COMPLAIN(WRONG_CALL, "there is nothing to predict; add data=FILE");
    const char *name = settings_text_or_default(&call->settings, "name_pred");
    const char *path = strcmp(name, "stdout") == 0 || strcmp(name, "-") == 0 ? "/dev/stdout" : name;
    STEP(check_overwrites_nothing(&call->settings, "name_pred", path));
    CALL(gbt_output_check(path));
    CALL(gbt_devices_check(call->params, &done->devices));

    double start = now();
    STEP(read_inputs(call, data->value, self));
    done->seconds.read = now() - start;
    settings_log_notices(&call->settings);

    start = now();
    int64_t count = done->rows * done->model.outputs;
    self->values = reallocarray(NULL, (size_t)count + 1, sizeof(float));
    if (!self->values)
        return NO_MEMORY();
    CALL(gbt_predict_dataset(self->model, call->params, self->data, self->values, count));
    done->seconds.predict = now() - start;

    start = now();
    CALL(gbt_output_open(path, &self->output));
    CALL(gbt_output_write_rows(self->output, call->params, self->values, done->rows,
                               done->model.outputs));
    CALL(gbt_output_commit(self->output));
    done->seconds.save = now() - start;
    if (path == name)
        log_text(LOG_NORMAL, "predicted %lld rows; saved to %s\n", (long long)done->rows, path);
    return DONE;
}

outcome run_predict(job *call) {
    prediction self = {0};
    outcome result = predict_and_write(call, &self);
    gbt_output_free(self.output);
    free(self.values);
    gbt_dataset_free(self.data);
    gbt_model_free(self.model);
    return result;
}
