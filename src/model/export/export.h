/* What the writers of models, of dumps and of C source share. */
#ifndef GBT_MODEL_EXPORT_EXPORT_H
#define GBT_MODEL_EXPORT_EXPORT_H

#include "model/json/parts.h"

typedef void model_writer(byte_buffer *out, const model *self, const void *options);

/* Saves what `write` adds, whole or not at all. It runs in the C locale. */
gbt_status save_written(destination to, model_writer *write, const model *self,
                        const void *options);

/* A model_writer of C source, without options. */
void write_source(byte_buffer *out, const model *self, const void *unused);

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

/* XGBoost's feature map: a line of `index name type` for each feature, from 0 on. It may have
 * fewer features than the model, or more. Start from {0}. */
typedef struct feature_map {
    string_list names;
    mapped_feature *features; /* [names.count] */
    int64_t capacity;
} feature_map;

/* Refuses a map whose types contradict the model's splits. Free `result` even after a failure. */
gbt_status feature_map_read(const char *path, const model *described, feature_map *result);
void feature_map_free(feature_map *self);

#endif
