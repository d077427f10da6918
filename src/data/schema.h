/* What a table's columns mean. A model keeps its training table's schema, and every later file is
 * read through it. */
#ifndef GBT_DATA_SCHEMA_H
#define GBT_DATA_SCHEMA_H

#include <stdbool.h>
#include <stdint.h>

#include "base/base.h"
#include "base/maths.h"

/* A category's code is a whole number from 0 to MAX_CATEGORIES - 1, stored as a float. */
enum { MAX_CATEGORIES = 1 << 20 };

/* Whether the value is such a code, or missing. */
PORTABLE bool can_be_category(float value) {
    return value != value ||
           (value >= 0 && value < (float)MAX_CATEGORIES && value == floorf(value));
}

/* How a feature is made of a column. Caches store these numbers, so new ones go last. */
typedef enum derivation { DERIVED_NUMBER, DERIVED_CODE, DERIVATIONS } derivation;

/* A column yields a run of features, whose rules follow one another in `derivations`. The first of
 * them has the column's name, and its rule makes them all. */
typedef struct derivation_rule {
    const char *suffix; /* after the column's name */
    bool categorical;
    int32_t yields; /* how many features the run has; 0 unless this is the first */
    bool as_is;     /* the run is just the cell, so readers may copy many at once */
    /* Takes a finite number, a category's code or NaN, and returns whether it suits the column. */
    bool (*derive)(double cell, float *features);
} derivation_rule;

extern const derivation_rule derivations[DERIVATIONS];

typedef struct feature_kind {
    derivation how;
    string_list categories; /* their names by code; empty if the data came as codes */
} feature_kind;

/* What a column may be other than a feature. */
typedef enum column_role {
    ROLE_LABEL,
    ROLE_WEIGHT,
    ROLE_LOWER_BOUND,
    ROLE_UPPER_BOUND,
    ROLE_GROUP,
    ROLE_MARGIN,
    ROLE_COUNT
} column_role;

typedef struct role_description {
    const char *key;  /* the parameter that names its columns */
    const char *noun; /* as in "the weight column" */
    bool several;     /* whether it may have more than one */
} role_description;

extern const role_description column_roles[ROLE_COUNT];

/* Start from {0}. */
typedef struct column_list {
    int32_t *items; /* [count] */
    int32_t count;
    int64_t capacity;
} column_list;

gbt_status column_list_add(column_list *self, int32_t column);
gbt_status column_list_extend(column_list *self, const column_list *from);
void column_list_free(column_list *self);

enum { MAX_COLUMNS = 1 << 22 };

/* Where a CSV training file had things, so that a later file without a header can be read. */
typedef struct file_layout {
    int32_t columns;               /* 0 if the data didn't come from CSV */
    column_list roles[ROLE_COUNT]; /* no column has two, or is a feature too */
    int32_t *feature_columns;      /* [features], ascending; NULL if columns is 0 */
    string_list names;             /* [columns]: the header; empty if there was none */
} file_layout;

typedef struct schema {
    int32_t features;    /* dense: the columns; sparse: the highest index + 1 */
    string_list names;   /* [features], or empty */
    feature_kind *kinds; /* [features], or NULL if all are numeric */
    string_list classes; /* label texts by code; empty if the labels were used as written */
    file_layout layout;
    bool side_margins; /* the training file had base margins in a file beside it */
} schema;

static inline derivation derivation_of(const schema *self, int32_t feature) {
    return self->kinds ? self->kinds[feature].how : DERIVED_NUMBER;
}

static inline bool is_categorical(const schema *self, int32_t feature) {
    return self->kinds && derivations[self->kinds[feature].how].categorical;
}

/* From the first feature that a column yields, to the first of the next such column. */
static inline int32_t schema_next_input(const schema *self, int32_t feature) {
    return feature + derivations[derivation_of(self, feature)].yields;
}

/* How many columns yield features. */
int32_t schema_inputs(const schema *self);

/* Whether both lists exist, and give some code different names. */
bool names_conflict(const string_list *a, const string_list *b);

/* What would make rows of `self` mean something else to a model of `trained`, in a word or two;
 * NULL if nothing. A file that is read on its own has its own order of columns and of categories.
 */
const char *schema_difference(const schema *self, const schema *trained);

/* Fills `copy`, which the caller frees whether or not this succeeds. */
gbt_status schema_copy(const schema *self, schema *copy);
void schema_free(schema *self);

/* A schema as bytes, which are part of the binned cache's format. */

void schema_put(const schema *self, byte_buffer *out);

/* Fails only if memory runs out; see `in->failed`. The caller frees `result` in any case. */
gbt_status schema_take(byte_reader *in, schema *result);

#endif
