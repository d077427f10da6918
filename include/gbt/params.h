/* Parameters, with XGBoost's names, aliases and defaults. */
#ifndef GBT_PARAMS_H
#define GBT_PARAMS_H

#include "gbt/types.h"

GBT_BEGIN_C

gbt_status gbt_params_create(gbt_params **options);
void gbt_params_free(gbt_params *options);

/* Sets a key, as in ("max_depth", "8"); a NULL value restores its default. A failure changes
 * nothing, and its message has the nearest right spelling. */
gbt_status gbt_params_set(gbt_params *options, const char *key, const char *value);

/* Writes a key's current value to `buffer`, as NUL-terminated text that gbt_params_set accepts.
 * That is the value that was set, or else the one that an old spelling gave it, or else the
 * default. `size` receives the number of bytes with the NUL; with a NULL buffer, only `size` is
 * set. A `size` of 0 means that the key has no value: it is unset and has no default, or its
 * default depends on the data or the model, as for base_score and eval_metric. */
gbt_status gbt_params_get(const gbt_params *options, const char *key, char *buffer,
                          int64_t capacity, int64_t *size);

/* Whether the key was set, by its name or its alias, and hasn't been restored with a NULL value
 * since. Setting it to its default value counts as setting it. */
bool gbt_params_is_set(const gbt_params *options, const char *key);

/* gbt_params_set also takes XGBoost's old spellings, in any order: tree_method=gpu_hist with gpu_id
 * and n_gpus, pred_margin and ntree_limit. If `key` with its current value is such a spelling, this
 * returns the newer key that it stands for, such as "device" for tree_method=gpu_hist. Otherwise it
 * returns NULL. If the newer key is set as well, the newer key wins. */
const char *gbt_params_successor(const gbt_params *options, const char *key);

/* Why a key that is set has no effect, for a log; or NULL. The text stays valid for ever. */
const char *gbt_params_notice(const gbt_params *options, const char *key);

typedef enum gbt_key_role {
    GBT_KEY_LIBRARY, /* gbt_params_set takes it */
    /* Only for the gbt program. gbt_params_set refuses any value other than the default. */
    GBT_KEY_COMMAND_LINE,
    /* A key of XGBoost that gbt doesn't use. gbt_params_set accepts only a value that changes
     * nothing, or an old spelling. */
    GBT_KEY_FOREIGN,
} gbt_key_role;

/* The pointers stay valid for ever. */
typedef struct gbt_key {
    gbt_key_role role;
    const char *name, *group, *help;
    const char *alias, *default_value; /* each may be NULL */
    char values[1024];                 /* what it takes, in words */
} gbt_key;

/* Each fills in `key`. gbt_key_at takes an index into the list of all keys, from 0, and returns
 * false past its end. gbt_key_find takes a name or an alias. */
bool gbt_key_at(int64_t index, gbt_key *key);
gbt_status gbt_key_find(const char *name, gbt_key *key);

/* Checks `value`, and converts it to a number, for a key that takes an integer, 0 or 1, or one of a
 * list of words. A word gives its index in that list, from 0. For any other kind of key, `number`
 * is 0 and the value isn't checked. */
gbt_status gbt_key_number(const char *key, const char *value, int64_t *number);

/* The one of `count` words that `word` is likeliest to be a misspelling of, or NULL. */
const char *gbt_nearest_word(const char *word, const char *const *words, int64_t count);

/* The objectives or metrics that a key takes, one for each index until this gives false. */
bool gbt_key_choice(const char *key, int64_t index, const char **name, const char **summary);

/* Whether a metric, such as "ndcg@10", is one whose higher scores are better. */
bool gbt_metric_rises(const char *name);

GBT_END_C

#endif
