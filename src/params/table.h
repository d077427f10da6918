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
    /* These have no field. */
    PARAM_COMMAND_LINE, /* read by the gbt program */
    PARAM_FOREIGN,      /* XGBoost's; accepted only with a value that changes nothing here */
} param_type;

typedef struct param {
    const char *group, *name, *alias; /* the alias may be NULL */
    param_type type;
    param_type written_as; /* for PARAM_COMMAND_LINE: the type of its value */
    size_t offset;         /* of the field */
    const char *start;     /* the default, as text to parse; NULL if the field starts unset */
    const char *unset;     /* what happens while it is unset */
    double low, high;      /* a number's range, inclusive */
    /* A choice's words, separated by '|'. For a foreign key likewise, with "" for none and NULL
     * for any. For text and devices, a description. */
    const char *values;
    const char *help;
} param;

enum { MAX_PARAMS = 256 };

extern const param param_table[];
extern const int32_t param_count;

/* Finds a key by name or alias. The failure names the nearest right spelling. */
gbt_status param_find(const char *key, const param **found);

static inline param_type param_value_type(const param *self) {
    return self->type == PARAM_COMMAND_LINE ? self->written_as : self->type;
}

/* Parses the value of a key that takes an integer, a flag or a choice, whose words count from 0.
 * Another key's value gives 0, unchecked. */
gbt_status param_number(const param *key, const char *text, int64_t *number);

/* The name and summary of the objective or metric at `index`; false past the last one, and for
 * other types. */
bool param_named_value(const param *self, int32_t index, const char **name, const char **summary);

enum { PARAM_VALUES_SIZE = 1024 };

/* Says which values the key takes, such as "an integer from 2 to 65536". */
void param_describe_values(const param *self, char text[PARAM_VALUES_SIZE]);

#endif
