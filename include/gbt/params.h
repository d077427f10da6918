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

/* Writes a key's value in force, ended by NUL, as text that gbt_params_set accepts: what was set,
 * what an old spelling stands for, or the default. `size` receives the bytes with the NUL, and with
 * a NULL buffer it only measures. A `size` of 0 says that the key has no value: it is optional, or
 * like base_score and eval_metric is left to the data or the model. */
gbt_status gbt_params_get(const gbt_params *options, const char *key, char *buffer,
                          int64_t capacity, int64_t *size);

/* Whether the key, by any of its names, was set and not restored since; even to its default. */
bool gbt_params_is_set(const gbt_params *options, const char *key);

/* XGBoost's old spellings are taken too, in any order: tree_method=gpu_hist with gpu_id and n_gpus,
 * pred_margin and ntree_limit. This names the key of today that `key` stands for with the value
 * that it has, or gives NULL. If that key is set as well, it wins. */
const char *gbt_params_successor(const gbt_params *options, const char *key);

/* Why a key that is set has no effect, for a log; or NULL. The text stays valid for ever. */
const char *gbt_params_notice(const gbt_params *options, const char *key);

typedef enum gbt_key_role {
    GBT_KEY_LIBRARY,      /* gbt_params_set takes it */
    GBT_KEY_COMMAND_LINE, /* the gbt program's; the library takes only its default */
    GBT_KEY_FOREIGN, /* XGBoost's; taken with a value that changes nothing, or an old spelling */
} gbt_key_role;

/* The pointers stay valid for ever. */
typedef struct gbt_key {
    gbt_key_role role;
    const char *name, *group, *help;
    const char *alias, *default_value; /* each may be NULL */
    char values[1024];                 /* what it takes, in words */
} gbt_key;

/* Each describes a key: by its place in the list, whose end gives false, or by name or alias. */
bool gbt_key_at(int64_t index, gbt_key *key);
gbt_status gbt_key_find(const char *name, gbt_key *key);

/* Checks the value of a key that takes an integer, a flag or one of some words, and gives it as a
 * number: for a word, its place from 0. Another key's value gives 0, unchecked. */
gbt_status gbt_key_number(const char *key, const char *value, int64_t *number);

/* The one of `count` words that `word` is likeliest to be a misspelling of, or NULL. */
const char *gbt_nearest_word(const char *word, const char *const *words, int64_t count);

/* The objectives or metrics that a key takes, one for each index until this gives false. */
bool gbt_key_choice(const char *key, int64_t index, const char **name, const char **summary);

/* Whether a metric, such as "ndcg@10", is one whose higher scores are better. */
bool gbt_metric_rises(const char *name);

GBT_END_C

#endif
