/* Merges the arguments' keys with the config file's, and applies them. */
#include <string.h>

#include "options/options.h"

enum { MAX_KEYS = 10000 };

/* Messages advise adding these to a call, which mustn't undo what it has already. */
static bool lists_columns(const char *key) {
    return strcmp(key, "ignore_columns") == 0 || strcmp(key, "categorical_columns") == 0;
}

static bool accumulates(const char *key) {
    return lists_columns(key) || strcmp(key, "eval_metric") == 0;
}

/* The item that the key will overwrite: an earlier one, or a blank one at the end. */
static setting *make_room(settings *self, const char *key, bool unset, bool argument) {
    for (int i = 0; i < self->count; i++) {
        setting *earlier = &self->items[i];
        if (strcmp(earlier->key, key) != 0)
            continue;
        if (!accumulates(key))
            return earlier;
        const bool overrides = is_argument(earlier) != argument && !self->xgboost_form;
        if (unset || (overrides && !lists_columns(key)))
            earlier->value = NULL;
    }
    if (!self->items)
        self->items = allocate(MAX_KEYS, sizeof *self->items);
    return &self->items[self->count++];
}

outcome settings_add(settings *self, const char *key, const char *value, const char *place) {
    gbt_key known;
    if (++self->given > MAX_KEYS)
        return COMPLAIN(WRONG_CALL, "%sa call takes at most %d keys", place, MAX_KEYS);
    if (gbt_key_find(key, &known) != GBT_OK)
        return COMPLAIN(WRONG_CALL, "%s%s", place, gbt_last_error());
    const char *name = strchr(known.name, '[') ? key : known.name;
    const bool unset = strcmp(value, "NULL") == 0 || (!value[0] && lists_columns(name));
    if (!value[0] && known.role == GBT_KEY_COMMAND_LINE)
        return COMPLAIN(WRONG_CALL, "%s%s is empty; it takes %s", place, key, known.values);
    setting *item = make_room(self, name, unset, !place[0]);
    const char *of_file = item->place && !is_argument(item) ? item->value : item->hidden;
    *item = (setting){name, unset ? NULL : value, text_of("%s", place),
                      .hidden = place[0] || unset ? NULL : of_file};
    return DONE;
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

static bool is_value_of(const setting *item, const char *key) {
    return item->value && strcmp(item->key, key) == 0;
}

/* The item's own value; or if it is the last of several for its key, all of them with commas. */
static const char *gathered_value(const settings *self, const setting *item) {
    int64_t size = 0;
    for (const setting *other = self->items; other < self->items + self->count; other++) {
        if (other > item && is_value_of(other, item->key))
            return item->value;
        size += is_value_of(other, item->key) ? (int64_t)strlen(other->value) + 1 : 0;
    }
    char *list = allocate(size + 1, 1), *end = list;
    for (const setting *other = self->items; other <= item; other++)
        if (is_value_of(other, item->key))
            end += sprintf(end, ",%s", other->value);
    return list + 1;
}

static outcome apply(const settings *self, const setting *item, gbt_params *params) {
    gbt_key known;
    CALL(gbt_key_find(item->key, &known));
    if (!item->value || item->is_list)
        return DONE;
    const char *value = accumulates(item->key) ? gathered_value(self, item) : item->value;
    if (known.role == GBT_KEY_COMMAND_LINE ? gbt_key_number(item->key, value, &(int64_t){0})
                                           : gbt_params_set(params, item->key, value))
        return COMPLAIN(WRONG_CALL, "%s%s", item->place, gbt_last_error());
    return DONE;
}

/* In the library a key of today beats its old spelling. Here an argument beats the config file. */
static outcome unset_successor(settings *self, const setting *old, gbt_params *params) {
    const char *successor = is_argument(old) ? gbt_params_successor(params, old->key) : NULL;
    setting *todays = successor ? settings_find(self, successor) : NULL;
    if (!todays || is_argument(todays))
        return DONE;
    todays->value = NULL;
    return checked(gbt_params_set(params, successor, NULL));
}

outcome settings_apply(settings *self, gbt_params *params) {
    for (int i = 0; i < self->count; i++)
        STEP(apply(self, &self->items[i], params));
    for (int i = 0; i < self->count; i++)
        STEP(unset_successor(self, &self->items[i], params));
    for (int i = 0; i < self->count; i++)
        self->items[i].idle = gbt_params_notice(params, self->items[i].key);
    return DONE;
}

void settings_log_notices(const settings *self) {
    for (const setting *item = self->items; item < self->items + self->count; item++)
        if (item->value && item->idle)
            log_text(LOG_NORMAL, "notice: %s%s=%s has no effect: %s\n", item->place, item->key,
                     item->value, item->idle);
}
