/* The public functions on parameters and keys. */
#include <pthread.h>

#include "api/handles.h"
#include "params/table.h"

_Static_assert(sizeof((gbt_key){0}.values) == PARAM_VALUES_SIZE, "one size for descriptions");

static params defaults;

static void set_defaults(void) {
    float_mode saved = float_mode_enter();
    params_init(&defaults);
    float_mode_leave(saved);
}

const params *settings_of(const gbt_params *handle) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (handle)
        return &handle->values;
    pthread_once(&once, set_defaults);
    return &defaults;
}

gbt_status gbt_params_create(gbt_params **options) {
    NOT_NULL(options);
    *options = ALLOCATE_ZEROED(gbt_params, 1);
    if (!*options)
        return OUT_OF_MEMORY();
    (*options)->values = *settings_of(NULL); /* no default owns memory */
    return GBT_OK;
}

void gbt_params_free(gbt_params *options) {
    float_mode saved = float_mode_enter();
    if (options)
        params_free(&options->values);
    float_mode_leave(saved);
    memory_free(options);
}

gbt_status gbt_params_set(gbt_params *options, const char *key, const char *value) {
    NOT_NULL(options);
    NOT_NULL(key);
    return IN_DEFAULT_MODE(params_set(&options->values, key, value));
}

gbt_status gbt_params_get(const gbt_params *options, const char *key, char *buffer,
                          int64_t capacity, int64_t *size) {
    NOT_NULL(key);
    NOT_NULL(size);
    const param *entry;
    TRY(param_find(key, &entry));
    byte_buffer text = {0};
    const float_mode saved = float_mode_enter();
    param_format(settings_of(options), entry, &text);
    float_mode_leave(saved);
    if (text.size > 0)
        buffer_append(&text, "", 1);
    *size = text.size;
    if (buffer && text.size > 0 && capacity < text.size)
        buffer_fail(&text, FAIL(GBT_ERROR_ARGUMENT, "the value of %s needs room for %lld bytes",
                                key, (long long)text.size));
    if (buffer && text.size > 0 && text.status == GBT_OK)
        memcpy(buffer, text.bytes, (size_t)text.size);
    memory_free(text.bytes);
    return text.status;
}

bool gbt_params_is_set(const gbt_params *options, const char *key) {
    return key && params_is_set(settings_of(options), key);
}

const char *gbt_params_notice(const gbt_params *options, const char *key) {
    const param *entry;
    return key && !param_find(key, &entry) ? param_notice(settings_of(options), entry) : NULL;
}

const char *gbt_params_successor(const gbt_params *options, const char *key) {
    const param *entry;
    return key && !param_find(key, &entry) ? param_successor(settings_of(options), entry) : NULL;
}

static void describe(const param *entry, gbt_key *key) {
    *key = (gbt_key){.role = entry->type == PARAM_COMMAND_LINE ? GBT_KEY_COMMAND_LINE
                             : param_is_foreign(entry)         ? GBT_KEY_FOREIGN
                                                               : GBT_KEY_LIBRARY,
                     .name = entry->name,
                     .group = entry->group,
                     .help = entry->help,
                     .alias = entry->alias,
                     .default_value = entry->start ? entry->start : entry->unset};
    param_describe_values(entry, key->values);
}

bool gbt_key_at(int64_t index, gbt_key *key) {
    if (!key || index < 0 || index >= param_count)
        return false;
    describe(&param_table[index], key);
    return true;
}

gbt_status gbt_key_find(const char *name, gbt_key *key) {
    NOT_NULL(name);
    NOT_NULL(key);
    const param *entry;
    TRY(param_find(name, &entry));
    describe(entry, key);
    return GBT_OK;
}

gbt_status gbt_key_number(const char *key, const char *value, int64_t *number) {
    NOT_NULL(key);
    NOT_NULL(value);
    NOT_NULL(number);
    const param *entry;
    TRY(param_find(key, &entry));
    return IN_DEFAULT_MODE(param_number(entry, value, number));
}

const char *gbt_nearest_word(const char *word, const char *const *words, int64_t count) {
    spelling guess = {.word = word};
    const char *nearest = NULL;
    for (int64_t i = 0; word && words && i < count; i++)
        if (words[i] && spelling_offer(&guess, words[i], strlen(words[i])))
            nearest = words[i];
    return nearest;
}

bool gbt_key_choice(const char *key, int64_t index, const char **name, const char **summary) {
    const param *entry;
    return key && name && summary && index >= 0 && index <= INT32_MAX &&
           param_find(key, &entry) == GBT_OK &&
           param_named_value(entry, (int32_t)index, name, summary);
}

bool gbt_metric_rises(const char *name) {
    metric found;
    float_mode saved = float_mode_enter();
    const bool rises = name && metric_parse(name, &found) && found.higher_is_better;
    float_mode_leave(saved);
    return rises;
}
