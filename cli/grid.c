/* Splits lists of values, and counts through their combinations. */
#include "grid.h"

#include <stdio.h>
#include <string.h>

/* Those of the keys that shape a model whose one value may have commas, or is a list. */
static bool has_own_commas(const char *key) {
    return strstr(key, "_constraints") || strcmp(key, "base_score") == 0 ||
           strcmp(key, "quantile_alpha") == 0 || strcmp(key, "expectile_alpha") == 0;
}

/* These decide how labels are read, or how they are scored. */
static bool defines_the_task(const char *key) {
    return strcmp(key, "objective") == 0 || strcmp(key, "num_class") == 0;
}

outcome grid_mark(settings *keys) {
    for (setting *item = keys->items; item < keys->items + keys->count; item++) {
        gbt_key known;
        CALL(gbt_key_find(item->key, &known));
        item->is_list = item->value && strchr(item->value, ',') && shapes_model(&known) &&
                        !has_own_commas(item->key);
        if (item->is_list && defines_the_task(item->key))
            return COMPLAIN(WRONG_CALL, "%stune takes one %s, so that the scores are comparable",
                            item->place, item->key);
    }
    return DONE;
}

static int64_t count_values(const setting *item) {
    int64_t count = 1;
    for (const char *at = item->is_list ? item->value : ""; *at; at++)
        count += *at == ',';
    return count;
}

/* One that is too long comes out empty, which no key takes. */
static grid_value value_at(const setting *item, int64_t index) {
    const char *start = item->value;
    for (; index > 0; index--)
        start += strcspn(start, ",") + 1;
    start += strspn(start, " ");
    size_t length = strcspn(start, ",");
    while (length > 0 && start[length - 1] == ' ')
        length--;
    grid_value value = {""};
    if (length < sizeof value.text)
        memcpy(value.text, start, length);
    return value;
}

outcome grid_check(const settings *keys, gbt_params *params, int64_t *trials) {
    *trials = 1;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++) {
        const int64_t count = count_values(item);
        if ((*trials *= count) > MOST_TRIALS)
            return COMPLAIN(WRONG_CALL, "tune tries at most %d combinations", MOST_TRIALS);
        for (int64_t i = 0; item->is_list && i < count; i++) {
            const grid_value value = value_at(item, i);
            if (gbt_params_set(params, item->key, value.text) != GBT_OK)
                return COMPLAIN(WRONG_CALL, "%s%s", item->place, gbt_last_error());
        }
    }
    if (*trials == 1)
        return COMPLAIN(WRONG_CALL,
                        "there is nothing to tune; list the values to try, as in max_depth=4,6,8");
    return DONE;
}

grid_value grid_pick(const settings *keys, const setting *item, int64_t trial) {
    for (const setting *later = item + 1; later < keys->items + keys->count; later++)
        trial /= count_values(later);
    return value_at(item, trial % count_values(item));
}
