/* gbt train. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/commands.h"

/* What the command owns, beyond its job. */
typedef struct training {
    gbt_model *model;
    gbt_validation *valid; /* [valid_count], with their names and data */
    int valid_count;
    job *call;
    outcome saved;      /* of save_period's latest model */
    int64_t stopped_by; /* the signal for which the callback ended training, or 0 */
} training;

static atomic_int noted; /* the latest signal, which any thread may get; or 0 */
static bool on_terminal;

static void note(int number) {
    static const char hint[] = "\r\033[Kfinishing the round; Ctrl-C again ends at once\n";
    const int error = errno;
    noted = number;
    /* The signal also ends a `tee` that reads the log, which mustn't cost the model. */
    signal(SIGPIPE, SIG_IGN);
    if (number == SIGINT && on_terminal)
        (void)!write(STDERR_FILENO, hint, sizeof hint - 1);
    errno = error;
}

/* One that the program was started to ignore stays ignored. */
static void defer(int number, unsigned flags) {
    struct sigaction before, action = {.sa_handler = note, .sa_flags = (int)(SA_RESTART | flags)};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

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
    if (!validates && settings_number(keys, "early_stopping_rounds") > 0)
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
    setting *format = settings_find(&call->settings, "model_format");
    if (format && is_argument(format))
        format->idle = "train goes by the ending of model_out, and `gbt export` converts a model";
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
    progress_round(&self->call->log, shown_round(self, round));
    if (noted &&
        round + 1 - self->call->facts.rounds < settings_number(&self->call->settings, "num_round"))
        self->stopped_by = noted;
    return !self->stopped_by;
}

static outcome save_model(job *call, const gbt_model *model, const char *path) {
    const double start = now();
    if (call->rank == 0 && path[0])
        CALL(gbt_model_save(model, path));
    call->report.seconds.save += now() - start;
    return DONE;
}

static bool take_model(void *context, int64_t round, const gbt_model *so_far) {
    training *self = context;
    const char *path = numbered_model_path(&self->call->settings, shown_round(self, round) + 1);
    self->saved = save_model(self->call, so_far, path);
    return self->saved == DONE;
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

/* The name with a mark before its ending, and a number too if that file exists. */
static const char *unused_path(const char *name, const char *mark) {
    const char *dot = strrchr(basename(name), '.'), *ending = dot ? dot : strchr(name, '\0');
    const char *stem = text_of("%.*s.%s", (int)(ending - name), name, mark);
    const char *path = text_of("%s%s", stem, ending);
    struct stat existing;
    for (int number = 2; lstat(path, &existing) == 0; number++)
        path = text_of("%s-%d%s", stem, number, ending);
    return path;
}

static outcome end_by_signal(job *call, const training *self) {
    const char *folder = settings_text(&call->settings, "checkpoint"), *name = call->model_path;
    const long long rounds = call->report.rounds;
    if (self->stopped_by == SIGTERM)
        return COMPLAIN(TERMINATED,
                        "stopped by SIGTERM after %lld rounds, which %s holds; run the same "
                        "command again to resume",
                        rounds, folder);
    struct stat file;
    if (!name[0] || strncmp(name, "/dev/std", strlen("/dev/std")) == 0 ||
        (stat(name, &file) == 0 && !S_ISREG(file.st_mode)))
        name = "model.json";
    const char *path = unused_path(name, "interrupted");
    STEP(save_model(call, self->model, path));
    return COMPLAIN(INTERRUPTED, "interrupted after %lld rounds; the model so far is in %s; %s",
                    rounds, path,
                    folder ? "run the same command again to resume" : "model_in= continues it");
}

static outcome train_and_save(job *call, training *self) {
    const settings *keys = &call->settings;
    gbt_report *done = &call->report;
    STEP(check_call(call));
    STEP(read_inputs(call, self));
    settings_log_notices(keys);

    gbt_training request = {.params = call->params,
                            .data = call->data,
                            .valid = self->valid,
                            .valid_count = self->valid_count,
                            .model_in = call->model,
                            .on_round = take_round,
                            .model_period = settings_number(keys, "save_period"),
                            .on_model = take_model,
                            .on_note = log_note,
                            .context = self,
                            .history = &call->history};
    gbt_training_summary summary;
    progress_start_rounds(&call->log, settings_number(keys, "num_round"),
                          settings_number(keys, "early_stopping_rounds"));
    /* Training finishes its round after the first SIGINT, and after SIGTERM if it can resume. */
    on_terminal = bar_fits_log();
    defer(SIGINT, SA_RESETHAND);
    if (settings_text(keys, "checkpoint"))
        defer(SIGTERM, 0);
    const gbt_status status = gbt_train(&request, &self->model, &summary);
    progress_end_rounds(&call->log);
    STEP(self->saved);
    CALL(status);
    done->rounds = summary.rounds;
    done->devices.ranks = summary.ranks;
    done->seconds.bin = summary.bin_seconds;
    done->seconds.boost = summary.boost_seconds - done->seconds.save;
    done->collective = (struct gbt_traffic){summary.collective_calls, summary.collective_bytes,
                                            summary.collective_seconds};
    STEP(ranks_reduce(call, MAXIMUM, &self->stopped_by));
    if (self->stopped_by)
        return end_by_signal(call, self);

    STEP(save_model(call, self->model, call->model_path));
    gbt_model_free(call->model);
    call->model = self->model;
    self->model = NULL;
    CALL(gbt_model_describe(call->model, &call->facts));
    done->saved_to = call->model_path[0] ? call->model_path : NULL;
    log_closing(call, &summary);
    return DONE;
}

outcome run_train(job *call) {
    training self = {.call = call};
    outcome result = train_and_save(call, &self);
    for (int i = 0; i < self.valid_count; i++)
        gbt_dataset_free((gbt_dataset *)self.valid[i].data);
    gbt_model_free(self.model);
    return result;
}
