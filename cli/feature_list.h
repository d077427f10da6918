/* A model's features, by name and by importance. */
#ifndef GBT_CLI_FEATURE_LIST_H
#define GBT_CLI_FEATURE_LIST_H

#include "outcome.h"

/* In the order of importance_type's words. */
typedef enum measure { WEIGHT, GAIN, COVER, TOTAL_GAIN, TOTAL_COVER, MEASURES } measure;

extern const char *const measure_names[MEASURES];

double measure_of(const gbt_importance *item, measure kind);

/* Start from {0}. */
typedef struct feature_list {
    gbt_importance *items; /* [count]: the features that some split tests, the largest first */
    int64_t count;
} feature_list;

/* The caller frees `self` even after a failure. */
outcome feature_list_make(const gbt_model *model, measure order, feature_list *self);
void feature_list_free(feature_list *self);

typedef struct numbered_name {
    char text[32];
} numbered_name;

/* The model's name for it, or else f and its index, in `spare`. */
const char *feature_name(const gbt_model_facts *model, int64_t feature, numbered_name *spare);

#endif
