/* Works out the names of a call's files. */
#include <string.h>
#include <strings.h>

#include "options/options.h"

const char *in_model_dir(const settings *keys, const char *name) {
    const char *folder = settings_text(keys, "model_dir");
    return folder ? text_of("%s%s%s", folder, has_ending(folder, "/") ? "" : "/", name) : name;
}

const char *numbered_model_path(const settings *keys, int64_t rounds) {
    return in_model_dir(keys, text_of("%04lld.model", (long long)rounds));
}

const char *saved_model_path(const settings *keys, const char *model_out) {
    if (model_out)
        return strcmp(model_out, "NONE") == 0 ? "" : stream_or_path(model_out);
    return keys->xgboost_form ? numbered_model_path(keys, settings_number(keys, "num_round"))
                              : in_model_dir(keys, "model.json");
}

bool has_ending(const char *name, const char *ending) {
    const size_t length = strlen(name), size = strlen(ending);
    return length >= size && strcasecmp(name + length - size, ending) == 0;
}

const char *stream_or_path(const char *name) {
    return strcmp(name, "stdout") == 0 || strcmp(name, "-") == 0 ? STANDARD_OUTPUT : name;
}

const char *output_path(const settings *keys, const char *key, const char *old_default) {
    if (keys->xgboost_form && !settings_text(keys, key))
        return old_default;
    return stream_or_path(settings_text_or_default(keys, key));
}

const char *test_data_path(const settings *keys) {
    const setting *test = settings_find(keys, "test:data"), *data = settings_find(keys, "data");
    const bool data_is_argument = data && is_argument(data);
    if (test && (is_argument(test) || !data_is_argument || keys->xgboost_form))
        return test->value;
    return data && (data_is_argument || !keys->xgboost_form) ? data->value : NULL;
}

static void pass_over(void *context, const char *path) {
    (void)context, (void)path;
}

outcome find_rows(const char *value) {
    return checked(gbt_data_files(value, pass_over, NULL));
}

bool is_standard_input(const char *value) {
    const size_t length = strcspn(value, "?");
    return length > 0 &&
           (strncmp(value, "-", length) == 0 ||
            (length == strlen("/dev/stdin") && !strncmp(value, "/dev/stdin", length)));
}
