/* gbt train. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "commands/keeping.h"

/* What the command owns, beyond its job. */
typedef struct training {
    gbt_model *model;
    gbt_validation *valid; /* [valid_count], with their names and data */
    int valid_count;
    job *call;
    keeper kept;
    const char *unsaved; /* why one of save_period's models is missing, or NULL */
    int64_t stopped_by;  /* the signal for which the callback ended training, or 0 */
} training;

/* The library and the readers would say the same, but only once the training rows are read. */
static outcome check_sets(const settings *keys) {
    const setting *data = settings_find(keys, "data");
    const setting *piped = is_standard_input(data->value) ? data : NULL;
    bool validates = strtod(settings_text_or_default(keys, "valid_fraction"), NULL) > 0;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++) {
        if (!is_validation_set(item))
            continue;
        if (piped && is_standard_input(item->value))
            return COMPLAIN(WRONG_CALL,
                            "%s%s and %s both read standard input, which can be read only once; "
                            "name a file for one of them",
                            item->place, piped->key, item->key);
        piped = is_standard_input(item->value) ? item : piped;
        validates = true;
        STEP(find_rows(item->value));
    }
    if (!validates && !settings_text(keys, "effort") &&
        settings_number(keys, "early_stopping_rounds") > 0)
        return COMPLAIN(WRONG_CALL, "early_stopping_rounds needs a validation set; add "
                                    "'eval[NAME]=FILE' or valid_fraction=0.2");
    return find_rows(data->value);
}

static outcome check_call(job *call) {
    const setting *model_in = settings_find(&call->settings, "model_in");
    if (model_in && !is_argument(model_in) && !call->settings.xgboost_form)
        return COMPLAIN(WRONG_CALL,
                        "%strain continues a model only when model_in is an argument: give it "
                        "there, or remove this line (predict reads model_out by default)",
                        model_in->place);
    if (!settings_text(&call->settings, "data"))
        return COMPLAIN(WRONG_CALL, "there is nothing to train on; add data=FILE");
    STEP(check_saved_models(call));
    STEP(check_devices(call));
    return check_sets(&call->settings);
}

static outcome read_validation_set(job *call, const setting *key, training *self) {
    const char *name = strchr(key->key, '[') + 1;
    gbt_dataset *data;
    const double start = now();
    CALL(gbt_dataset_read_like(key->value, call->params, call->data, &data));
    call->report.seconds.read += now() - start;
    self->valid[self->valid_count++] =
        (gbt_validation){text_of("%.*s", (int)strlen(name) - 1, name), data};
    return log_dataset(data);
}

static outcome read_inputs(job *call, training *self) {
    const settings *keys = &call->settings;
    if (settings_text(keys, "model_in"))
        STEP(load_model(call));
    STEP(load_data(call, settings_text(keys, "data")));
    self->valid = allocate(keys->count, sizeof *self->valid);
    for (int i = 0; i < keys->count; i++)
        if (is_validation_set(&keys->items[i]))
            STEP(read_validation_set(call, &keys->items[i], self));
    return DONE;
}

/* XGBoost's form counts a continued model's rounds afresh, in the log and in file names. */
static int64_t shown_round(const training *self, int64_t round) {
    return self->call->settings.xgboost_form ? round - self->call->facts.rounds : round;
}

static bool take_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)scores, (void)count;
    training *self = context;
    const int noted = keeper_round(&self->kept);
    progress_round(&self->call->log, shown_round(self, round));
    if (noted &&
        round + 1 - self->call->facts.rounds < settings_number(&self->call->settings, "num_round"))
        self->stopped_by = noted;
    return !self->stopped_by;
}

static bool take_progress(void *context, double done) {
    training *self = context;
    self->stopped_by = keeper_round(&self->kept);
    progress_share(&self->call->log, done);
    return !self->stopped_by;
}

/* Training goes on after a failure, as its rounds are worth more than one of these models. */
static bool take_model(void *context, int64_t round, const gbt_model *so_far) {
    training *self = context;
    job *call = self->call;
    const char *path = numbered_model_path(&call->settings, shown_round(self, round) + 1);
    const double start = now();
    if (call->rank == 0 && gbt_model_save(so_far, path) != GBT_OK) {
        self->unsaved = text_of("%s", gbt_last_error());
        log_text(LOG_NORMAL, "notice: %s; training goes on\n", self->unsaved);
    }
    call->report.seconds.save += now() - start;
    return true;
}

static void log_closing(const job *call, const gbt_training_summary *summary) {
    const char *path = call->model_path;
    log_text(LOG_NORMAL, "trained %lld round%s of %s on %lld rows", (long long)summary->rounds,
             summary->rounds == 1 ? "" : "s", call->facts.objective,
             (long long)summary->train_rows);
    if (summary->held_out_rows > 0)
        log_text(LOG_NORMAL, " (%lld held out)", (long long)summary->held_out_rows);
    progress_log_best(&call->log, call->report.seconds.bin + call->report.seconds.boost,
                      settings_number(&call->settings, "early_stopping_rounds"));
    log_text(LOG_NORMAL, "%s%s\n", path[0] ? "saved to " : "not saved, as model_out is NONE", path);
}

static outcome train_rounds(job *call, training *self, gbt_training_summary *summary) {
    const settings *keys = &call->settings;
    gbt_report *done = &call->report;
    const gbt_training request = {.params = call->params,
                                  .data = call->data,
                                  .valid = self->valid,
                                  .valid_count = self->valid_count,
                                  .model_in = call->model,
                                  .on_round = take_round,
                                  .model_period = settings_number(keys, "save_period"),
                                  .on_model = take_model,
                                  .on_note = log_note,
                                  .context = self,
                                  .history = &call->history,
                                  .recovery = self->kept.recovery,
                                  .on_progress = take_progress};
    if (settings_text(keys, "effort"))
        progress_start_shares(&call->log);
    else
        progress_start_rounds(&call->log, settings_number(keys, "num_round"),
                              settings_number(keys, "early_stopping_rounds"));
    keeper_watch(&self->kept);
    const outcome result = checked(gbt_train(&request, &self->model, summary));
    keeper_end_training(&self->kept, self->model, summary->rounds);
    progress_end_rounds(&call->log);
    STEP(result);
    done->rounds = summary->rounds;
    done->devices.ranks = summary->ranks;
    done->seconds.bin = summary->bin_seconds;
    done->seconds.boost = summary->boost_seconds - done->seconds.save;
    done->collective = (struct gbt_traffic){summary->collective_calls, summary->collective_bytes,
                                            summary->collective_seconds};
    return ranks_reduce(call, MAXIMUM, &self->stopped_by);
}

static outcome save_result(job *call, training *self) {
    const double start = now();
    bool safe = true;
    const outcome result = call->rank == 0 ? save_final_model(call, self->model, &safe) : DONE;
    call->report.seconds.save += now() - start;
    if (!safe)
        return keeper_failed(&self->kept, result);
    keeper_tidy(&self->kept, result == DONE);
    return result;
}

static outcome train_and_save(job *call, training *self) {
    STEP(check_call(call));
    STEP(keeper_create(&self->kept, call));
    STEP(read_inputs(call, self));
    settings_log_notices(&call->settings);
    gbt_training_summary summary = {0};
    const outcome result = train_rounds(call, self, &summary);
    if (result != DONE)
        return keeper_failed(&self->kept, result);
    if (self->stopped_by)
        return keeper_stopped(&self->kept, (int)self->stopped_by);

    STEP(save_result(call, self));
    gbt_model_free(call->model);
    call->model = self->model;
    self->model = NULL;
    CALL(gbt_model_describe(call->model, &call->facts));
    call->report.saved_to = call->model_path[0] ? call->model_path : NULL;
    log_closing(call, &summary);
    return self->unsaved
               ? COMPLAIN(FAILED, "training is complete, but a model of save_period is missing: %s",
                          self->unsaved)
               : DONE;
}

outcome run_train(job *call) {
    training self = {.call = call};
    /* Not even a pipe that was to take a model may end the process. */
    signal(SIGPIPE, SIG_IGN);
    outcome result = train_and_save(call, &self);
    keeper_free(&self.kept);
    for (int i = 0; i < self.valid_count; i++)
        gbt_dataset_free((gbt_dataset *)self.valid[i].data);
    gbt_model_free(self.model);
    return result;
}
