/* Refuses a call that asks for an output which it wouldn't get. */
#include <string.h>
#include <strings.h>

#include "commands/commands.h"

static const struct output_key {
    const char *key, *writer; /* the command that acts on it */
    const char *nothing;      /* the value that asks for no output, or NULL */
} output_keys[] = {
    {"model_out", "train", "NONE"},   {"save_period", "train", "0"},  {"model_dir", "train", NULL},
    {"model_format", "export", NULL}, {"name_pred", "predict", NULL}, {"name_dump", "dump", NULL},
    {"cache_out", "bin", NULL},
};

/* Endings of formats that gbt writes, or that are plain text, but not under these keys. */
static const struct {
    const char *key, *content;
    const char *endings[6];
} contents[] = {
    {"name_pred", "predictions are CSV", {".json", ".jsonl", ".ubj", ".html", ".xml"}},
    {"report", "a report is .json or .html", {".csv", ".tsv", ".ubj", ".md", ".xml"}},
    {"name_dump", "a dump is text, JSON or dot", {".csv", ".tsv", ".ubj", ".html", ".c"}},
    {"cache_out", "a cache has a format of its own", {".csv", ".tsv", ".json", ".svm", ".libsvm"}},
};

static bool has_another_use(const job *call, const setting *item) {
    const command *running = call->command;
    if (strcmp(item->key, "model_dir") == 0)
        return running->takes[MODEL_FILE];
    if (strcmp(item->key, "model_out") == 0) /* without model_in, it names the model to read */
        return running->run == run_export ||
               (running->takes[MODEL_FILE] && !settings_text(&call->settings, "model_in"));
    const char *saved_as =
        has_ending(settings_text_or_default(&call->settings, "model_out"), ".ubj") ? "ubj" : "json";
    return strcmp(item->key, "model_format") == 0 && running->run == run_train &&
           strcasecmp(item->value, saved_as) == 0;
}

static outcome check_writer(const job *call, const struct output_key *output) {
    const setting *item = settings_find(&call->settings, output->key);
    if (!item || !is_argument(item) || strcmp(output->writer, call->command->name) == 0 ||
        (output->nothing && strcmp(item->value, output->nothing) == 0) ||
        has_another_use(call, item))
        return DONE;
    return COMPLAIN(WRONG_CALL,
                    "%s would write nothing for %s=%s, which is a key of `gbt %s`; leave it out",
                    call->command->name, item->key, item->value, output->writer);
}

outcome check_output_keys(const job *call) {
    for (size_t i = 0; !call->settings.xgboost_form && i < sizeof output_keys / sizeof *output_keys;
         i++)
        STEP(check_writer(call, &output_keys[i]));
    return DONE;
}

outcome check_output_ending(const char *key, const char *path) {
    for (size_t i = 0; i < sizeof contents / sizeof *contents; i++)
        for (const char *const *ending = contents[i].endings; *ending; ending++)
            if (strcmp(contents[i].key, key) == 0 && has_ending(path, *ending))
                return COMPLAIN(WRONG_CALL, "can't write %s=%s: %s; choose another ending", key,
                                path, contents[i].content);
    return DONE;
}
