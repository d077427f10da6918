/* Models: loading and saving XGBoost's JSON and UBJSON, exports, dumps, and what a model holds. */
#ifndef GBT_MODEL_H
#define GBT_MODEL_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Each takes JSON or UBJSON, and tells them apart by content. */
gbt_status gbt_model_load(const char *path, gbt_model **booster);
gbt_status gbt_model_from_json(const char *text, int64_t size, gbt_model **booster);
void gbt_model_free(gbt_model *booster);

/* Saves UBJSON if the name ends in .ubj, and otherwise JSON. It writes a temporary file and renames
 * it, so a failure leaves an existing file as it was. An ending that promises another format, such
 * as .onnx or .c, is refused. */
gbt_status gbt_model_save(const gbt_model *booster, const char *path);

/* Writes the model in a `format`. A failure leaves an existing file as it was.
 *   "json", "ubj"            the whole model
 *   "treelite", "xgboost1"   for Treelite and for XGBoost 1.7; UBJSON if the name ends in .ubj
 *   "c"                      one C file that predicts
 *   NULL or ""               by the name: .ubj, .c, or else JSON
 * It fails if the program that reads the format would give other predictions than gbt. */
gbt_status gbt_model_export(const gbt_model *booster, const char *format, const char *path);

typedef struct gbt_dump {
    const char *format; /* "text" (or NULL), "json" or "dot" */
    bool stats;         /* adds gains and covers to text and JSON */
    const char *fmap;   /* the path of a feature map, whose names replace the model's; or NULL */
    bool numbered;      /* ignores the model's own names, as XGBoost's command line did */
} gbt_dump;

/* Saves all trees for people to read, as XGBoost 1.7 prints them. `options` may be NULL. */
gbt_status gbt_model_dump(const gbt_model *booster, const gbt_dump *options, const char *path);

/* Whether gbt_model_save could write there now: worth asking before a long training. */
gbt_status gbt_model_check_save(const char *path);

/* Bytes that the library wrote and the caller owns. A NUL follows them, so text is a C string. */
typedef struct gbt_bytes {
    char *data; /* NULL after a failure */
    int64_t size;
} gbt_bytes;

/* Each gives the bytes that gbt_model_export or gbt_model_dump would save, with no separate call to
 * learn their size. There is no file name here, so a `format` that depends on the name gives JSON.
 * gbt_model_from_json loads "json" and "ubj"; "ubj" is the faster way to copy a model to another
 * process. */
gbt_status gbt_model_export_bytes(const gbt_model *booster, const char *format, gbt_bytes *bytes);
gbt_status gbt_model_dump_bytes(const gbt_model *booster, const gbt_dump *options,
                                gbt_bytes *bytes);
/* Frees the data, and leaves the struct empty. */
void gbt_bytes_free(gbt_bytes *bytes);

/* Sets `size` to the length of the model's JSON, and copies its bytes, without a NUL, to `buffer`.
 * With a NULL buffer it only sets `size`, but that takes as long as the full call. So
 * gbt_model_export_bytes, which needs only one call, is faster. */
gbt_status gbt_model_to_json(const gbt_model *booster, char *buffer, int64_t capacity,
                             int64_t *size);

/* The pointers last as long as the model. */
typedef struct gbt_model_facts {
    const char *objective;
    int64_t features;
    int64_t outputs;                  /* margins for each row */
    int64_t rounds;                   /* in the model */
    const char *const *feature_names; /* [features], or NULL */
    const char *const *class_names;   /* [class_count], by code */
    /* It is 0 if the labels were used as plain numbers. */
    int64_t class_count;
    bool has_best;          /* early stopping was asked for, so the next two exist */
    int64_t best_iteration; /* counted from 0 */
    double best_score;
    int64_t parallel_trees; /* num_parallel_tree: the trees of one output in a round */
} gbt_model_facts;

gbt_status gbt_model_describe(const gbt_model *booster, gbt_model_facts *facts);

/* The names of a feature's categories, by code. `count` is 0 if it has none. */
gbt_status gbt_model_categories(const gbt_model *booster, int64_t feature,
                                const char *const **names, int64_t *count);

/* Returns the value to put in a row for a category: its code. If `name` doesn't match one of the
 * feature's categories byte for byte, it returns NaN, a missing value. It takes constant time, once
 * the first call has indexed the names, and any number of threads may call it at once. */
float gbt_model_category_code(const gbt_model *booster, int64_t feature, const char *name);

/* Attributes are named texts that you store in a model. They are saved as XGBoost's `attributes`.
 * Slicing and further training keep them, except for niter and the names that start with best_.
 * gbt's own attributes are best_iteration, best_score and the names that start with gbt_. You can't
 * set those, and the calls below don't return them: use gbt_model_describe.
 *
 * This call sets an attribute, or removes it if `value` is NULL. Both texts are UTF-8, and are
 * copied. It changes the model, so no other thread may use the model meanwhile.
 * It also invalidates the pointers that gbt_model_attribute and gbt_model_attributes have returned.
 * A failure changes nothing. */
gbt_status gbt_model_set_attribute(gbt_model *booster, const char *name, const char *value);
/* NULL if the model has no such attribute. */
const char *gbt_model_attribute(const gbt_model *booster, const char *name);
/* Gives all `count` attributes, in the order in which they were set. `pairs` receives an array of
 * twice that many texts, in which each name is followed by its value. */
gbt_status gbt_model_attributes(const gbt_model *booster, const char *const **pairs,
                                int64_t *count);

/* Has the model record the key `missing` of `options` in place of its own, if that key is set. With
 * missing=nan it records no number, so that XGBoost loads it. No other thread may use the model
 * meanwhile. */
gbt_status gbt_model_set_missing(gbt_model *booster, const gbt_params *options);

/* A model has rounds * outputs * parallel_trees trees, whose indices count from 0. */
typedef struct gbt_tree {
    int64_t round;
    int64_t output; /* the margin that its leaves add to */
    int64_t nodes;
} gbt_tree;

gbt_status gbt_model_tree(const gbt_model *booster, int64_t index, gbt_tree *facts);

/* A row goes left if its value is below `threshold`; or, at a split on categories, if its code is
 * not among `categories`. The threshold is a float, and the value is rounded to one first, except
 * among the numbers of a feature that a float would merge. */
typedef struct gbt_node {
    int64_t left, right; /* child indices, higher than this node's; -1 in a leaf */
    int64_t missing;     /* the child that a missing value goes to; -1 in a leaf */
    int64_t feature;     /* -1 in a leaf */
    double threshold;    /* NaN in a leaf, and at a split on categories */
    float value;         /* what a leaf adds to the margin, eta included; NaN at a split */
    float weight;        /* what the node would add as a leaf, before eta */
    float gain;          /* 0 in a leaf */
    float cover;         /* the sum of its training rows' hessians */
    /* The codes that go right, in ascending order. The array lasts as long as the model. */
    const int32_t *categories;
    int64_t category_count; /* 0 unless this is a split on categories */
} gbt_node;

/* Fills `nodes` with all of a tree's, the root first. Their indices are those of output=leaf. */
gbt_status gbt_model_nodes(const gbt_model *booster, int64_t index, gbt_node *nodes,
                           int64_t capacity);

/* Makes a new model of every `step`th round from `begin` up to, but not including, `end`. An `end`
 * of 0 means through the last round. The new model has the same base score, and no best round. */
gbt_status gbt_model_slice(const gbt_model *booster, int64_t begin, int64_t end, int64_t step,
                           gbt_model **slice);

/* Over the splits on one feature, in all rounds. */
typedef struct gbt_importance {
    int64_t feature;
    double weight;      /* the number of splits */
    double gain, cover; /* their mean gain, and their mean sum of hessians */
    double total_gain, total_cover;
} gbt_importance;

/* Sets `count` to the number of features that some split tests, and lists them by ascending index.
 * With NULL `items` it only counts. */
gbt_status gbt_model_importance(const gbt_model *booster, gbt_importance *items, int64_t capacity,
                                int64_t *count);

GBT_END_C

#endif
