/* Models as XGBoost's document, in memory and in files; and their exports and dumps. */
#ifndef GBT_MODEL_MODEL_FILE_H
#define GBT_MODEL_MODEL_FILE_H

#include "gbt/model.h"
#include "model/model.h"

/* The same model always gives the same bytes. `*text` is for memory_free; it has no NUL. */
gbt_status model_to_json(const model *self, char **text, int64_t *size);

/* As UBJSON if the name ends in .ubj, else as JSON. A failure leaves an existing file as it was. */
gbt_status model_save(const model *self, const char *path);

/* Likewise, in one of the formats of gbt_model_export, or of gbt_model_dump. */
gbt_status model_export(const model *self, const char *format, const char *path);
gbt_status model_dump(const model *self, const gbt_dump *options, const char *path);

/* Each takes JSON or UBJSON, and fills `result`, which the caller frees even after a failure. */
gbt_status model_from_json(const char *text, int64_t size, model *result);
gbt_status model_load(const char *path, model *result);

#endif
