/* Compares the files that keys name. */
#include "files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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
    const char *slash = strrchr(path, '/');
    char folder[FILENAME_MAX];
    result->name = slash ? slash + 1 : path;
    snprintf(folder, sizeof folder, "%.*s.", (int)(result->name - path), path);
    return stat(folder, &result->node) == 0;
}

static bool same_file(const char *path, const char *other) {
    identity a, b;
    return identify(path, &a) && identify(other, &b) && a.node.st_dev == b.node.st_dev &&
           a.node.st_ino == b.node.st_ino && strcmp(a.name, b.name) == 0;
}

/* A data key may end in ?format=... */
static bool names_file(const char *value, const char *path) {
    const char *options = strrchr(value, '?');
    char bare[FILENAME_MAX];
    snprintf(bare, sizeof bare, "%.*s", options ? (int)(options - value) : 0, value);
    return same_file(value, path) || (options && same_file(bare, path));
}

static outcome check_against(const char *output_key, const char *path, const char *key,
                             const char *value) {
    bool in_place = strcmp(output_key, "model_out") == 0 && strcmp(key, "model_in") == 0;
    if (!value || in_place || strcmp(key, output_key) == 0 || !names_file(value, path))
        return DONE;
    return COMPLAIN(WRONG_CALL, "%s=%s would overwrite %s (%s); choose another name", output_key,
                    path, value, key);
}

outcome check_overwrites_nothing(const settings *keys, const char *output_key, const char *path) {
    static const char *const file_keys[] = {"data", "test:data", "model_in", "report"};
    STEP(check_against(output_key, path, "the config file", keys->config));
    STEP(check_against(output_key, path, "model_out", settings_text_or_default(keys, "model_out")));
    for (size_t i = 0; i < sizeof file_keys / sizeof *file_keys; i++)
        STEP(check_against(output_key, path, file_keys[i], settings_text(keys, file_keys[i])));
    for (int i = 0; i < keys->count; i++)
        if (is_validation_set(&keys->items[i]))
            STEP(check_against(output_key, path, keys->items[i].key, keys->items[i].value));
    return DONE;
}
