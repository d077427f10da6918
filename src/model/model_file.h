/* Models as XGBoost's document, in memory and in files; and their exports and dumps. */
#ifndef GBT_MODEL_MODEL_FILE_H
#define GBT_MODEL_MODEL_FILE_H

#include "model/model.h"

/* A file, which a failure leaves as it was; or else a buffer, which the caller frees. */
typedef struct destination {
    const char *path;
    byte_buffer *memory;
} destination;

#define TO_FILE(name) ((destination){.path = (name)})
#define TO_MEMORY(buffer) ((destination){.path = "", .memory = (buffer)})

/* As UBJSON if the name ends in .ubj, else as JSON. The same model always gives the same bytes. */
gbt_status model_save(const model *self, const char *path);

/* Whether that could write there now. */
gbt_status model_check_save(const char *path);

/* In one of the formats of gbt_model_export, or of gbt_model_dump. */
gbt_status model_export(const model *self, const char *format, destination to);
gbt_status model_dump(const model *self, const gbt_dump *options, destination to);

/* Each takes JSON or UBJSON, and fills `result`, which the caller frees even after a failure. */
gbt_status model_from_json(const char *text, int64_t size, model *result);
gbt_status model_load(const char *path, model *result);

#endif
