/* The parts of a model's document, each of which one file writes and reads. */
#ifndef GBT_MODEL_JSON_PARTS_H
#define GBT_MODEL_JSON_PARTS_H

#include "model/json/document.h"
#include "model/model_file.h"

#define UNSUPPORTED(format, ...)                                                                   \
    FAIL(GBT_ERROR_MODEL, "gbt can't use this model: " format, __VA_ARGS__)

/* Who is to read the document. export.c first makes the model one that they can hold. */
typedef enum model_dialect { DIALECT_CURRENT, DIALECT_TREELITE, DIALECT_XGBOOST1 } model_dialect;

/* All of it. The caller frees `result` even after a failure, here and below. */
void put_model(document *doc, const model *self, model_dialect dialect);
gbt_status read_model(const doc_value *root, model *result);

/* One item of "trees". Its leaves are multiplied by `scale`. */
void put_tree(document *doc, const model *owner, int64_t id, model_dialect dialect);
gbt_status read_tree(const doc_value *source, int32_t features, float scale, tree *result);

/* The member "objective", with just the settings that the objective uses; the others are read as
 * their defaults. `old` adds the blocks that XGBoost 1.7 can't do without. */
void put_objective(document *doc, const model *self, bool old);
gbt_status read_loss(const doc_value *source, int32_t release, model *result);

/* The members "attributes", "feature_names" and "feature_types". They are read last, and must
 * agree with the trees. */
void put_description(document *doc, const model *self, model_dialect dialect);
gbt_status read_description(const doc_value *learner, const doc_value *booster, int32_t release,
                            model *result);

/* What the attribute gbt_derivations holds. It is read once the features' kinds are known. */
void put_derivations(document *doc, const model *self);
gbt_status read_derivations(const doc_value *source, model *result);

/* What the attribute gbt_missing holds. */
void put_missing(document *doc, const model *self);
gbt_status read_missing(const doc_value *source, model *result);

/* The member "cats", which is read once the features' kinds are known. */
void put_category_names(document *doc, const model *self);
gbt_status read_category_names(const doc_value *parent, model *result);
bool names_categories(const schema *columns);
/* The codes of `names`, ordered by `compare`, for memory_free; NULL if memory ran out. */
int32_t *sorted_codes(const string_list *names, int (*compare)(const char *, const char *));

/* releases.c */

#define RELEASE(major, minor, patch) (10000 * (major) + 100 * (minor) + (patch))

/* Of the XGBoost that the document names as its writer; INT32_MAX if it names none. */
int32_t writer_release(const doc_value *root);

/* Turns a stored base score into the one that means the same here. */
gbt_status adopt_base_score(const objective *task, int32_t release, float *score);

/* Before 1.6, XGBoost doesn't save num_parallel_tree, and later releases then save it as 1. The
 * order of the trees' outputs tells it, or else the attributes may. */
int32_t find_parallel_trees(const doc_value *attributes, const doc_value *tree_outputs,
                            int32_t outputs);

/* These follow the trees, and the categories' names. */
gbt_status read_best_round(const doc_value *attributes, int32_t release, model *result);
gbt_status drop_garbled_names(int32_t release, schema *columns);

/* Whether the document has a base score for each output, in place of one for all. */
bool intercepts_differ(const model *self);

#endif
