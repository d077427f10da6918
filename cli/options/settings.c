/* Merges the arguments' keys with the config file's, and applies them. */
#include <stdlib.h>
#include <string.h>

#include "options/options.h"

static bool accumulates(const char *key) {
    return strcmp(key, "eval_metric") == 0;
}

/* The item that the key will overwrite: an earlier one, or a blank one at the end. */
static setting *make_room(settings *self, const char *key, bool unset, bool argument) {
    for (int i = 0; i < self->count; i++) {
        setting *earlier = &self->items[i];
        if (strcmp(earlier->key, key) != 0)
            continue;
        if (!accumulates(key))
            return earlier;
        if (unset || (is_argument(earlier) != argument && !self->xgboost_form)) {
            free(earlier->value);
            earlier->value = NULL;
        }
    }
    setting *items = reallocarray(self->items, (size_t)self->count + 1, sizeof *items);
    if (!items)
        return NULL;
    self->items = items;
    items[self->count] = (setting){0};
    return &items[self->count++];
}

static void setting_free(setting *self) {
    free(self->key);
    free(self->value);
    free(self->place);
    free(self->hidden);
}

outcome settings_add(settings *self, const char *key, const char *value, const char *place) {
    gbt_key known;
    if (++self->given > MAX_KEYS)
        return COMPLAIN(WRONG_CALL, "%sa call takes at most %d keys", place, MAX_KEYS);
    if (gbt_key_find(key, &known) != GBT_OK)
        return COMPLAIN(WRONG_CALL, "%s%s", place, gbt_last_error());
    const char *name = strchr(known.name, '[') ? key : known.name;
    bool unset = strcmp(value, "NULL") == 0;
    if (!value[0] && known.role == GBT_KEY_COMMAND_LINE)
        return COMPLAIN(WRONG_CALL, "%s%s is empty; it takes %s", place, key, known.values);
    setting *item = make_room(self, name, unset, !place[0]);
    if (!item)
        return NO_MEMORY();
    setting old = *item;
    *item = (setting){strdup(name), unset ? NULL : strdup(value), strdup(place), NULL, NULL, false};
    if (old.place && !place[0] && !unset) {
        char **of_file = is_argument(&old) ? &old.hidden : &old.value;
        item->hidden = *of_file;
        *of_file = NULL;
    }
    setting_free(&old);
    return item->key && item->place && (item->value || unset) ? DONE : NO_MEMORY();
}

void settings_free(settings *self) {
    for (int i = 0; i < self->count; i++)
        setting_free(&self->items[i]);
    free(self->items);
}

setting *settings_find(const settings *self, const char *key) {
    for (int i = 0; i < self->count; i++)
        if (self->items[i].value && strcmp(self->items[i].key, key) == 0)
            return &self->items[i];
    return NULL;
}

const char *settings_text(const settings *self, const char *key) {
    const setting *found = settings_find(self, key);
    return found ? found->value : NULL;
}

const char *settings_text_or_default(const settings *self, const char *key) {
    gbt_key known;
    const char *value = settings_text(self, key);
    return value || gbt_key_find(key, &known) != GBT_OK ? value : known.default_value;
}

int64_t settings_number(const settings *self, const char *key) {
    int64_t number = 0;
    (void)gbt_key_number(key, settings_text_or_default(self, key), &number);
    return number;
}

bool is_validation_set(const setting *self) {
    return self->value && strncmp(self->key, "eval[", strlen("eval[")) == 0;
}

outcome settings_check(const settings *self) {
    int64_t number;
    for (int i = 0; i < self->count; i++) {
        const setting *item = &self->items[i];
        if (item->value && !item->is_list &&
            gbt_key_number(item->key, item->value, &number) != GBT_OK)
            return COMPLAIN(WRONG_CALL, "%s%s", item->place, gbt_last_error());
    }
    return DONE;
}

/* `list` holds the values of the accumulating key so far. */
static outcome apply(const setting *item, gbt_params *params, char **list) {
    gbt_key known;
    CALL(gbt_key_find(item->key, &known));
    if (!item->value || item->is_list || known.role == GBT_KEY_COMMAND_LINE)
        return DONE;
    const char *value = item->value;
    if (accumulates(item->key)) {
        char *longer;
        if (asprintf(&longer, "%s%s%s", *list ? *list : "", *list ? "," : "", value) < 0)
            return NO_MEMORY();
        free(*list);
        value = *list = longer;
    }
    if (gbt_params_set(params, item->key, value) != GBT_OK)
        return COMPLAIN(WRONG_CALL, "%s%s", item->place, gbt_last_error());
    return DONE;
}

/* In the library a key of today beats its old spelling. Here an argument beats the config file. */
static outcome unset_successor(settings *self, const setting *old, gbt_params *params) {
    const char *successor = is_argument(old) ? gbt_params_successor(params, old->key) : NULL;
    setting *todays = successor ? settings_find(self, successor) : NULL;
    if (!todays || is_argument(todays))
        return DONE;
    free(todays->value);
    todays->value = NULL;
    return checked(gbt_params_set(params, successor, NULL));
}

outcome settings_apply(settings *self, gbt_params *params) {
    char *list = NULL;
    outcome result = DONE;
    for (int i = 0; result == DONE && i < self->count; i++)
        result = apply(&self->items[i], params, &list);
    free(list);
    for (int i = 0; result == DONE && i < self->count; i++)
        result = unset_successor(self, &self->items[i], params);
    for (int i = 0; i < self->count; i++)
        self->items[i].idle = gbt_params_notice(params, self->items[i].key);
    return result;
}

void settings_log_notices(const settings *self) {
    for (const setting *item = self->items; item < self->items + self->count; item++)
        if (item->value && item->idle)
            log_text(LOG_NORMAL, "notice: %s%s=%s has no effect: %s\n", item->place, item->key,
                     item->value, item->idle);
}
