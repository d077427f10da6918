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
gbt_status read_loss(const doc_value *source, model *result);

/* The members "attributes", "feature_names" and "feature_types". They are read last, and must
 * agree with the trees. */
void put_description(document *doc, const model *self, model_dialect dialect);
gbt_status read_description(const doc_value *learner, const doc_value *booster, model *result);

/* What the attribute gbt_derivations holds. It is read once the features' kinds are known. A model
 * that has it names another booster than gbtree, so that no program loads it that would skip it. */
#define DERIVING_BOOSTER "gbtree_with_derived_features"
void put_derivations(document *doc, const model *self);
gbt_status read_derivations(const doc_value *source, model *result);

/* The member "cats", which is read once the features' kinds are known. */
void put_category_names(document *doc, const model *self);
gbt_status read_category_names(const doc_value *parent, model *result);
bool names_categories(const schema *columns);
/* The codes of `names`, ordered by `compare`, for memory_free; NULL if memory ran out. */
int32_t *sorted_codes(const string_list *names, int (*compare)(const char *, const char *));

#endif
