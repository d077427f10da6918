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
typedef enum derivation {
    DERIVED_NUMBER,
    DERIVED_CODE,
    DERIVED_PRECISE, /* a number with knots; see knots.h */
    DERIVATIONS
} derivation;

typedef struct feature_kind {
    derivation how;
    string_list categories; /* their names by code; empty if the data came as codes */
    double *knots;          /* [knot_count], ascending; only DERIVED_PRECISE has any */
    int32_t knot_count;
} feature_kind;

/* A column yields a run of features, whose rules follow one another in `derivations`. The first of
 * them has the column's name, and its rule makes them all. */
typedef struct derivation_rule {
    const char *name;   /* in a model's file */
    const char *suffix; /* after the column's name */
    bool categorical;
    int32_t yields; /* how many features the run has; 0 unless this is the first */
    bool as_is;     /* the run is just the cell as a float, so readers may copy many at once */
    /* Takes a number, a category's code or NaN, and returns whether it suits the column. */
    bool (*derive)(const feature_kind *kind, double cell, float *features);
} derivation_rule;

extern const derivation_rule derivations[DERIVATIONS];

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

/* A list that ascends, as bytes. Taking it fails only if memory runs out; see `in->failed`. */
void column_list_put(const column_list *self, byte_buffer *out);
gbt_status column_list_take(byte_reader *in, int32_t limit, column_list *result);

/* What is a missing value besides NaN; see missing.h. */
typedef struct missing_rule {
    bool has_number;
    double number;
    /* The training file was sparse and left its zeros out, so a zero means what a lacking entry
     * did, except in the features that it had a zero in or that no row lacked. */
    bool zeros;
    column_list written; /* those, ascending */
} missing_rule;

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
    missing_rule missing;
    bool derives;      /* some feature isn't its cell as it is */
    bool side_margins; /* the training file had base margins in a file beside it */
} schema;

static inline const feature_kind *feature_kind_of(const schema *self, int32_t feature) {
    static const feature_kind number = {DERIVED_NUMBER, {NULL, 0, 0}, NULL, 0};
    return self->kinds && feature < self->features ? &self->kinds[feature] : &number;
}

static inline derivation derivation_of(const schema *self, int32_t feature) {
    return feature_kind_of(self, feature)->how;
}

/* Writes the features that a column yields for a cell. `feature` is the first of them. */
static inline bool schema_derive(const schema *self, int32_t feature, double cell,
                                 float *features) {
    const feature_kind *kind = feature_kind_of(self, feature);
    return derivations[kind->how].derive(kind, cell, features);
}

gbt_status schema_set_kind(schema *self, int32_t feature, derivation how);

/* Replaces what `self` derives from its numbers by what `from` does. */
gbt_status schema_take_derivations(schema *self, const schema *from);

bool schema_has_categories(const schema *self);

/* Sparse rows have an entry for each feature, so none of their columns can yield several. */
gbt_status schema_check_sparse(const schema *self);

bool schemas_derive_alike(const schema *a, const schema *b);

/* Whether kinds that were stored come in whole runs, and have knots just where they should. */
bool schema_kinds_are_sound(const schema *self);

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

/* A schema but its missing_rule as bytes, which are part of the binned cache's format. */

void schema_put(const schema *self, byte_buffer *out);

/* Fails only if memory runs out; see `in->failed`. The caller frees `result` in any case. */
gbt_status schema_take(byte_reader *in, schema *result);

#endif
