/* gbt train. */
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "files.h"

/* All that the command owns. */
typedef struct training {
    gbt_model *model_in, *model;
    gbt_dataset *data;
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
    CALL(gbt_dataset_read_like(key->value, call->params, self->data, &data));
    set->data = data;
    gbt_dataset_facts facts;
    return log_dataset(data, &facts);
}

static outcome read_inputs(job *call, training *self) {
    const settings *keys = &call->settings;
    const char *model_in = settings_text(keys, "model_in"), *data = settings_text(keys, "data");
    if (model_in) {
        CALL(gbt_model_load(model_in, &self->model_in));
        CALL(gbt_dataset_read_for(data, call->params, self->model_in, true, &self->data));
    } else {
        CALL(gbt_dataset_read(data, call->params, &self->data));
    }
    gbt_dataset_facts facts;
    STEP(log_dataset(self->data, &facts));
    call->report.rows = facts.rows;
    call->report.features = facts.features;
    self->valid = calloc((size_t)keys->count, sizeof *self->valid);
    if (!self->valid)
        return NO_MEMORY();
    for (int i = 0; i < keys->count; i++)
        if (is_validation_set(&keys->items[i]))
            STEP(read_validation_set(call, &keys->items[i], self));
    return DONE;
}

static bool log_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    log_text(LOG_NORMAL, "[%lld]", (long long)round);
    for (const gbt_score *score = scores; score < scores + count; score++) {
        log_text(LOG_NORMAL, "\t%s-%s:%.6g", score->set, score->metric, score->value);
        report_add_score(context, score);
    }
    log_text(LOG_NORMAL, "\n");
    return true;
}

static void log_closing(const gbt_training_summary *summary, const gbt_model_facts *model,
                        const char *path) {
    log_text(LOG_NORMAL, "trained %lld round%s on %lld rows", (long long)summary->rounds,
             summary->rounds == 1 ? "" : "s", (long long)summary->train_rows);
    if (summary->held_out_rows > 0)
        log_text(LOG_NORMAL, " (%lld held out)", (long long)summary->held_out_rows);
    if (model->has_best)
        log_text(LOG_NORMAL, "; best_iteration %lld, best_score %.6g",
                 (long long)model->best_iteration, model->best_score);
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
                            .data = self->data,
                            .valid = self->valid,
                            .valid_count = self->valid_count,
                            .model_in = self->model_in,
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
    log_closing(&summary, &done->model, model_out);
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
    gbt_dataset_free(self.data);
    gbt_model_free(self.model_in);
    gbt_model_free(self.model);
    return result;
}
