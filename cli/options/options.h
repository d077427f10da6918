/* What a call asks for: its keys, from a config file and the arguments, and its files' names. */
#ifndef GBT_CLI_OPTIONS_OPTIONS_H
#define GBT_CLI_OPTIONS_OPTIONS_H

#include "log/log.h"
#include "log/memory.h"

typedef struct setting {
    const char *key;    /* with an alias resolved */
    const char *value;  /* NULL once unset */
    const char *place;  /* "FILE:LINE: " to start a message with; empty for an argument */
    const char *hidden; /* the config file's value, if an argument overrides one; or NULL */
    const char *idle;   /* why it has no effect, or NULL */
    bool is_list;       /* of values for tune to try */
} setting;

/* Start from {0}. */
typedef struct settings {
    const char *config; /* the config file's path, or NULL */
    setting *items;     /* [count], in order of first appearance; only lists repeat */
    int count;
    int given;         /* keys so far, with repeats */
    bool xgboost_form; /* the call is `gbt CONFIG`, in which keys keep XGBoost's meaning */
} settings;

/* Adds a key, which replaces an earlier one. The value "NULL" unsets it. The key and the value are
 * borrowed. */
outcome settings_add(settings *self, const char *key, const char *value, const char *place);

/* NULL if the key isn't set. */
setting *settings_find(const settings *self, const char *key);
/* The key's value, or else NULL. */
const char *settings_text(const settings *self, const char *key);
/* For a key whose default is a value: that, if it isn't set. */
const char *settings_text_or_default(const settings *self, const char *key);

/* Likewise as gbt_key_number gives it, once settings_apply has passed it. */
int64_t settings_number(const settings *self, const char *key);

static inline bool is_argument(const setting *self) {
    return !self->place[0];
}

/* Whether this is an eval[NAME] that is set. */
bool is_validation_set(const setting *self);

/* Checks the program's keys, hands the library its own, and learns which of them are idle. */
outcome settings_apply(settings *self, gbt_params *params);

/* Logs a line for each key that has no effect. */
void settings_log_notices(const settings *self);

/* Reads a config file, in the grammar of XGBoost's former command line. */
outcome config_read(const char *path, settings *result);

/* ---- The words of a call ---- */

typedef enum file_kind { CONFIG_FILE, DATA_FILE, MODEL_FILE, FILE_KINDS } file_kind;

/* Gathers the words after the command: at most one config file, and keys that override it. A bare
 * data or model file stands for data= or model_in=, if the command `takes` one. Both are NULL in
 * XGBoost's form, which takes neither. */
outcome arguments_gather(const char *command, const bool takes[FILE_KINDS], int count, char **words,
                         settings *keys);

/* A word with '=' is, unless it starts with no key and names a file, as year=2020/rows.csv may. */
bool is_key_and_value(const char *word);

/* ---- Which files a call reads and writes, with the defaults of both forms of call ---- */

#define STANDARD_OUTPUT "/dev/stdout"

const char *in_model_dir(const settings *keys, const char *name);

/* model_dir/0010.model, for 10 rounds. */
const char *numbered_model_path(const settings *keys, int64_t rounds);

/* Where train saves under this value of model_out, which may be NULL. Empty for NONE. */
const char *saved_model_path(const settings *keys, const char *model_out);

/* Takes "stdout" and "-" for STANDARD_OUTPUT. */
const char *stream_or_path(const char *name);

/* Likewise for name_pred or name_dump, which in XGBoost's form defaults to `old_default`. */
const char *output_path(const settings *keys, const char *key, const char *old_default);

/* The rows that predict and eval work on, or NULL: an argument before the config file, and then
 * test:data before data. XGBoost's form takes test:data first, and never the file's data. */
const char *test_data_path(const settings *keys);

/* Whether a value of data, test:data or eval[NAME] stands for standard input. */
bool is_standard_input(const char *value);

/* Fails as reading would if such a value names no file. It opens none. */
outcome find_rows(const char *value);

/* In either case. */
bool has_ending(const char *name, const char *ending);

#endif
