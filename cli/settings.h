/* The keys of one call, gathered from a config file and the arguments. */
#ifndef GBT_CLI_SETTINGS_H
#define GBT_CLI_SETTINGS_H

#include "outcome.h"

typedef struct setting {
    char *key;        /* with an alias resolved */
    char *value;      /* NULL once unset */
    char *place;      /* "FILE:LINE: " to start a message with; empty for an argument */
    char *hidden;     /* the config file's value, if an argument overrides one; or NULL */
    const char *idle; /* why it has no effect and is kept from the library, or NULL */
    bool is_list;     /* of values for tune to try */
} setting;

/* Start from {0}. */
typedef struct settings {
    const char *config; /* the config file's path, or NULL */
    setting *items;     /* [count], in order of first appearance; only eval_metric repeats */
    int count;
    int given;         /* keys so far, with repeats */
    bool xgboost_form; /* the call is `gbt CONFIG`, in which keys keep XGBoost's meaning */
} settings;

enum { MAX_KEYS = 10000 };

void settings_free(settings *self);

/* Adds a key, which replaces an earlier one. The value "NULL" unsets it. */
outcome settings_add(settings *self, const char *key, const char *value, const char *place);

/* NULL if the key isn't set. */
setting *settings_find(const settings *self, const char *key);
/* The key's value, or else NULL. */
const char *settings_text(const settings *self, const char *key);
/* For a key whose default is a value: that, if it isn't set. */
const char *settings_text_or_default(const settings *self, const char *key);

/* Likewise as gbt_key_number gives it, once settings_check has passed it. */
int64_t settings_number(const settings *self, const char *key);

static inline bool is_argument(const setting *self) {
    return !self->place[0];
}

/* Whether this is an eval[NAME] that is set; and that, data or test:data. */
bool is_validation_set(const setting *self);
bool names_rows(const setting *self);

/* Whether it is a key of the task, the loss or the trees. */
bool shapes_model(const gbt_key *key);

/* Checks the values that settings_number reads. */
outcome settings_check(const settings *self);

/* Hands the library its keys. */
outcome settings_apply(const settings *self, gbt_params *params);

/* Logs a line for each key that has no effect. */
void settings_log_notices(const settings *self);

#endif
