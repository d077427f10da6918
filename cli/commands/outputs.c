/* Keeps a call's outputs off its inputs. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands/commands.h"

/* A file that exists is known by its inode, and one that doesn't by its folder's and its name. */
typedef struct identity {
    struct stat node;
    const char *name; /* empty if the file exists */
} identity;

/* False for what is never replaced, such as a terminal or a pipe. */
static bool identify(const char *path, identity *result) {
    result->name = "";
    if (stat(path, &result->node) == 0)
        return S_ISREG(result->node.st_mode);
    char folder[FILENAME_MAX];
    result->name = basename(path);
    snprintf(folder, sizeof folder, "%.*s.", (int)(result->name - path), path);
    return stat(folder, &result->node) == 0;
}

/* An output, and what it has been found to clash with. */
typedef struct guard {
    const char *key, *path;
    identity file;
    const char *other_key; /* whose files are being compared */
    outcome result;
} guard;

static void compare(void *context, const char *path) {
    guard *self = context;
    const identity *own = &self->file;
    identity other;
    if (self->result == DONE && path[0] && identify(path, &other) &&
        own->node.st_dev == other.node.st_dev && own->node.st_ino == other.node.st_ino &&
        strcmp(own->name, other.name) == 0)
        self->result = COMPLAIN(WRONG_CALL, "%s=%s would overwrite %s (%s); choose another name",
                                self->key, self->path, path, self->other_key);
}

static void protect(guard *self, const char *key, const char *path) {
    self->other_key = key;
    if (strcmp(key, self->key) != 0 && path && strcmp(path, STANDARD_OUTPUT) != 0)
        compare(self, path);
}

/* Rows that can't be found are for the command that reads them to complain of. */
static void protect_rows(guard *self, const setting *item) {
    protect(self, item->key, is_standard_input(item->value) ? "/dev/stdin" : item->value);
    (void)gbt_data_files(item->value, compare, self);
}

static outcome check_clashes(const job *call, const char *key, const char *path, bool of_train) {
    const settings *keys = &call->settings;
    guard self = {.key = key, .path = path};
    if (!identify(path, &self.file))
        return DONE;
    protect(&self, "the config file", keys->config);
    protect(&self, "fmap", settings_text(keys, "fmap"));
    protect(&self, "report", settings_text(keys, "report"));
    if (!of_train) {
        protect(&self, settings_text(keys, "model_in") ? "model_in" : "the model",
                input_model_path(call));
        protect(&self, "model_out", call->model_path);
    }
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (is_validation_set(item) || item == settings_find(keys, "data") ||
            item == settings_find(keys, "test:data"))
            protect_rows(&self, item);
    return self.result;
}

outcome check_output(const job *call, const char *key, const char *path) {
    if (call->rank > 0)
        return DONE;
    STEP(check_clashes(call, key, path, false));
    STEP(check_output_ending(key, path));
    return checked(gbt_output_check(path));
}

/* Checks the numbered model that has this name, if one would. */
static outcome check_numbered_model(const job *call, const char *name) {
    char *ending;
    const int64_t rounds = strtoll(name, &ending, 10);
    if (strcmp(ending, ".model") != 0)
        return DONE;
    return check_clashes(call, "save_period's model", numbered_model_path(&call->settings, rounds),
                         true);
}

/* Only a file that exists can be an input, so the folder says which names need a look. */
static outcome check_numbered_models(const job *call) {
    const char *name = settings_text(&call->settings, "model_dir"),
               *report_path = settings_text(&call->settings, "report");
    CALL(gbt_output_check(numbered_model_path(&call->settings, 0)));
    if (report_path)
        STEP(check_numbered_model(call, basename(report_path)));
    DIR *folder = opendir(name ? name : ".");
    outcome result = DONE;
    for (const struct dirent *entry; folder && result == DONE && (entry = readdir(folder));)
        result = check_numbered_model(call, entry->d_name);
    if (folder)
        closedir(folder);
    return result;
}

outcome check_saved_models(const job *call) {
    const char *path = call->model_path;
    if (call->rank > 0)
        return DONE;
    if (path[0]) {
        STEP(check_clashes(call, "model_out", path, true));
        CALL(gbt_model_check_save(path));
    }
    return settings_number(&call->settings, "save_period") > 0 ? check_numbered_models(call) : DONE;
}
