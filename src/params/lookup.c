/* Finding keys in the table. */
#include "params/other_names.h"
#include "params/spelling.h"
#include "params/table.h"

/* A name that ends in [NAME] stands for every key with some text in those brackets. */
static bool has_name(const param *self, const char *key) {
    const char *bracket = strstr(self->name, "[NAME]");
    if (!bracket && strncmp(key, "bst:", 4) == 0) /* early XGBoost's mark on a tree's keys */
        key += 4;
    if (!bracket)
        return strcmp(self->name, key) == 0 || (self->alias && strcmp(self->alias, key) == 0);
    size_t stem = (size_t)(bracket - self->name) + 1, length = strlen(key);
    return length > stem + 1 && strncmp(key, self->name, stem) == 0 && key[length - 1] == ']';
}

gbt_status param_find(const char *key, const param **found) {
    for (int32_t i = 0; i < param_count; i++) {
        *found = &param_table[i];
        if (has_name(*found, key))
            return GBT_OK;
    }
    spelling guess = {.word = key};
    for (const param *entry = param_table; entry < param_table + param_count; entry++) {
        spelling_offer(&guess, entry->name, strlen(entry->name));
        if (entry->alias)
            spelling_offer(&guess, entry->alias, strlen(entry->alias));
    }
    const char *nearest = !guess.nearest[0] && strchr(key, '[') ? "eval[NAME]" : guess.nearest;
    nearest = our_word_for(NULL, key) ? our_word_for(NULL, key) : nearest;
    if (nearest[0])
        return FAIL(GBT_ERROR_ARGUMENT, "unknown key '%s'; did you mean '%s'?", key, nearest);
    return FAIL(GBT_ERROR_ARGUMENT, "unknown key '%s'", key);
}
