/* The declaration of every key: it drives parsing, validation, help and the reference page. */
#ifndef GBT_PARAMS_TABLE_H
#define GBT_PARAMS_TABLE_H

#include "params/params.h"

typedef enum param_type {
    /* Each of these is a field of `params`. */
    PARAM_INT32,
    PARAM_INT64,
    PARAM_BYTES, /* an int64 that may end in K, M, G or T */
    PARAM_REAL,
    PARAM_FRACTION, /* a real whose range leaves out `high` */
    PARAM_BOOL,
    PARAM_CHOICE, /* an enum, numbered like the words of `values` */
    PARAM_TEXT,
    PARAM_OBJECTIVE,
    PARAM_METRIC,
    PARAM_METRICS,
    PARAM_DEVICES,
    PARAM_ALPHAS,
    PARAM_NUMBERS, /* likewise, in any order */
    PARAM_METHOD,  /* a foreign key that also takes an old_method's words */
    /* These have no field. */
    PARAM_COMMAND_LINE, /* read by the gbt program */
    PARAM_FOREIGN,      /* XGBoost's; accepted only with a value that changes nothing here */
} param_type;

typedef struct param {
    const char *group, *name, *alias; /* the alias may be NULL */
    param_type type;
    param_type written_as; /* for PARAM_COMMAND_LINE: the type of its value */
    size_t offset, size;   /* of the field, or 0 */
    const char *start;     /* the default, as text to parse; NULL if the field starts unset */
    const char *unset;     /* what happens while it is unset */
    double low, high;      /* a number's range, inclusive */
    /* A choice's words, separated by '|'. For a foreign key likewise, with "" for none and NULL
     * for any. For text and devices, a description. */
    const char *values;
    const char *help;
} param;

extern const param param_table[];
extern const int32_t param_count;

/* Finds a key by name or alias. The failure names the nearest right spelling. */
gbt_status param_find(const char *key, const param **found);

static inline bool param_is_foreign(const param *self) {
    return self->type == PARAM_FOREIGN || self->type == PARAM_METHOD;
}

/* Whether it is a key of the task, the loss, the trees or the sampling. */
bool param_shapes_model(const param *key);

/* Whether it can change what training makes of given tables, as those of validation also can. */
bool param_shapes_training(const param *key);

/* Of the value of such a key, by which two runs can tell which one they differ in. */
uint64_t param_digest(const params *self, const param *key);

static inline param_type param_value_type(const param *self) {
    return self->type == PARAM_COMMAND_LINE ? self->written_as : self->type;
}

/* ---- Values ---- */

/* Room for a field of any type; a value is parsed here, and copied only if all of it is right. */
typedef union param_value {
    int32_t int32;
    int64_t int64;
    double real;
    bool flag;
    char *text;
    const objective *objective;
    metric metric;
    alpha_list alphas;
    metric_list metrics;
    device_list devices;
} param_value;

/* The caller owns a text. A failure says what the key takes. */
gbt_status param_parse(const param *key, const char *text, param_value *value);

/* Adds the value in force, as text that param_parse takes; nothing if the key has none. */
void param_format(const params *self, const param *key, byte_buffer *text);

/* The next item of a list, less its spaces. `rest` becomes NULL with the last. */
const char *take_item(const char **rest, const char *separator, size_t *length);

/* Parses the value of a key that takes an integer, a flag or a choice, whose words count from 0.
 * Another key's value gives 0, unchecked. */
gbt_status param_number(const param *key, const char *text, int64_t *number);

/* The name and summary of the objective or metric at `index`; false past the last one, and for
 * other types. */
bool param_named_value(const param *self, int32_t index, const char **name, const char **summary);

enum { PARAM_VALUES_SIZE = 1024 };

/* Says which values the key takes, such as "an integer from 2 to 65536". */
void param_describe_values(const param *self, char text[PARAM_VALUES_SIZE]);

/* ---- Misspellings ---- */

enum { SPELLING_MAX_LENGTH = 63 };

/* Start from {.word = ...}, and offer each candidate. */
typedef struct spelling {
    const char *word;
    int distance;
    char nearest[SPELLING_MAX_LENGTH + 1]; /* empty while no candidate is a plausible match */
} spelling;

/* Says whether the candidate is now the nearest. Of equally near ones the first stays. */
bool spelling_offer(spelling *self, const char *candidate, size_t length);

/* What LightGBM's or scikit-learn's word for a key is here, or for a value of `key` unless that is
 * NULL. NULL if none. Theirs are never taken, as meanings and defaults differ. */
const char *our_word_for(const char *key, const char *word);

/* ---- XGBoost's old spellings ---- */

/* Of a value of tree_method or updater. METHOD_OURS also for those that are none. */
old_method old_method_of(const param *key, const char *text);

/* Restates them in today's fields, after `key` has changed. A key of today that is set wins. */
void old_spellings_apply(params *self, const param *key);

/* Today's key that `key`, as it is set, stands for; or NULL. */
const char *param_successor(const params *self, const param *key);

/* Why `key`, as it is set, has no effect; NULL if it has one, or isn't set. */
const char *param_notice(const params *self, const param *key);

#endif
