/* XGBoost's feature map: a line of `index name type` for each feature, from 0 on. */
#ifndef GBT_MODEL_EXPORT_FEATURE_MAP_H
#define GBT_MODEL_EXPORT_FEATURE_MAP_H

#include "model/model.h"

typedef enum mapped_type {
    MAPPED_INDICATOR,
    MAPPED_QUANTITY,
    MAPPED_INTEGER,
    MAPPED_FLOAT,
    MAPPED_CATEGORY
} mapped_type;

typedef struct mapped_feature {
    mapped_type type;
    int32_t line;
} mapped_feature;

/* It may have fewer features than the model, or more. Start from {0}. */
typedef struct feature_map {
    string_list names;
    mapped_feature *features; /* [names.count] */
    int64_t capacity;
} feature_map;

/* Refuses a map whose types contradict the model's splits. Free `result` even after a failure. */
gbt_status feature_map_read(const char *path, const model *described, feature_map *result);
void feature_map_free(feature_map *self);

#endif
