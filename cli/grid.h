/* The combinations of keys that have several values, as in max_depth=4,6,8. */
#ifndef GBT_CLI_GRID_H
#define GBT_CLI_GRID_H

#include "settings.h"

enum { MOST_TRIALS = 100000 };

/* Marks the keys that list values to try, which keeps them from the library. */
outcome grid_mark(settings *keys);

/* Checks every value, and counts the combinations. */
outcome grid_check(const settings *keys, gbt_params *params, int64_t *trials);

typedef struct grid_value {
    char text[128];
} grid_value;

/* A marked key's value in one of the combinations, in which the last key changes fastest. */
grid_value grid_pick(const settings *keys, const setting *item, int64_t trial);

#endif
