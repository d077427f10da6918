/* gbt train. */
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "inputs.h"

/* What the command owns, beyond its job. */
typedef struct training {
    gbt_model *model;
    gbt_validation *valid; /* [valid_count], with their names and data */
    int valid_count;
} training;

static outcome check_call(job *call, const char *model_out) {
    const setting *model_in = settings_find(&call->settings, "model_in");
    if (model_in && !is_argument(model_in))
        return COMPLAIN(WRONG_CALL,
                        "%strain continues a model only when model_in is an argument: give it "
                        "there, or remove this line (predict reads model_out by default)",
                        model_in->place);
    if (!settings_text(&call->settings, "data"))
        return COMPLAIN(WRONG_CALL, "there is nothing to train on; add data=FILE");
    STEP(check_overwrites_nothing(&call->settings, "model_out", model_out));
    CALL(gbt_model_check_save(model_out));
    return checked(gbt_devices_check(call->params, &call->report.devices));
}

static outcome read_validation_set(job *call, const setting *key, training *self) {
    const char *name = strchr(key->key, '[') + 1;
    gbt_validation *set = &self->valid[self->valid_count++];
    set->name = strndup(name, strlen(name) - 1);
    if (!set->name)
        return NO_MEMORY();
    gbt_dataset *data;
    CALL(gbt_dataset_read_like(key->value, call->params, call->data, &data));
    set->data = data;
    return log_dataset(data);
}

static outcome read_inputs(job *call, training *self) {
    const settings *keys = &call->settings;
    if (settings_text(keys, "model_in"))
        STEP(load_model(call));
    STEP(load_data(call, settings_text(keys, "data"), true));
    self->valid = calloc((size_t)keys->count, sizeof *self->valid);
    if (!self->valid)
        return NO_MEMORY();
    for (int i = 0; i < keys->count; i++)
        if (is_validation_set(&keys->items[i]))
            STEP(read_validation_set(call, &keys->items[i], self));
    return DONE;
}

static bool log_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    return report_round(context, round, scores, NULL, count);
}

static void log_closing(const gbt_training_summary *summary, const report *done, const char *path) {
    log_text(LOG_NORMAL, "trained %lld round%s on %lld rows", (long long)summary->rounds,
             summary->rounds == 1 ? "" : "s", (long long)summary->train_rows);
    if (summary->held_out_rows > 0)
        log_text(LOG_NORMAL, " (%lld held out)", (long long)summary->held_out_rows);
    report_log_best(done);
    log_text(LOG_NORMAL, "; saved to %s\n", path);
}

static outcome train_and_save(job *call, training *self) {
    report *done = &call->report;
    const char *model_out = settings_text_or_default(&call->settings, "model_out");
    STEP(check_call(call, model_out));
    double start = now();
    STEP(read_inputs(call, self));
    done->seconds.read = now() - start;
    settings_log_notices(&call->settings);

    gbt_training request = {.params = call->params,
                            .data = call->data,
                            .valid = self->valid,
                            .valid_count = self->valid_count,
                            .model_in = call->model,
                            .on_round = log_round,
                            .context = done};
    gbt_training_summary summary;
    CALL(gbt_train(&request, &self->model, &summary));
    done->rounds = summary.rounds;
    done->devices.ranks = summary.ranks;
    done->seconds.bin = summary.bin_seconds;
    done->seconds.boost = summary.boost_seconds;

    start = now();
    CALL(gbt_model_save(self->model, model_out));
    done->seconds.save = now() - start;
    CALL(gbt_model_describe(self->model, &done->model));
    log_closing(&summary, done, model_out);
    return DONE;
}

outcome run_train(job *call) {
    training self = {0};
    outcome result = train_and_save(call, &self);
    for (int i = 0; i < self.valid_count; i++) {
        free((char *)self.valid[i].name);
        gbt_dataset_free((gbt_dataset *)self.valid[i].data);
    }
    free(self.valid);
    gbt_model_free(self.model);
    return result;
}
